"""The charts that show a problem, or several algorithms together."""

from typing import Any

import altair as alt

from reportgen.charts.style import (
    DASHES,
    DATA,
    HAS_QUARTILES,
    NEUTRAL,
    algorithm_colour,
    fitness_scale,
    slot,
    template,
    tips,
    variable_axis,
)

_EVALUATIONS = alt.X(
    "evaluations:Q",
    title="Evaluations (logarithmic scale)",
    scale=alt.Scale(type="log", nice=False),
    axis=alt.Axis(format="~s"),
)
_HOVER = alt.OverlayMarkDef(size=50, opacity=0)


@template
def landscape(is_grid: bool) -> Any:
    scale = alt.Scale(type=slot("fitness_scale"), scheme="viridis", reverse=slot("fitness_falls"))
    legend = alt.Legend(format=slot("fitness_format"), titleLimit=300, gradientLength=240, labelOverlap=True)

    def axis(side: str) -> dict[str, Any]:
        scale = alt.Scale(type=slot(f"{side}_scale"), zero=slot(f"{side}_zero"), nice=False)
        return {
            "shorthand": f"{side}_from:Q" if is_grid else f"{side}:Q",
            "title": slot(f"{side}_title"),
            "scale": scale,
        }

    chart = alt.Chart(DATA, height=320).encode(
        x=alt.X(**axis("x")),
        y=alt.Y(**axis("y")),
        color=alt.Color("fitness:Q", title=slot("fitness_title"), scale=scale, legend=legend),
        tooltip=tips("x:Q", "y:Q", "fitness:Q"),
    )
    return (
        chart.mark_rect().encode(x2="x_to:Q", y2="y_to:Q")
        if is_grid
        else chart.mark_circle(size=30, opacity=0.9)
    )


@template
def flips() -> Any:
    return (
        alt.Chart(DATA, height=200)
        .mark_line(color=NEUTRAL, point=alt.OverlayMarkDef(color=NEUTRAL))
        .encode(
            x=alt.X("flipped:Q", title="Bits flipped, from the first on", scale=alt.Scale(nice=False)),
            y=alt.Y("fitness:Q", **fitness_scale()),
            tooltip=tips("flipped:Q", "fitness:Q"),
        )
    )


def _dashes() -> alt.StrokeDash:
    return alt.StrokeDash(
        "algorithm:N", title=None, scale=alt.Scale(domain=slot("algorithms"), range=slot("algorithm_dashes"))
    )


def dashes_for(colours: list[str]) -> list[list[int]]:
    """Solid lines, until a colour comes round again."""
    return [DASHES[colours[:place].count(colour) % len(DASHES)] for place, colour in enumerate(colours)]


@template
def race() -> Any:
    base = alt.Chart().encode(x=_EVALUATIONS, color=algorithm_colour())
    band = (
        base.transform_filter(HAS_QUARTILES)
        .mark_area(opacity=0.13)
        .encode(y=alt.Y("lower_quartile:Q", **fitness_scale()), y2="upper_quartile:Q")
    )
    line = base.mark_line(point=_HOVER).encode(
        y=alt.Y("median:Q", **fitness_scale()),
        strokeDash=_dashes(),
        tooltip=tips("algorithm:N", "evaluations:Q", "median:Q"),
    )
    return alt.layer(band, line, data=DATA, height=290)


@template
def finals() -> Any:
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
def shared_paths() -> Any:
    base = alt.Chart().encode(
        x=alt.X("pc1:Q", title="Shared component 1 (standard deviations)"),
        y=alt.Y("pc2:Q", title="Shared component 2"),
        color=algorithm_colour(),
        tooltip=tips("algorithm:N", "run:O", "generation:Q"),
    )
    lines = base.mark_line(opacity=0.65, strokeWidth=1.3).encode(detail="run:N", order="generation:Q")
    ends = base.transform_filter("datum.is_end").mark_circle(size=60, opacity=0.9)
    return alt.layer(lines, ends, data=DATA, height=320)


@template
def shares() -> Any:
    base = alt.Chart().encode(
        x=variable_axis(), xOffset=alt.XOffset("algorithm:N", scale=alt.Scale(domain=slot("algorithms")))
    )
    base = base.encode(tooltip=tips("algorithm:N", "variable:N", "share:Q", "low:Q", "high:Q"))
    bars = base.mark_bar().encode(
        y=alt.Y("share:Q", title="Share of gain", axis=alt.Axis(format="%")), color=algorithm_colour()
    )
    return alt.layer(bars, base.mark_rule(opacity=0.7).encode(y="low:Q", y2="high:Q"), data=DATA, height=220)


@template
def targets() -> Any:
    return (
        alt.Chart(DATA, height=290)
        .mark_line(point=_HOVER)
        .encode(
            x=_EVALUATIONS,
            y=alt.Y(
                "share:Q",
                title="Share of targets reached",
                axis=alt.Axis(format="%"),
                scale=alt.Scale(domain=[0, 1]),
            ),
            color=algorithm_colour(),
            strokeDash=_dashes(),
            strokeWidth=alt.StrokeWidth("line_width:Q", scale=None),
            tooltip=tips("algorithm:N", "evaluations:Q", "share:Q"),
        )
    )
