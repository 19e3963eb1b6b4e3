"""The algorithms' results side by side."""

from collections.abc import Sequence
from typing import Any

from reportgen.present.chart_context import Drawing, ProblemContext
from reportgen.present.charts import (
    dashes,
    evaluations_axis,
    hover,
)
from reportgen.present.lazy import alt
from reportgen.present.style import (
    DATA,
    HAS_QUARTILES,
    algorithm_colour,
    fitness_scale,
    slot,
    template,
    tips,
)
from reportgen.present.text import digits_to_show
from reportgen.warehouse.connection import Row

MOST_DOTS = 300  # for each algorithm


def results(context: ProblemContext) -> list[Row]:
    return context.rows(
        f"""SELECT algorithm, rank, count(*) AS runs, count(best_fitness) AS feasible_runs,
          median(best_fitness) AS median,
          if(maximise, max(best_fitness), min(best_fitness)) AS best,
          if(maximise, min(best_fitness), max(best_fitness)) AS worst,
          quantile_cont(best_fitness, 0.75) - quantile_cont(best_fitness, 0.25) AS interquartile_range,
          median(r.evaluations) AS evaluations, median(least_violation) AS median_violation,
          min(least_violation) AS least_violation, max(least_violation) AS most_violation,
          verdict, a.variables AS drivers
        FROM rankings JOIN pairs USING (algorithm, problem) JOIN runs AS r USING (algorithm, problem)
        JOIN answers AS a USING (algorithm, problem)
        WHERE {context.where} GROUP BY algorithm, rank, position, maximise, verdict, a.variables
        ORDER BY position"""
    )


def digits_for_results(rows: list[Row]) -> int:
    values = [row[key] for row in rows for key in ("best", "worst") if row[key] is not None]
    return digits_to_show(max(values, default=0), max(values, default=0) - min(values, default=0))


def median_lead(context: ProblemContext, algorithm: str, other: str, precision: float) -> float | None:
    """0 where it has none. None where a median leaves out infeasible runs, and so would flatter."""
    by_name = {row["algorithm"]: row for row in results(context)}
    rows = [by_name[algorithm], by_name[other]]
    if any(row["feasible_runs"] < row["runs"] for row in rows):
        return None
    lead = float(rows[0]["median"] - rows[1]["median"]) * (1 if context.pair["maximise"] else -1)
    return lead if lead > precision else 0.0


def unbeaten(context: ProblemContext, algorithms: Sequence[str]) -> list[str]:
    """One that is level with the best may still have lost to a third."""
    first = {row["algorithm"] for row in results(context) if row["rank"] == 1}
    return [name for name in algorithms if name in first]


def comparisons(context: ProblemContext) -> list[Row]:
    return context.rows(
        f"""SELECT algorithm, other, wins, ties, a12, p, adjusted_p, effect
        FROM comparisons JOIN rankings USING (algorithm, problem)
        WHERE {context.where} ORDER BY position, a12, other"""
    )


def selections(context: ProblemContext) -> list[Row]:
    return context.rows(
        f"""SELECT algorithm, settings ->> '$.algorithm.selection' AS selection,
        (SELECT median(best_fitness) FROM runs WHERE algorithm = p.algorithm AND problem = p.problem)
          AS median,
        (SELECT max(generation) FROM windows WHERE algorithm = p.algorithm AND problem = p.problem)
          AS last_window,
        (facts ->> 'plateau')::INTEGER AS plateau
        FROM pairs AS p JOIN findings USING (algorithm, problem)
        WHERE {context.where} AND topic = 'pace' AND selection IS NOT NULL ORDER BY p.kind, algorithm"""
    )


def race(context: ProblemContext) -> Drawing:
    f = context.fitness.of
    sql = f"""SELECT algorithm, evaluations, {f("median")} AS median,
          {f("lower_quartile")} AS lower_quartile,
          {f("upper_quartile")} AS upper_quartile
        FROM convergence WHERE {context.where} AND sampled AND convergence.median IS NOT NULL
        ORDER BY algorithm, generation"""
    return Drawing(_race_chart(), sql, context.fitness.slots | context.slots)


@template
def _race_chart() -> Any:
    base = alt.Chart().encode(x=evaluations_axis(), color=algorithm_colour())
    band = (
        base.transform_filter(HAS_QUARTILES)
        .mark_area(opacity=0.13)
        .encode(y=alt.Y("lower_quartile:Q", **fitness_scale()), y2="upper_quartile:Q")
    )
    line = base.mark_line(point=hover()).encode(
        y=alt.Y("median:Q", **fitness_scale()),
        strokeDash=dashes(),
        tooltip=tips("algorithm:N", "evaluations:Q", "median:Q"),
    )
    return alt.layer(band, line, data=DATA, height=290)


def finals(context: ProblemContext) -> Drawing:
    axis = context.final_fitness
    sql = f"""SELECT algorithm, run, {axis.of("best_fitness")} AS fitness
        FROM runs WHERE {context.where} AND best_fitness IS NOT NULL
        QUALIFY row_number() OVER (PARTITION BY algorithm ORDER BY run) <= {MOST_DOTS}
        ORDER BY algorithm, run"""
    height = {"height": 50 + 40 * len(context.algorithms)}
    return Drawing(finals_chart(), sql, axis.slots | context.slots | height)


@template
def finals_chart() -> Any:
    base = alt.Chart().encode(y=alt.Y("algorithm:N", title=None, scale=alt.Scale(domain=slot("algorithms"))))
    dots = (
        base.transform_calculate(jitter="datum.run * 0.618 % 1")
        .mark_circle(size=24, opacity=0.55)
        .encode(
            x=alt.X("fitness:Q", **fitness_scale()),
            yOffset=alt.YOffset("jitter:Q", scale=alt.Scale(domain=[-0.4, 1.4])),
            color=algorithm_colour(legend=False),
            tooltip=tips("algorithm:N", "run:O", "fitness:Q"),
        )
    )
    medians = base.mark_tick(thickness=2, size=30).encode(x=alt.X("median(fitness):Q", **fitness_scale()))
    return alt.layer(dots, medians, data=DATA, height=slot("height"))


@template
def targets_chart() -> Any:
    return (
        alt.Chart(DATA, height=290)
        .mark_line(point=hover())
        .encode(
            x=evaluations_axis(),
            y=alt.Y(
                "share:Q",
                title="Share of targets reached",
                axis=alt.Axis(format="%"),
                scale=alt.Scale(domain=[0, 1]),
            ),
            color=algorithm_colour(),
            strokeDash=dashes(),
            strokeWidth=alt.StrokeWidth("line_width:Q", scale=None),
            tooltip=tips("algorithm:N", "evaluations:Q", "share:Q"),
        )
    )
