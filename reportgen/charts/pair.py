"""The charts of one pair. Users' names only ever appear as data, never as field names or expressions."""

from typing import Any

import altair as alt

from reportgen.charts.style import (
    ACCENT,
    DASHES,
    DATA,
    HAS_QUARTILES,
    NEUTRAL,
    SERIES,
    fitness_scale,
    generation_axis,
    slot,
    template,
    tips,
    variable_axis,
    variable_colour,
)

_SHARE = alt.Axis(format="%", tickCount=3)


def _rows(field: str) -> alt.Row:
    return alt.Row(f"{field}:N", title=None, sort=alt.EncodingSortField("place", op="min"))


def _series(field: str, colours: list[str] = SERIES) -> alt.Color:
    return alt.Color(f"{field}:N", title=None, scale=alt.Scale(domain=slot("series"), range=colours))


@template
def convergence(stretch_start: bool) -> Any:
    base = alt.Chart().encode(x=generation_axis(stretch_start))
    band = (
        base.transform_filter(HAS_QUARTILES)
        .mark_area(opacity=0.25, color=slot("colour"))
        .encode(y=alt.Y("lower_quartile:Q", **fitness_scale()), y2="upper_quartile:Q")
    )
    line = base.mark_line(color=slot("colour"), point=alt.OverlayMarkDef(size=60, opacity=0)).encode(
        y=alt.Y("median:Q", **fitness_scale()),
        tooltip=tips("generation:Q", "median:Q", "lower_quartile:Q", "upper_quartile:Q"),
    )
    marked = base.transform_filter("isValid(datum.reached)")
    rules = marked.mark_rule(strokeDash=[3, 3], opacity=0.6)
    labels = marked.mark_text(angle=270, align=slot("label_align"), baseline="top", dy=3, fontSize=11).encode(
        y=alt.value(slot("label_y")), text="reached:N"
    )
    return alt.layer(band, line, rules, labels, data=DATA, height=260)


@template
def credit() -> Any:
    base = alt.Chart().encode(
        x=variable_axis(), tooltip=tips("span:N", "variable:N", "share:Q", "low:Q", "high:Q")
    )
    bars = base.mark_bar().encode(
        y=alt.Y("share:Q", title="Share of gain", axis=_SHARE), color=variable_colour()
    )
    intervals = base.mark_rule().encode(y="low:Q", y2="high:Q")
    return (
        alt.layer(bars, intervals, height=78)
        .facet(row=_rows("span"), data=DATA)
        .resolve_scale(x=slot("row_labels"), y=slot("y_scales"))
    )


@template
def contributions() -> Any:
    base = alt.Chart().encode(
        x=variable_axis(),
        xOffset=alt.XOffset("component:N", scale=alt.Scale(domain=slot("series"))),
        tooltip=tips("span:N", "variable:N", "component:N", "contribution:Q", "low:Q", "high:Q"),
    )
    bars = base.mark_bar().encode(
        y=alt.Y("contribution:Q", title="Contribution", axis=alt.Axis(tickCount=3)),
        color=_series("component"),
    )
    intervals = base.mark_rule().encode(y="low:Q", y2="high:Q")
    return (
        alt.layer(bars, intervals, height=78)
        .facet(row=_rows("span"), data=DATA)
        # Offsets are measured within the x scale's bands, so they must be shared exactly when it is.
        .resolve_scale(x=slot("row_labels"), xOffset=slot("row_labels"), y="independent")
    )


@template
def side_by_side(first: str, second: str, title: str, number_format: str) -> Any:
    """Two measures for each variable."""
    return (
        alt.Chart(DATA, height=200)
        .transform_fold([first, second], ["measure", "value"])
        .transform_calculate(measure="replace(datum.measure, /_/g, ' ')")
        .mark_bar()
        .encode(
            x=variable_axis(),
            xOffset=alt.XOffset("measure:N", scale=alt.Scale(domain=slot("series"))),
            y=alt.Y("value:Q", title=title, axis=alt.Axis(format=number_format)),
            color=_series("measure"),
            tooltip=tips("variable:N", "measure:N", "value:Q"),
        )
    )


@template
def by_variable(field: str, title: str) -> Any:
    y = alt.Y(f"{field}:Q", title=title, axis=alt.Axis(format="%"))
    tooltip = tips("variable:N", f"{field}:Q")
    return (
        alt.Chart(DATA, height=170)
        .mark_bar()
        .encode(x=variable_axis(), y=y, color=variable_colour(), tooltip=tooltip)
    )


@template
def interactions() -> Any:
    base = alt.Chart().encode(
        y=alt.Y("variables:N", title=None, sort=None, axis=alt.Axis(labelLimit=170)),
        tooltip=tips("variables:N", "strength:Q", "low:Q", "high:Q"),
    )
    x = alt.X("strength:Q", title="Interaction, as a share of the gain", axis=alt.Axis(format="%"))
    return alt.layer(
        base.mark_bar(color=NEUTRAL).encode(x=x),
        base.mark_rule().encode(x="low:Q", x2="high:Q"),
        data=DATA,
        height=190,
    )


