"""Colours, and the building of each kind of chart once."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ParamSpec

from reportgen.present.cache import remembered

if TYPE_CHECKING:
    import altair as alt

P = ParamSpec("P")
Spec = dict[str, Any]

# Okabe and Ito's palette, then Paul Tol's: both are safe for colour-blind readers.
ALGORITHM_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#999933", "#8c8c8c")
PAPER_ALGORITHMS = {
    name: ALGORITHM_COLOURS[place]
    for family in (
        ("GA", "DE", "PSO", "CMA-ES"),
        ("GA-trunc20", "PBIL-trunc20", "GA-trunc50", "PBIL-trunc50", "GA-tour5", "PBIL-tour5"),
    )
    for place, name in enumerate(family)
}
VARIABLE_COLOURS = (
    "#4477aa",
    "#ee6677",
    "#228833",
    "#ccbb44",
    "#66ccee",
    "#bb4488",
    "#ee8866",
    "#44aa99",
    "#7766cc",
    "#999999",
)
NEUTRAL, PALE, ACCENT = "#5f7d95", "#b4c0ca", "#d55e00"
SERIES = [NEUTRAL, ACCENT, PALE]
DASHES = [[1, 0], [6, 3], [2, 2], [8, 3, 2, 3]]
DATA = {"name": "rows"}
FOR_A_COLUMN = {"column": True}  # as a chart's usermeta
HAS_QUARTILES = "isValid(datum.lower_quartile) && isValid(datum.upper_quartile)"
CONFIG = {
    "font": "Helvetica, Arial, Liberation Sans, DejaVu Sans, sans-serif",
    "view": {"stroke": None},
    # Vega-Lite would label each mark by an expression, into which it pastes the axes' titles unescaped.
    "mark": {"aria": False},
    "axis": {
        "labelFontSize": 11,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "labelLimit": 130,
        "titleLimit": 290,
    },
    "axisQuantitative": {"labelOverlap": True, "labelSeparation": 4, "tickCount": 6},
    "legend": {"orient": "bottom", "labelFontSize": 12, "titleFontWeight": "normal", "labelLimit": 220},
    "header": {
        "labelFontSize": 12,
        "labelFontWeight": "bold",
        "labelOrient": "top",
        "labelAnchor": "start",
        "labelPadding": 2,
    },
    "title": {"anchor": "start", "fontSize": 14},
    "facet": {"spacing": 8},
}


def algorithm_colours(rivals: Sequence[Sequence[str]]) -> dict[str, str]:
    """One colour for each algorithm, unlike those that it meets on any problem while the palette lasts."""
    colours: dict[str, str] = {}
    for name in sorted(
        {name for group in rivals for name in group}, key=lambda n: (n not in PAPER_ALGORITHMS, n)
    ):
        taken = [colours[other] for group in rivals if name in group for other in group if other in colours]
        colours[name] = min(
            (PAPER_ALGORITHMS.get(name, ALGORITHM_COLOURS[0]), *ALGORITHM_COLOURS), key=taken.count
        )
    return colours


def variable_colours(count: int) -> Sequence[str]:
    return VARIABLE_COLOURS[:count] if count <= len(VARIABLE_COLOURS) else [NEUTRAL] * count


def template(build: Callable[P, Any]) -> Callable[P, str]:
    """Building a chart is slow, so each kind is built once and cached, as JSON with "@name" slots to fill.

    Altair is imported where it is used, so that a build which finds its charts cached does without it.
    Scales, axes and legends are dictionaries, since Altair's classes for them would refuse a slot.
    A choice that Altair checks, such as a mark's alignment, is an argument.
    """

    def built(*args: P.args, **kwargs: P.kwargs) -> str:
        chart = build(*args, **kwargs)
        spec = chart if isinstance(chart, dict) else chart.to_dict(validate=False)
        return json.dumps(spec | {"config": CONFIG})

    @functools.wraps(build)
    def as_json(*args: P.args, **kwargs: P.kwargs) -> str:
        make = functools.partial(built, *args, **kwargs)
        if not build.__module__.startswith("reportgen."):  # no edition covers its source
            return make()
        return remembered(make, build.__module__, build.__qualname__, args, kwargs)

    return functools.cache(as_json)  # type: ignore[return-value]


def filled(chart: str, slots: Mapping[str, Any]) -> Spec:
    """A slot that is filled with None is left out."""

    def fill(node: Spec) -> Spec:
        named = {
            key: slots[value[1:]]
            for key, value in node.items()
            if isinstance(value, str) and value[:1] == "@"
        }
        return {key: value for key, value in (node | named).items() if value is not None or key not in named}

    return dict(json.loads(chart, object_hook=fill))


def slot(name: str) -> Any:
    return f"@{name}"


def tips(*fields: str) -> list[alt.Tooltip]:
    """Fields as Altair's shorthand; numbers get six significant digits."""
    import altair as alt

    return [
        alt.Tooltip(
            field,
            title=field[:-2].replace("_", " "),
            format=".6~g" if field.endswith(":Q") else alt.Undefined,
        )
        for field in fields
    ]


def generation_axis(stretch_start: bool = False) -> alt.X:
    import altair as alt

    if not stretch_start:
        return alt.X("generation:Q", title="Generation", scale={"nice": False}, axis={"tickMinStep": 1})
    ticks = [0, *(digit * 10**power for power in range(7) for digit in (1, 2, 5))]
    scale, axis = {"type": "symlog", "nice": False}, {"values": ticks, "format": "d", "tickCount": 30}
    return alt.X("generation:Q", title="Generation (logarithmic scale)", scale=scale, axis=axis)


def fitness_scale(**more: Any) -> dict[str, Any]:
    """The arguments of a channel that shows fitness, in the form that the page chose."""
    scale = {"type": slot("fitness_scale"), "zero": slot("fitness_zero"), "nice": False, "padding": 8} | more
    return {"title": slot("fitness_title"), "scale": scale, "axis": {"format": slot("fitness_format")}}


def variable_axis() -> alt.X:
    import altair as alt

    axis = {
        "labelAngle": slot("label_angle"),
        "labelExpr": "truncate(datum.label, 21, 'center')",  # long names often differ only at their ends
        "labelLimit": 160,
        "labelOverlap": slot("thin_labels"),
        "ticks": False,
        "labelPadding": 4,
        "labelSeparation": 4,
    }
    return alt.X("variable:N", title=None, scale={"domain": slot("variables")}, axis=axis)


def variable_colour() -> alt.Color:
    import altair as alt

    return alt.Color(
        "variable:N", legend=None, scale={"domain": slot("variables"), "range": slot("variable_colours")}
    )


def algorithm_colour(legend: bool = True) -> alt.Color:
    import altair as alt

    scale = {"domain": slot("algorithms"), "range": slot("algorithm_colours")}
    key = {"columns": slot("legend_columns"), "symbolOpacity": 1, "symbolStrokeWidth": 3} if legend else None
    return alt.Color("algorithm:N", title=None, scale=scale, legend=key)
