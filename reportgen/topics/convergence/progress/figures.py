"""The best fitness over time; and every trial, where it is not known which is best."""

from collections.abc import Sequence
from typing import Any

from reportgen.present.axes import FitnessAxis
from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.style import (
    ACCENT,
    DATA,
    HAS_QUARTILES,
    NEUTRAL,
    fitness_scale,
    generation_axis,
    slot,
    template,
    tips,
)
from reportgen.topics.convergence.progress.findings import End
from reportgen.topics.convergence.trials.compute import DRAWN as DRAWN
from reportgen.warehouse.connection import Row


def milestones(context: PairContext) -> list[Row]:
    return context.rows(
        f"""SELECT {_step(context)[0]} AS step, share FROM convergence JOIN ({_milestones(context)})
        USING (generation) WHERE {context.where} ORDER BY generation"""
    )


def _step(context: PairContext) -> tuple[str, str]:
    """The SQL for time, and its name. A log of trials has no generations, and a curve may count anything."""
    if context.pair["data"] == "curve":
        return (
            ("evaluations", "evaluations") if context.pair.get("benchmark") else ("generation + 1", "steps")
        )
    return ("evaluations", "trials") if context.pair["by_trial"] else ("generation", "generation")


def _milestones(context: PairContext) -> str:
    """Where the drawn curve itself passes each threshold. The windows are means, which can lie far off."""
    return f"""SELECT generation, string_agg(format('{{:g}}%', 100 * threshold), ', ' ORDER BY threshold)
            AS reached, max(threshold) AS share
          FROM (SELECT threshold, min(generation) AS generation
            FROM (SELECT generation, abs(median - arg_min(median, generation) OVER ()) AS gain
              FROM convergence WHERE {context.where} AND median IS NOT NULL),
              (SELECT threshold FROM windows WHERE {context.where})
            WHERE gain > 0 AND gain >= threshold * (SELECT max(median) - min(median)
              FROM convergence WHERE {context.where})
            GROUP BY threshold)
          GROUP BY generation"""


def convergence(context: PairContext) -> Drawing:
    f, (time, step) = context.fitness.of, _step(context)
    sql = f"""SELECT {time} AS {step}, {f("median")} AS median,
          {f("lower_quartile")} AS lower_quartile,
          {f("upper_quartile")} AS upper_quartile, reached
        FROM convergence LEFT JOIN (
          {_milestones(context)}) USING (generation)
        WHERE {context.where} AND convergence.median IS NOT NULL
          AND (sampled OR reached IS NOT NULL)
        ORDER BY generation"""
    chart = _convergence_chart(step, context.starts_early, context.fitness.falls)
    return Drawing(chart, sql, context.fitness.slots | context.colour)


@template
def _convergence_chart(step: str, stretch_start: bool, falls: bool) -> Any:
    import altair as alt

    counted = alt.X(f"{step}:Q", title=step.capitalize(), scale={"nice": False})
    base = alt.Chart().encode(x=generation_axis(stretch_start) if step == "generation" else counted)
    band = (
        base.transform_filter(HAS_QUARTILES)
        .mark_area(opacity=0.25, color=slot("colour"))
        .encode(y=alt.Y("lower_quartile:Q", **fitness_scale()), y2="upper_quartile:Q")
    )
    line = base.mark_line(color=slot("colour"), point={"size": 60, "opacity": 0}).encode(
        y=alt.Y("median:Q", **fitness_scale()),
        tooltip=tips(f"{step}:Q", "median:Q", "lower_quartile:Q", "upper_quartile:Q"),
    )
    marked = base.transform_filter("isValid(datum.reached)")
    rules = marked.mark_rule(strokeDash=[3, 3], opacity=0.6)
    # The windows' labels go in the corner that the early curve leaves free.
    labels = marked.mark_text(
        angle=270, align="left" if falls else "right", baseline="top", dy=3, fontSize=11
    ).encode(y=alt.value("height" if falls else 0), text="reached:N")
    return alt.layer(band, line, rules, labels, data=DATA, height=260)


def every_trial(context: PairContext, ends: Sequence[End]) -> Drawing:
    is_end = " OR ".join(f"(run = {end.run} AND trial = {end.trial})" for end in ends)
    sql = f"""SELECT run, trial, fitness, {is_end} AS is_end, x FROM trials
        WHERE {context.where} AND feasible AND fitness IS NOT NULL ORDER BY run, trial, fitness"""
    axis = FitnessAxis.choose(context.pair, ends[0].fitness, ends[1].fitness)
    return Drawing(_every_trial_chart(), sql, axis.slots)


@template
def _every_trial_chart() -> Any:
    import altair as alt

    scale = {"nice": False, "zero": False, "padding": 14}
    base = alt.Chart().encode(
        x=alt.X("trial:Q", title="Trial", scale=scale, axis={"tickMinStep": 1}),
        y=alt.Y("fitness:Q", **fitness_scale()),
        tooltip=tips("trial:Q", "fitness:Q"),
    )
    rings = base.transform_filter("datum.is_end").mark_point(size=160, color=ACCENT, opacity=1)
    return alt.layer(base.mark_circle(size=30, opacity=0.7, color=NEUTRAL), rings, data=DATA, height=260)


def end_rows(ends: Sequence[End]) -> list[Row]:
    return [
        {"end": name, "run": end.run, "trial": end.trial, "fitness": end.fitness, "x": list(end.x)}
        for name, end in zip(("Lowest", "Highest"), ends, strict=True)
    ]
