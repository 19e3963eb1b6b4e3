"""Charts, and parts of charts, that several topics use.

Users' names only ever appear as data, never as field names or expressions.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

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

if TYPE_CHECKING:
    import altair as alt


def share_axis() -> dict[str, Any]:
    return {"format": "%", "tickCount": 3}


def evaluations_axis() -> alt.X:
    import altair as alt

    scale, axis = {"type": "log", "nice": False}, {"format": "~s"}
    return alt.X("evaluations:Q", title="Evaluations (logarithmic scale)", scale=scale, axis=axis)


def hover() -> dict[str, Any]:
    return {"size": 50, "opacity": 0}


def objective_axes() -> dict[str, Any]:
    """The first two objectives, in the fields `first` and `second`."""
    import altair as alt

    scale, axis = {"zero": False, "nice": False, "padding": 14}, {"format": ",.6~g"}
    return {
        "x": alt.X("first:Q", title=slot("first_objective"), scale=scale, axis=axis),
        "y": alt.Y("second:Q", title=slot("second_objective"), scale=scale, axis=axis),
    }


def objective_slots(pair: Mapping[str, Any]) -> dict[str, Any]:
    goals = zip(("first_objective", "second_objective"), pair["objectives"], pair["maximised"], strict=False)
    return {key: f"{name} ({'higher' if is_up else 'lower'} is better)" for key, name, is_up in goals}


def facet_rows(field: str) -> alt.Row:
    import altair as alt

    return alt.Row(f"{field}:N", title=None, sort=alt.EncodingSortField("place", op="min"))


def series_colour(field: str, colours: list[str] = SERIES) -> alt.Color:
    import altair as alt

    return alt.Color(f"{field}:N", title=None, scale={"domain": slot("series"), "range": colours})


def dashes() -> alt.StrokeDash:
    import altair as alt

    return alt.StrokeDash(
        "algorithm:N", title=None, scale={"domain": slot("algorithms"), "range": slot("algorithm_dashes")}
    )


def dashes_for(colours: list[str]) -> list[list[int]]:
    """Solid lines, until a colour comes round again."""
    return [DASHES[colours[:place].count(colour) % len(DASHES)] for place, colour in enumerate(colours)]


@template
def side_by_side(first: str, second: str, title: str, number_format: str) -> Any:
    """Two measures for each variable."""
    import altair as alt

    return (
        alt.Chart(DATA, height=200)
        .transform_fold([first, second], ["measure", "value"])
        .transform_calculate(measure="replace(datum.measure, /_/g, ' ')")
        .mark_bar()
        .encode(
            x=variable_axis(),
            xOffset=alt.XOffset("measure:N", scale={"domain": slot("series")}),
            y=alt.Y("value:Q", title=title, axis={"format": number_format}),
            color=series_colour("measure"),
            tooltip=tips("variable:N", "measure:N", "value:Q"),
        )
    )


@template
def by_variable(field: str, title: str) -> Any:
    import altair as alt

    y = alt.Y(f"{field}:Q", title=title, axis={"format": "%"})
    tooltip = tips("variable:N", f"{field}:Q")
    return (
        alt.Chart(DATA, height=170)
        .mark_bar()
        .encode(x=variable_axis(), y=y, color=variable_colour(), tooltip=tooltip)
    )
