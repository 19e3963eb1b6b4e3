"""The algorithms' results side by side."""

from collections.abc import Sized
from typing import Any

from reportgen.present.axes import FitnessAxis
from reportgen.present.chart_context import Drawing, ProblemContext
from reportgen.present.charts import dashes, evaluations_axis, hover
from reportgen.present.style import DATA, HAS_QUARTILES, algorithm_colour, fitness_scale, slot, template, tips
from reportgen.topics.comparison.ranking.basis import RANKED_RUNS
from reportgen.warehouse.connection import Row

MOST_DOTS = 300  # for each algorithm


def _rivals(context: ProblemContext) -> list[Row]:
    return context.report.rivals[context.pair["problem"]]


def result_columns(context: ProblemContext) -> list[str]:
    return ["median", "best", "worst"] if any(pair["runs"] > 1 for pair in _rivals(context)) else ["best"]


def results(context: ProblemContext, result: str) -> list[Row]:
    """Of `best_fitness`, `least_violation` or the hypervolume's `share`."""
    is_up = result == "share" or (result == "best_fitness" and context.pair["maximise"])
    best, worst = ("max", "min") if is_up else ("min", "max")
    return context.rows(
        f"""SELECT algorithm, rank, median({result}) AS median, {best}({result}) AS best,
          {worst}({result}) AS worst, median(evaluations) AS evaluations, count(*) AS runs,
          count(best_fitness) AS feasible_runs
        FROM rankings JOIN {RANKED_RUNS} USING (algorithm, problem)
          LEFT JOIN hypervolumes USING (algorithm, problem, run)
        WHERE {context.where} GROUP BY algorithm, rank, position ORDER BY position"""
    )


def comparisons(context: ProblemContext) -> list[Row]:
    return context.rows(
        f"""SELECT algorithm, other, wins, ties, a12, p, adjusted_p, effect
        FROM comparisons JOIN rankings USING (algorithm, problem)
        WHERE {context.where} ORDER BY position, a12, other"""
    )


def has_curve(pair: Row, is_alone: bool) -> bool:
    """A design makes no progress. A log of trials is known only at the ends of groups, which can serve to
    compare it, but would misdraw its own course."""
    return pair["data"] not in ("design", "final_set", "final_results") and not (
        pair["by_trial"] and is_alone
    )


def race(context: ProblemContext) -> Drawing | None:
    if not all(has_curve(pair, len(context.algorithms) == 1) for pair in _rivals(context)):
        return None
    f = context.fitness.of
    by_step = context.pair["data"] == "curve" and not context.pair.get("benchmark")
    time = "generation + 1 AS steps" if by_step else "evaluations"
    sql = f"""SELECT algorithm, {time}, {f("median")} AS median,
          {f("lower_quartile")} AS lower_quartile,
          {f("upper_quartile")} AS upper_quartile
        FROM convergence WHERE {context.where} AND sampled AND convergence.median IS NOT NULL
        ORDER BY algorithm, generation"""
    return Drawing(_race_chart(by_step), sql, context.fitness.slots | context.slots)


@template
def _race_chart(by_step: bool) -> Any:
    import altair as alt

    steps = alt.X("steps:Q", title="Steps", scale={"nice": False})
    base = alt.Chart().encode(x=steps if by_step else evaluations_axis(), color=algorithm_colour())
    band = (
        base.transform_filter(HAS_QUARTILES)
        .mark_area(opacity=0.13)
        .encode(y=alt.Y("lower_quartile:Q", **fitness_scale()), y2="upper_quartile:Q")
    )
    line = base.mark_line(point=hover()).encode(
        y=alt.Y("median:Q", **fitness_scale()),
        strokeDash=dashes(),
        tooltip=tips("algorithm:N", "steps:Q" if by_step else "evaluations:Q", "median:Q"),
    )
    return alt.layer(band, line, data=DATA, height=290)


def final_axis(context: ProblemContext) -> FitnessAxis:
    """Fresh evaluations may lie beyond all the best values."""
    if not context.rows(f"FROM retests WHERE {context.where} LIMIT 1"):
        return context.final_fitness
    (extent,) = context.rows(
        f"SELECT min(best_fitness) AS low, max(best_fitness) AS high FROM {RANKED_RUNS} WHERE {context.where}"
    )
    return FitnessAxis.choose(context.pair, extent["low"], extent["high"])


def finals(context: ProblemContext) -> Drawing | None:
    axis = final_axis(context)
    sql = f"""SELECT algorithm, run, {axis.of("best_fitness")} AS fitness, best_x AS x
        FROM {RANKED_RUNS} WHERE {context.where} AND best_fitness IS NOT NULL
        QUALIFY row_number() OVER (PARTITION BY algorithm ORDER BY run) <= {MOST_DOTS}
        ORDER BY algorithm, run"""
    return (
        Drawing(dots_chart(), sql, axis.slots | context.slots | rows_of(context.algorithms))
        if "median" in result_columns(context)
        else None
    )


def tried(context: ProblemContext) -> Drawing | None:
    """In place of the runs' results, where each algorithm has only one."""
    source = f"FROM trials WHERE {context.where} AND feasible AND trials.fitness IS NOT NULL"
    (extent,) = context.rows(f"SELECT min(fitness) AS low, max(fitness) AS high {source}")
    axis = FitnessAxis.choose(context.pair, extent["low"], extent["high"])
    sql = f"SELECT algorithm, run, trial, {axis.of('fitness')} AS fitness, x {source} ORDER BY ALL"
    drawing = Drawing(dots_chart(dot="trial"), sql, axis.slots | context.slots | rows_of(context.algorithms))
    return None if "median" in result_columns(context) else drawing


@template
def dots_chart(row: str = "algorithm", dot: str = "run") -> Any:
    import altair as alt

    y = alt.Y(f"{row}:N", title=None, scale={"domain": slot(f"{row}s")})
    value = alt.Tooltip("fitness:Q", title=slot("fitness_title"), format=slot("fitness_format"))
    dots = (
        alt.Chart()
        .transform_calculate(jitter=f"datum.{dot} * 0.618 % 1")
        .mark_circle(size=24, opacity=0.55)
        .encode(
            x=alt.X("fitness:Q", **fitness_scale()),
            y=y,
            yOffset=alt.YOffset("jitter:Q", scale={"domain": [-0.4, 1.4]}),
            color=algorithm_colour(legend=row != "algorithm"),
            tooltip=[*tips("algorithm:N", f"{dot}:O"), value],
        )
    )
    medians = alt.Chart().mark_tick(thickness=2, size=24)
    medians = medians.encode(x=alt.X("median(fitness):Q", **fitness_scale()), y=y)
    return alt.layer(dots, medians, data=DATA, height=slot("height"))


def rows_of(names: Sized) -> dict[str, int]:
    return {"height": 50 + (40 if len(names) < 10 else 26) * len(names)}
