"""Parallel coordinates, in which a box dragged over the axes keeps the lines that pass through it.

The rows have a `line`, an `axis`, a `place` from 0 to 1, a `value` in words, `is_best` and `is_tick`.
"""

from typing import Any

from reportgen.present.style import ACCENT, DATA, PALE, slot, template, tips


@template
def parallel_chart(*labels: str) -> Any:
    import altair as alt

    brush = alt.selection_interval(name="brush", encodings=["x", "y"], mark=alt.BrushConfig(stroke=ACCENT))
    axis = {"labelAngle": -30, "grid": True, "domain": False, "ticks": False, "gridColor": "#888"}
    base = alt.Chart().encode(
        x=alt.X(
            "axis:N", title=None, scale={"type": "point", "domain": slot("axes"), "padding": 0.4}, axis=axis
        ),
        y=alt.Y("place:Q", axis=None, scale={"nice": False, "padding": 24}),
    )
    # A line stays lit if it passes through the box on every axis that the box spans.
    spanned = "isValid(brush.axis) && indexof(brush.axis, datum.axis) >= 0"
    lines = (
        base.transform_calculate(missed=f"{spanned} && !inrange(datum.place, brush.place) ? 1 : 0")
        .transform_joinaggregate(misses="sum(missed)", groupby=["line"])
        .mark_line(strokeWidth=1.2)
        .encode(
            detail="line:N",
            color=alt.Color(
                "is_best:N", legend=None, scale={"domain": [False, True], "range": [PALE, ACCENT]}
            ),
            opacity=alt.condition("datum.misses == 0", alt.value(0.7), alt.value(0.04)),
            tooltip=tips(*labels),
        )
    )
    ticks = (
        base.transform_filter("datum.is_tick")
        .transform_calculate(label="isValid(datum.value) ? datum.value : 'blank'")
        .mark_text(fontSize=11, dy=-7, limit=alt.ExprRef("max(80, width / length(domain('x')))"))
        .encode(text="label:N")
    )
    anchor = base.mark_point(opacity=0).add_params(brush)
    layers = (lines.transform_filter(f"{sign}datum.is_best") for sign in ("!", ""))
    return alt.layer(anchor, *layers, ticks, data=DATA, height=300)
