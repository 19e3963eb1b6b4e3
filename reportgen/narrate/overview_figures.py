"""The charts of the pages about several problems."""

from typing import Any

from reportgen.narrate.pooled import PooledPage
from reportgen.numerics.rank_tests import SIGNIFICANT
from reportgen.present.axes import BBOB_SUITES, FitnessAxis, sql_list
from reportgen.present.chart_context import Drawing, algorithm_slots
from reportgen.present.charts import dashes, evaluations_axis, hover, series_colour
from reportgen.present.report import dimension_of
from reportgen.present.style import ACCENT, DATA, NEUTRAL, PALE, algorithm_colour, slot, template, tips
from reportgen.topics.comparison.ranking.figures import dots_chart, has_curve, rows_of
from reportgen.warehouse.schema import literal

MOST_ROWS = 30


def wins(page: PooledPage) -> Drawing | None:
    if not (league := page.league):
        return None
    members = sql_list(league.algorithms)
    sql = f"""WITH beaten AS (SELECT problem, if(a12 > 0.5, other, algorithm) AS algorithm FROM comparisons
          WHERE adjusted_p < {SIGNIFICANT} AND algorithm IN ({members}) AND other IN ({members})),
        ranks AS (SELECT algorithm, problem, 1 + count(beaten.problem) AS rank
          FROM rankings LEFT JOIN beaten USING (algorithm, problem)
          WHERE algorithm IN ({members}) AND problem IN ({sql_list(league.problems)}) GROUP BY ALL)
        SELECT *, CASE WHEN rank > 1 THEN 'beaten' WHEN count_if(rank = 1) OVER (PARTITION BY problem) = 1
          THEN 'won' ELSE 'tied for first' END AS outcome FROM ranks ORDER BY algorithm, problem"""
    slots = {"series": ["won", "tied for first", "beaten"], "order": league.order}
    return Drawing(_wins_chart(), sql, slots | {"noun": f"{page.noun.capitalize()}s"})


@template
def _wins_chart() -> Any:
    import altair as alt

    bars = alt.Chart(DATA, height=alt.Step(30)).mark_bar(stroke="white", strokeWidth=0.5)
    return bars.transform_calculate(one="1").encode(
        x=alt.X("one:Q", title=slot("noun"), scale={"nice": False}, axis={"tickMinStep": 1, "format": "d"}),
        y=alt.Y("algorithm:N", title=None, scale={"domain": slot("order")}),
        color=series_colour("outcome", [ACCENT, NEUTRAL, PALE]),
        order=alt.Order("outcome:N", sort="descending"),
        tooltip=tips("algorithm:N", "problem:N", "outcome:N"),
    )


def finals(page: PooledPage) -> Drawing | None:
    """Only results on one scale: gaps to BBOB optima, or those on one function's instances."""
    pairs = [page.report.pairs[names] for names in sorted(page.pairs)]
    gaps = {pair["suite"] in BBOB_SUITES for pair in pairs}
    if len(page.problems) > MOST_ROWS or not (gaps == {True} or (gaps == {False} and page.is_one_function)):
        return None
    source = f"""FROM runs JOIN pairs USING (algorithm, problem)
        WHERE problem IN ({sql_list(page.problems)}) AND best_fitness IS NOT NULL"""
    (extent,) = page.report.rows(f"SELECT min(best_fitness) AS low, max(best_fitness) AS high {source}")
    axis = FitnessAxis.choose(pairs[0], extent["low"], extent["high"])
    result = f"greatest(best_fitness - optimum, {axis.floor})" if True in gaps else "best_fitness"
    slots = algorithm_slots(page.report, list(dict.fromkeys(pair["algorithm"] for pair in pairs)))
    slots |= axis.slots | rows_of(page.problems) | {"problems": page.problems}
    sql = f"SELECT problem, algorithm, run, {result} AS fitness {source} ORDER BY ALL"
    return Drawing(dots_chart("problem"), sql, slots)


def targets(page: PooledPage) -> Drawing:
    report, own = page.report, page.title
    problems = [
        problem
        for problem in page.problems
        if (pair := report.pairs[own, problem]) in report.rivals[problem]
        and has_curve(pair, len(report.rivals[problem]) == 1)
        and dimension_of(pair) in page.dimensions[:1]
    ]
    rivals = [name for name in report.algorithms if all((name, p) in report.pairs for p in problems)]
    # A run keeps the targets that it reached after it has stopped, so each curve is carried on.
    sql = f"""WITH chosen AS (
          FROM targets WHERE algorithm IN ({sql_list(rivals)}) AND problem IN ({sql_list(problems or [""])}))
        SELECT grid.algorithm, grid.evaluations, round(avg(coalesce(share, 0)), 4) AS share,
          if(grid.algorithm = {literal(own)}, 3.5, 1.3)::DOUBLE AS line_width
        FROM (FROM (SELECT DISTINCT algorithm, problem FROM chosen),
          (SELECT DISTINCT evaluations FROM chosen)) AS grid
        ASOF LEFT JOIN chosen ON grid.algorithm = chosen.algorithm AND grid.problem = chosen.problem
          AND grid.evaluations >= chosen.evaluations
        GROUP BY ALL ORDER BY ALL"""
    return Drawing(_targets_chart(), sql, algorithm_slots(report, rivals))


@template
def _targets_chart() -> Any:
    import altair as alt

    axis, scale = {"format": "%"}, {"domain": [0, 1]}
    lines = alt.Chart(DATA, height=290).mark_line(point=hover())
    return lines.encode(
        x=evaluations_axis(),
        y=alt.Y("share:Q", title="Share of targets reached", axis=axis, scale=scale),
        color=algorithm_colour(),
        strokeDash=dashes(),
        strokeWidth=alt.StrokeWidth("line_width:Q", scale=None),
        tooltip=tips("algorithm:N", "evaluations:Q", "share:Q"),
    )
