"""Charts, and parts of charts, that several topics use.

Users' names only ever appear as data, never as field names or expressions.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from reportgen.present.lazy import alt
from reportgen.present.style import (
    DASHES,
    DATA,
    SERIES,
    slot,
    template,
    tips,
    variable_axis,
    variable_colour,
)


def share_axis() -> alt.Axis:
    return alt.Axis(format="%", tickCount=3)


def evaluations_axis() -> alt.X:
    scale, axis = alt.Scale(type="log", nice=False), alt.Axis(format="~s")
    return alt.X("evaluations:Q", title="Evaluations (logarithmic scale)", scale=scale, axis=axis)


def hover() -> alt.OverlayMarkDef:
    return alt.OverlayMarkDef(size=50, opacity=0)


def objective_axes() -> dict[str, Any]:
    """The first two objectives, in the fields `first` and `second`."""
    scale, axis = alt.Scale(zero=False, nice=False, padding=14), alt.Axis(format=",.6~g")
    return {
        "x": alt.X("first:Q", title=slot("first_objective"), scale=scale, axis=axis),
        "y": alt.Y("second:Q", title=slot("second_objective"), scale=scale, axis=axis),
    }


def objective_slots(pair: Mapping[str, Any]) -> dict[str, Any]:
    goals = zip(("first_objective", "second_objective"), pair["objectives"], pair["maximised"], strict=False)
    return {key: f"{name} ({'higher' if is_up else 'lower'} is better)" for key, name, is_up in goals}


def facet_rows(field: str) -> alt.Row:
    return alt.Row(f"{field}:N", title=None, sort=alt.EncodingSortField("place", op="min"))


def series_colour(field: str, colours: list[str] = SERIES) -> alt.Color:
    return alt.Color(f"{field}:N", title=None, scale=alt.Scale(domain=slot("series"), range=colours))


def dashes() -> alt.StrokeDash:
    return alt.StrokeDash(
        "algorithm:N", title=None, scale=alt.Scale(domain=slot("algorithms"), range=slot("algorithm_dashes"))
    )


def dashes_for(colours: list[str]) -> list[list[int]]:
    """Solid lines, until a colour comes round again."""
    return [DASHES[colours[:place].count(colour) % len(DASHES)] for place, colour in enumerate(colours)]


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
            color=series_colour("measure"),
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
