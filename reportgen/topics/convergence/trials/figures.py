"""Every trial over time, all variables at once, and the best trials."""

import json
from typing import Any

from reportgen.present.axes import FitnessAxis, sql_list
from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.parallel import parallel_chart
from reportgen.present.style import ACCENT, DATA, NEUTRAL, fitness_scale, slot, template, tips
from reportgen.topics.convergence.trials.compute import DRAWN as DRAWN
from reportgen.warehouse.connection import Row
from reportgen.warehouse.schema import literal

MOST_LINES = 200
MOST_AXES = 8
MOST_COLUMNS = 12
MOST_RESULTS = 8
MOST_CONTEXTS = 50


def drawn_fitness(context: PairContext) -> tuple[str, FitnessAxis]:
    """The SQL for a trial's fitness, held at the edge if it is far worse than the rest, and its axis."""
    (row,) = context.rows(
        f"SELECT (facts ->> 'worst_counted')::DOUBLE AS edge FROM findings "
        f"WHERE {context.where} AND topic = 'sampling'"
    )
    drawn = "fitness"
    if row["edge"] is not None:
        drawn = f"{'greatest' if context.pair['maximise'] else 'least'}(fitness, {row['edge']!r}::DOUBLE)"
    (extent,) = context.rows(
        f"SELECT min({drawn}) AS low, max({drawn}) AS high FROM trials "
        f"WHERE {context.where} AND fitness IS NOT NULL"
    )
    return drawn, FitnessAxis.choose(context.pair, extent["low"], extent["high"])


def noise_source(context: PairContext) -> str | None:
    """None where the data show no noise."""
    rows = context.rows(f"SELECT source FROM noise WHERE {context.where}")
    return rows[0]["source"] if rows else None


def _ranked(context: PairContext) -> str:
    """The trials, or with repeats the designs at their means."""
    if noise_source(context) != "repeats":
        return "trials"
    return """(SELECT algorithm, problem, run, trial, observed AS fitness, rank IS NOT NULL AS feasible,
          rank, x FROM candidates)"""


def trial_marks(base: Any, **more: Any) -> Any:
    """Dots; a triangle for a trial that is drawn at the edge, and a cross for an infeasible one."""
    import altair as alt

    scale = {"domain": ["trial", "far worse", "infeasible"], "range": ["circle", "triangle", "cross"]}
    return base.mark_point(filled=True, size=30, opacity=0.7, color=NEUTRAL, **more).encode(
        shape=alt.Shape("point:N", scale=scale, legend=None)
    )


def point_kind(drawn: str) -> str:
    return (
        f"CASE WHEN NOT feasible THEN 'infeasible' WHEN {drawn} != fitness THEN 'far worse' ELSE 'trial' END"
    )


def convergence(context: PairContext) -> Drawing:
    drawn, axis = drawn_fitness(context)
    record = f"if(best_so_far IS NULL, NULL, {drawn.replace('fitness', 'best_so_far')}) AS best_so_far"
    return Drawing(
        _trials_chart(True), _dots(context, drawn, record, "run, trial, fitness", "trials"), axis.slots
    )


def ranked_trials(context: PairContext) -> Drawing:
    """For a design, whose rows' order says nothing."""
    drawn, axis = drawn_fitness(context)
    order = f"feasible DESC, fitness {'DESC' if context.pair['maximise'] else 'ASC'}, rank, run, trial"
    place = f"row_number() OVER (ORDER BY {order}) AS place"
    title = f"{'Trials' if _ranked(context) == 'trials' else 'Designs'}, from best to worst"
    sql = _dots(context, drawn, place, "place", _ranked(context))
    return Drawing(_trials_chart(False), sql, axis.slots | {"ranked": title})


def _dots(context: PairContext, drawn: str, column: str, order: str, source: str) -> str:
    is_best = "rank = 1"
    if noise_source(context):
        is_best = f"x IS NOT DISTINCT FROM (SELECT x FROM candidates WHERE {context.where} AND recommended)"
    return f"""SELECT run, trial, fitness, {drawn} AS drawn,
          {column},
          {point_kind(drawn)} AS point, coalesce({is_best}, false) AS is_best, x
        FROM {source} WHERE {context.where} AND fitness IS NOT NULL ORDER BY {order}"""


@template
def _trials_chart(in_time: bool) -> Any:
    import altair as alt

    scale = {"nice": False, "zero": False, "padding": 14}
    by_time = alt.X("trial:Q", title="Trial", scale=scale, axis={"tickMinStep": 1})
    unmarked = {"labels": False, "ticks": False, "grid": False}
    by_rank = alt.X("place:Q", title=slot("ranked"), scale=scale, axis=unmarked)
    base = alt.Chart().encode(x=by_time if in_time else by_rank)
    dots = base.encode(y=alt.Y("drawn:Q", **fitness_scale()), tooltip=tips("trial:Q", "fitness:Q"))
    record = base.mark_line(interpolate="step-after", color=ACCENT).encode(
        y=alt.Y("best_so_far:Q", **fitness_scale()), detail="run:N"
    )
    best = dots.transform_filter("datum.is_best").mark_point(size=160, color=ACCENT, opacity=1)
    return alt.layer(trial_marks(dots), *[record] * in_time, best, data=DATA, height=260)


