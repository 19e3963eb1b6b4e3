"""The algorithms' hypervolumes and attainment surfaces."""

from typing import Any, Literal

from reportgen.present.axes import FitnessAxis
from reportgen.present.chart_context import Drawing, ProblemContext
from reportgen.present.charts import objective_axes, objective_slots
from reportgen.present.style import DATA, algorithm_colour, slot, template, tips
from reportgen.topics.comparison.ranking.figures import MOST_DOTS, dots_chart, result_columns, rows_of
from reportgen.topics.comparison.ranking.figures import comparisons as comparisons
from reportgen.topics.comparison.ranking.figures import results as results


def hypervolumes(context: ProblemContext) -> Drawing | None:
    sql = f"""SELECT algorithm, run, share AS fitness FROM hypervolumes WHERE {context.where}
        QUALIFY row_number() OVER (PARTITION BY algorithm ORDER BY run) <= {MOST_DOTS}
        ORDER BY algorithm, run"""
    axis = FitnessAxis("Share of the joint hypervolume", "linear", False).slots | {"fitness_format": ".2~%"}
    drawing = Drawing(dots_chart(), sql, axis | context.slots | rows_of(context.algorithms))
    return drawing if len(context.algorithms) > 1 or "median" in result_columns(context) else None


def attainment(context: ProblemContext) -> Drawing:
    first, second = (">=" if is_up else "<=" for is_up in context.pair["maximised"][:2])
    sql = f"""SELECT algorithm, surface, objectives[1] AS first, objectives[2] AS second
        FROM attainment, (SELECT any_value(reference) AS reference FROM hypervolumes WHERE {context.where})
        WHERE {context.where} AND first {first} reference[1] AND second {second} reference[2] ORDER BY ALL"""
    step: Any = "step-before" if context.pair["maximised"][0] else "step-after"
    return Drawing(_surfaces_chart(step), sql, objective_slots(context.pair) | context.slots)


@template
def _surfaces_chart(step: Literal["step-before", "step-after"]) -> Any:
    import altair as alt

    values = (alt.Tooltip(f"{n}:Q", title=slot(f"{n}_objective"), format=".6~g") for n in ("first", "second"))
    base = alt.Chart().encode(
        **objective_axes(),
        color=algorithm_colour(),
        detail="surface:N",
        tooltip=[*tips("algorithm:N", "surface:N"), *values],
    )
    outer = base.transform_filter("datum.surface != 'median'").mark_line(
        strokeWidth=0.7, opacity=0.6, interpolate=step
    )
    median = base.transform_filter("datum.surface == 'median'").mark_line(strokeWidth=2, interpolate=step)
    return alt.layer(outer, median, data=DATA, height=340)