@template
def explained_variance() -> Any:
    x = alt.X("component:O", title="Principal component", axis=alt.Axis(labelAngle=0))
    y = alt.Y("ratio:Q", title="Share of variance", axis=alt.Axis(format="%"))
    return (
        alt.Chart(DATA, height=160)
        .mark_bar(color=NEUTRAL)
        .encode(x=x, y=y, tooltip=tips("component:O", "ratio:Q"))
    )


@template
def alignment() -> Any:
    base = alt.Chart().encode(
        x=alt.X("fitness:Q", **fitness_scale(reverse=slot("fitness_falls"))), order="generation:Q"
    )
    y = alt.Y("aligned:Q", title="Aligned share", scale=alt.Scale(zero=False), axis=_SHARE)
    lines = base.mark_line(point=alt.OverlayMarkDef(size=10)).encode(
        y=y, color=_series("component"), tooltip=tips("generation:Q", "component:N", "aligned:Q", "chance:Q")
    )
    chance = alt.Chart().mark_rule(strokeDash=[4, 4]).encode(y=alt.Y("mean(chance):Q", title="Aligned share"))
    return alt.layer(lines, chance, height=130).facet(row=_rows("over"), data=DATA)


def _planes(layers: Any) -> Any:
    """The first component against the second, and against the third."""
    return (
        layers.facet(row=alt.Row("plane:N", title=None), data=DATA)
        .transform_fold(slot("planes"), ["plane", "score"])
        .transform_calculate(plane="datum.plane == 'pc2' ? 'Component 2' : 'Component 3'")
    )


_FIRST = alt.X("pc1:Q", title="Component 1 (standard deviations)")
_OTHER = alt.Y("score:Q", title="Standard deviations")


@template
def paths() -> Any:
    base = alt.Chart().encode(x=_FIRST, y=_OTHER, tooltip=tips("run:O", "generation:Q"))
    lines = base.mark_line(color=slot("colour"), opacity=slot("opacity"), strokeWidth=1).encode(
        detail="run:N", order="generation:Q"
    )
    starts = base.transform_filter("datum.generation == 0").mark_point(color=NEUTRAL, size=16, strokeWidth=1)
    return _planes(alt.layer(lines, starts, height=170))


@template
def cloud() -> Any:
    base = alt.Chart().encode(x=_FIRST, y=_OTHER, tooltip=tips("point:N", "generation:Q"))
    time = alt.Color(
        "generation:Q",
        title="Generation",
        scale=alt.Scale(type="symlog", scheme="viridis"),
        legend=alt.Legend(format="d", labelOverlap=True),
    )
    dots = (
        base.transform_filter("datum.point == 'solution'")
        .mark_circle(size=18, opacity=0.7)
        .encode(color=time)
    )
    path = (
        base.transform_filter("datum.point == 'centroid'")
        .mark_line(color=ACCENT)
        .encode(order="generation:Q")
    )
    return _planes(alt.layer(dots, path, height=170))


@template
def learning() -> Any:
    scale = alt.Scale(domain=slot("series"), range=DASHES[:2])
    return (
        alt.Chart(height=120)
        .mark_line(point=alt.OverlayMarkDef(size=40, opacity=0))
        .encode(
            x=generation_axis(),
            y=alt.Y("value:Q", title="Scaled to 0–1", axis=alt.Axis(tickCount=3)),
            color=_series("measure").legend(symbolType="stroke", symbolOpacity=1, symbolStrokeWidth=2),
            strokeDash=alt.StrokeDash("measure:N", scale=scale, title=None),
            tooltip=tips("generation:Q", "measure:N", "value:Q"),
        )
        .facet(row=_rows("against"), data=DATA)
        .transform_fold(["information_gain", "angle"], ["measure", "value"])
        .transform_calculate(measure="replace(datum.measure, /_/g, ' ')")
    )


def _heat(field: str, title: str, **scale: Any) -> alt.Color:
    return alt.Color(
        f"{field}:Q",
        title=title,
        scale=alt.Scale(range=["#0072b2", "#eeeeee", ACCENT], interpolate="rgb", **scale),
    )


@template
def run_loadings() -> Any:
    y = alt.Y("run:O", title="Run", axis=alt.Axis(labelOverlap=True, ticks=False))
    colour = _heat("loading", "Loading", domain=slot("loading_range"))
    return (
        alt.Chart(DATA, height=220)
        .mark_rect()
        .encode(x=variable_axis(), y=y, color=colour, tooltip=tips("run:O", "variable:N", "loading:Q"))
    )


@template
def frequencies() -> Any:
    y = alt.Y("generation:Q", title="Generation", scale=alt.Scale(reverse=True, nice=False))
    colour = _heat("frequency", "Share of ones", domain=[0, 0.5, 1])
    return (
        alt.Chart(height=150)
        .mark_rect()
        .encode(
            x=variable_axis(),
            y=y,
            y2="until:Q",
            color=colour,
            tooltip=tips("generation:Q", "variable:N", "frequency:Q"),
        )
        .facet(row=alt.Row("runs:N", title=None, sort="descending"), data=DATA)
        .transform_fold(slot("shown_runs"), ["runs", "frequency"])
        .transform_calculate(runs="datum.runs == 'first_run' ? 'The first run' : 'Mean of all runs'")
    )
