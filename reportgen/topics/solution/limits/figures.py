"""The limits' slack, and what relaxing each would gain."""

import json
from collections.abc import Sequence
from typing import Any

from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.lazy import alt
from reportgen.present.notation import Notation
from reportgen.present.style import ACCENT, DATA, slot, template, tips
from reportgen.warehouse.connection import Row

MOST_BARS = 25
MOST_ROWS = 100
_LABEL = "if(kind = 'constraint', name, name || ', ' || if(declared, kind, 'end of values tried'))"


def shown(context: PairContext) -> list[Row]:
    return context.rows(
        f"""FROM limits WHERE {context.where} AND (kind = 'constraint' OR binding)
        ORDER BY binding DESC, saving DESC, sign(slack) >= 0, distance, position LIMIT {MOST_ROWS}"""
    )


def prices(context: PairContext) -> Drawing:
    sql = f"""SELECT {_LABEL} || format(' by {{:g}}', step) AS relaxing,
          saving AS gain, price AS shadow_price
        FROM limits WHERE {context.where} AND saving IS NOT NULL
        ORDER BY saving DESC, position LIMIT {MOST_BARS}"""
    title = f"Gain in {context.pair['fitness_name']}"
    return Drawing(_prices_chart(), sql, {"title": title})


@template
def _prices_chart() -> Any:
    y = alt.Y("relaxing:N", title=None, sort=None, axis=alt.Axis(labelLimit=190))
    x = alt.X("gain:Q", title=slot("title"), axis=alt.Axis(format=".3~g"))
    bars = alt.Chart(DATA, height=alt.Step(20)).mark_bar(color=ACCENT)
    return bars.encode(x=x, y=y, tooltip=tips("relaxing:N", "gain:Q", "shadow_price:Q"))


def settings(notation: Notation, x: Sequence[float | None]) -> str:
    return json.dumps(notation.solution(x), ensure_ascii=False)
