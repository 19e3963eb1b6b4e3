"""Designs as dots, with menus for the colour and, beyond two measures, for the axes.

A row has a list of measures, and in `shown` the value of each variable that it can be coloured by. It may
have a `role`, and be `ruled_out` by a reader's limits.
"""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from reportgen.present import text
from reportgen.present.chart_context import ChartContext, Drawing
from reportgen.present.notation import Notation
from reportgen.present.style import DATA, slot, template, tips
from reportgen.warehouse.connection import Row

BANDS = 5
MOST_KEYS = 20
# Each has a contrast of 3 or more on both the light and the dark page.
COLOURS = ["#2f74d0", "#1a9aa8", "#8c8c8c", "#b8860b", "#e0452f", "#c4609a", "#8a6fdf"]


@dataclass(frozen=True)
class Band:
    """How one variable colours the dots. Without `edges`, its value is an index into the labels."""

    name: str
    position: int  # in x, from 1; 0 stands for the algorithm
    labels: Sequence[str]
    edges: Sequence[float] | None = None  # the highest value under each label but the last


def _band(variable: Row, values: list[float]) -> Band:
    name, position = variable["variable"], variable["position"]
    if variable["choices"]:
        return Band(name, position, variable["choices"])
    distinct, is_whole = np.unique(values or [0]), variable["kind"] != "real"
    tops = [float(part[-1]) for part in np.array_split(distinct, min(BANDS, len(distinct)))]
    spread = min((high - low for low, high in itertools.pairwise(tops)), default=None)
    printed = (text.fixed(top, 0) if is_whole else text.no_better(top, False, spread) for top in tops)
    words = list(dict.fromkeys(printed))
    words = words[:-1] or words
    edges = [float(word.replace("−", "-").replace(",", "")) for word in words]
    starts = [text.fixed(edge + 1, 0) for edge in edges] if is_whole else words
    between = (
        low if low == high else f"{low} to {high}" for low, high in zip(starts, words[1:], strict=False)
    )
    return Band(name, position, [f"up to {words[0]}", *between, f"over {words[-1]}"], edges)


def variable_bands(context: ChartContext, names: Sequence[str], table: str) -> list[Band]:
    """A choice's labels, or the fifths of the values that a number has in that table's rows."""
    designs = [row["x"] for row in context.rows(f"SELECT x FROM {table}")]
    variables = map(context.notation.variable, names)
    return [
        _band(v, [value for x in designs if (value := x[v["position"] - 1]) is not None]) for v in variables
    ]


def output_title(notation: Notation, name: str) -> str:
    return f"{name} ({unit})" if (unit := notation.unit_of(name)) else name


def objective_titles(notation: Notation) -> dict[str, str]:
    """For axes, by name."""
    pair = notation.pair
    goals = zip(
        pair["objectives"] or [pair["fitness_name"]], pair["maximised"] or [pair["maximise"]], strict=True
    )
    ways = {name: f"{'higher' if is_up else 'lower'} is better" for name, is_up in goals}
    return {
        name: f"{name} ({', '.join(filter(None, [notation.unit_of(name), ways[name]]))})" for name in ways
    }


def design_chart(
    sql: str,
    field: str,
    titles: Mapping[str, str],
    bands: Sequence[Band],
    axes: tuple[int, int] = (0, 1),
    colours: Sequence[str] = tuple(COLOURS),
) -> Drawing:
    """`field` is the column with the measures, and `titles` has theirs by name."""

    def menu(name: str, label: str, options: Sequence[str], value: int, least: int) -> Row:
        bind = {"input": "select", "options": list(range(len(options))), "labels": options, "name": label}
        return {"name": name, "value": value} | ({"bind": bind} if len(options) >= least else {})

    params = [
        {"name": "titles", "value": list(titles.values())},
        {"name": "bands", "value": list(map(asdict, bands))},
        menu("chosen", "Colour by ", [band.name for band in bands], 0, 2),
        menu("across", "Across ", list(titles), axes[0], 3),
        menu("up", "Up ", list(titles), axes[1], 3),
    ]
    first, second = (list(titles.values())[axis] for axis in axes)
    slots = {"params": params, "colours": list(colours), "first": first, "second": second}
    return Drawing(_chart(field, len(titles) > 2), sql, slots)


@template
def _chart(field: str, has_menus: bool) -> Any:
    """Users' names reach it only as the values of parameters, never in an expression."""
    import altair as alt

    def place(channel: Any, name: str) -> Any:
        scale, axis = {"zero": False, "nice": False, "padding": 14}, {"format": ",.6~g"}
        return channel(f"{name}:Q", title=None if has_menus else slot(name), scale=scale, axis=axis)

    def heading(menu: str, **where: Any) -> Any:
        """An axis's own title cannot follow a menu."""
        words, limit = alt.ExprRef(f"titles[{menu}]"), alt.ExprRef("width")
        once = alt.Chart().transform_aggregate(rows="count()")
        return once.mark_text(text=words, limit=limit, fontSize=12, **where)

    above = " + ".join(f"(datum.number > bands[chosen].edges[{place}] ? 1 : 0)" for place in range(BANDS - 1))
    base = (
        alt.Chart()
        .transform_calculate(
            first=f"datum.{field}[across]", second=f"datum.{field}[up]", number="datum.shown[chosen]"
        )
        .transform_calculate(step=f"bands[chosen].edges ? {above} : datum.number")
        .transform_calculate(colour="bands[chosen].labels[datum.step]")
        .transform_calculate(solution="format(datum.first, '.6~g') + ', ' + format(datum.second, '.6~g')")
        .encode(x=place(alt.X, "first"), y=place(alt.Y, "second"))
    )
    columns = alt.ExprRef("width > 500 ? 5 : 2")
    legend = {
        "title": None,
        "offset": 26 if has_menus else 14,
        "columns": columns,
        "symbolLimit": MOST_KEYS,
        "symbolOpacity": 1,
    }
    domain = alt.ExprRef("bands[chosen].labels")
    colours = {"domain": domain, "range": slot("colours")}
    is_blank = "!isValid(datum.number)"
    dots = base.mark_point(size=60, filled=True).encode(
        color=alt.Color(
            "colour:N", scale=colours, condition={"test": is_blank, "value": COLOURS[2]}, legend=legend
        ),
        shape=alt.Shape(
            "colour:N",
            scale={"domain": domain},
            condition={"test": is_blank, "value": "wedge"},
            legend=legend,
        ),
        opacity=alt.condition("datum.ruled_out", alt.value(0.09), alt.value(1)),
        tooltip=tips("solution:N"),
    )
    marked = base.transform_filter("isValid(datum.role) && !datum.ruled_out")
    rings = marked.mark_point(size=200, color=COLOURS[2], strokeWidth=2, opacity=1)
    labels = marked.transform_filter("datum.role == 'knee'").mark_text(dx=22, dy=-10).encode(text="role:N")
    across = heading("across", x=alt.ExprRef("width / 2"), y="height", dy=30)
    headings = [across, heading("up", x=0, y=0, dy=-12, align="left")] if has_menus else []
    chart = alt.layer(rings, dots, labels, *headings, data=DATA, height=280)
    return chart.to_dict(validate=False) | {"params": slot("params")}  # Altair would refuse the slot
