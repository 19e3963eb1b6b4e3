"""The limits' slack, and what relaxing each would gain."""

import json
from collections.abc import Sequence
from typing import Any, cast

from reportgen.present import text
from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.notation import Notation
from reportgen.present.style import ACCENT, DATA, slot, template, tips
from reportgen.topics.solution.limits.findings import LimitsFinding
from reportgen.warehouse.connection import Row
from reportgen.warehouse.schema import literal

MOST_BARS = 25
MOST_ROWS = 100
_LABEL = "if(kind = 'constraint', name, name || ', ' || if(declared, kind, 'end of values tried'))"


def shown(context: PairContext) -> list[Row]:
    return context.rows(
        f"""FROM limits WHERE {context.where} AND (kind = 'constraint' OR binding)
        ORDER BY binding DESC, saving DESC, sign(slack) >= 0, distance, position LIMIT {MOST_ROWS}"""
    )


def slack(row: Row, finding: LimitsFinding) -> float | None:
    """In the solution that the section is about. A local search ends a hair inside its active limits."""
    if not finding.polished:
        return cast(float | None, row["slack"])
    return 0.0 if row["price"] is not None else cast(float | None, row["polished_slack"])


def price(notation: Notation, row: Row) -> str:
    """As in "3.1 g per MPa"."""
    printed = notation.measured(notation.pair["fitness_name"], text.number(row["price"]))
    if row["kind"] == "constraint":
        unit = limit.unit if (limit := notation.output_limit(row["name"])) else ""
    else:
        unit = notation.variable(row["name"])["unit"]
    return f"{printed} per {unit}" if unit and row["price"] is not None else printed


def prices(context: PairContext) -> Drawing:
    unit = "CASE WHEN kind != 'constraint' THEN ''"
    for limit in context.pair.get("limits") or ():
        unit += f" WHEN name = {literal(limit['name'])} THEN {literal(limit['unit'])}"
    sql = f"""SELECT {_LABEL} || rtrim(format(' by {{:g}} {{}}', step, {unit} ELSE '' END)) AS relaxing,
          saving AS gain, price AS shadow_price
        FROM limits WHERE {context.where} AND saving IS NOT NULL
        ORDER BY saving DESC, position LIMIT {MOST_BARS}"""
    name = context.pair["fitness_name"]
    title = f"Gain in {name}" + (f" ({own})" if (own := context.notation.unit_of(name)) else "")
    return Drawing(_prices_chart(), sql, {"title": title})


@template
def _prices_chart() -> Any:
    import altair as alt

    y = alt.Y("relaxing:N", title=None, sort=None, axis={"labelLimit": 190})
    x = alt.X("gain:Q", title=slot("title"), axis={"format": ".3~g"})
    bars = alt.Chart(DATA, height=alt.Step(20)).mark_bar(color=ACCENT)
    return bars.encode(x=x, y=y, tooltip=tips("relaxing:N", "gain:Q", "shadow_price:Q"))


def settings(notation: Notation, x: Sequence[float | None]) -> str:
    return json.dumps(notation.solution(x), ensure_ascii=False)