def shown_variables(context: PairContext, most: int) -> list[Row]:
    """Those that mattered come first."""
    return context.rows(
        f"""SELECT v.* FROM variables AS v LEFT JOIN importance USING (algorithm, problem, variable)
        WHERE {context.where} AND NOT constant ORDER BY named DESC, share DESC, position LIMIT {most}"""
    )


def axes(context: PairContext) -> list[str]:
    return [row["variable"] for row in shown_variables(context, MOST_AXES)]


def parallel(context: PairContext) -> Drawing | None:
    names = axes(context)
    if len(names) < 2:
        return None
    name = context.pair["fitness_name"]
    result, (drawn, axis) = f"{name} (result)" if name in names else name, drawn_fitness(context)
    top, bottom = ("better", "worse") if context.pair["maximise"] else ("worse", "better")
    sql = f"""WITH lines AS (
          SELECT row_number() OVER (ORDER BY run, trial, x) AS line, run, trial, x, fitness AS found,
            {drawn} AS fitness, rank <= 10 AS is_best
          FROM {_ranked(context)} WHERE {context.where} AND fitness IS NOT NULL
          QUALIFY rank <= 10 OR line % ceil(count(*) OVER () / {MOST_LINES}) = 0
        ), cells AS (
          SELECT line, variable AS axis, kind = 'choice' AS is_choice,
            if(log_scaled, ln(x[position]), x[position]) AS scaled,
            coalesce(choices[try_cast(x[position] + 1 AS INTEGER)],
              format('{{:.3g}}', x[position])) AS value
          FROM lines, (FROM variables WHERE {context.where} AND variable IN ({sql_list(names)}))
          UNION ALL SELECT line, {literal(result)}, false,
            {"ln(fitness)" if axis.scale == "log" else "fitness"},
            CASE fitness WHEN max(fitness) OVER () THEN '{top}' WHEN min(fitness) OVER () THEN '{bottom}'
              ELSE format('{{:.4g}}', fitness) END FROM lines)
        SELECT line, run, trial, found AS fitness, coalesce(is_best, false) AS is_best, axis, value,
          round(coalesce((scaled - min(scaled) OVER own)
              / nullif(max(scaled) OVER own - min(scaled) OVER own, 0),
            if(scaled IS NULL, -0.12, 0.5)), 3) AS place,
          line = min(line) OVER (PARTITION BY axis, scaled)
            AND (is_choice OR place IN (0, 1, -0.12)) AS is_tick, x
        FROM cells JOIN lines USING (line) WINDOW own AS (PARTITION BY axis) ORDER BY line, axis"""
    return Drawing(parallel_chart("trial:Q"), sql, {"axes": [*names, result]})


def best_trials(context: PairContext) -> list[Row]:
    sql = f"SELECT rank, run, trial, fitness, x FROM trials WHERE {context.where} AND rank <= 10"
    return _with_results(context, sql, "rank")


def context_variables(context: PairContext) -> list[Row]:
    return [row for row in context.notation.varying if row["variable"] in (context.pair["contexts"] or ())]


def best_of_contexts(context: PairContext) -> list[Row]:
    values = ", ".join(f"x[{row['position']}]" for row in context_variables(context))
    best_first = f"fitness {'DESC' if context.pair['maximise'] else 'ASC'}, rank, run, trial, x"
    sql = f"""SELECT run, trial, fitness, x FROM trials
        WHERE {context.where} AND feasible AND isfinite(fitness)
        QUALIFY row_number() OVER (PARTITION BY {values} ORDER BY {best_first}) = 1"""
    return _with_results(context, sql, values)


def result_columns(context: PairContext) -> dict[str, str]:
    """Each result's name, by its heading."""
    names, folds = context.pair["result_names"] or (), context.pair["folds"] or ()
    return {f"{name} (result)": name for name in names if name not in folds}


def _with_results(context: PairContext, trials: str, order: str) -> list[Row]:
    """Where a log gives several rows one number and one fitness, a result that they differ in is unknown."""
    rows, columns = context.rows(f"{trials} ORDER BY {order}"), result_columns(context)
    if not columns:
        return rows
    known = context.rows(
        f"""SELECT run, trial, fitness, name, min(value) AS value
        FROM results SEMI JOIN ({trials}) AS shown USING (run, trial, fitness)
        WHERE {context.where} GROUP BY ALL HAVING min(value) = max(value)"""
    )
    values = {(row["run"], row["trial"], row["fitness"], row["name"]): row["value"] for row in known}
    return [
        row
        | {
            title: values.get((row["run"], row["trial"], row["fitness"], name))
            for title, name in columns.items()
        }
        for row in rows
    ]


def titles(context: PairContext, variables: list[Row]) -> list[str]:
    return [context.notation.titled(row["variable"]) for row in variables]


def python_literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
