"""The charts that a reader's limits act on. Each starts with a sample, which the page's script replaces."""

from reportgen.present.axes import sql_list
from reportgen.present.chart_context import Drawing, PairContext, ProblemContext
from reportgen.present.design_chart import Band, design_chart, objective_titles, output_title, variable_bands
from reportgen.topics.fronts.front.figures import front as front
from reportgen.topics.fronts.front.figures import shown_variables

DRAWN = 250
_SAMPLE = f"QUALIFY (row_number() OVER own - 1) % ceil(count(*) OVER (PARTITION BY algorithm) / {DRAWN}) = 0"
_OWN = "WINDOW own AS (PARTITION BY algorithm ORDER BY position)"


def designs(context: PairContext) -> Drawing:
    """The fitness against the other results."""
    pair, notation = context.pair, context.notation
    results = [name for name in pair["result_names"] if name not in (pair["folds"] or ())]
    places = [pair["result_names"].index(name) + 1 for name in results]
    sample = f"(FROM shortlist WHERE {context.where} {_OWN} {_SAMPLE})"
    bands = variable_bands(context, shown_variables(context), sample)
    sql = f"""SELECT run, trial, objectives[1] AS fitness, x,
          objectives || list_select(results, {places}) AS measures,
          list_select(x, {[band.position for band in bands]}) AS shown
        FROM {sample} ORDER BY position"""
    first = next(place for place, name in enumerate(results, 1) if name != pair["cost"])
    titles = objective_titles(notation) | {name: output_title(notation, name) for name in results}
    return design_chart(sql, "measures", titles, bands, (first, 0))


def fronts(context: ProblemContext) -> Drawing:
    names = context.algorithms
    sql = f"""SELECT algorithm, run, trial, objectives, x,
          [list_position([{sql_list(names)}], algorithm) - 1] AS shown
        FROM shortlist WHERE {context.where} AND on_front
        {_OWN}
        {_SAMPLE}
        ORDER BY algorithm, position"""
    bands, colours = [Band("algorithm", 0, names)], context.slots["algorithm_colours"]
    return design_chart(sql, "objectives", objective_titles(context.notation), bands, colours=colours)
