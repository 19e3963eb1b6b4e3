"""What relaxing each limit would buy, and how much room the others have."""

from typing import Any

from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.lazy import alt
from reportgen.present.style import ACCENT, DATA, NEUTRAL, slot, template, tips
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
          saving AS gain, price
        FROM limits WHERE {context.where} AND saving IS NOT NULL
        ORDER BY saving DESC, position LIMIT {MOST_BARS}"""
    title = f"Gain in {context.pair['fitness_name']}"
    return Drawing(_bars("relaxing", "gain", "price", ACCENT, ".3~g"), sql, {"title": title})


def slack(context: PairContext) -> Drawing:
    sql = f"""SELECT name AS constraint_name, least(1, round(distance, 4)) AS room, slack
        FROM limits WHERE {context.where} AND kind = 'constraint' AND distance IS NOT NULL
        ORDER BY distance, position LIMIT {MOST_BARS}"""
    title = "Change in one variable that would reach it"
    return Drawing(_bars("constraint_name", "room", "slack", NEUTRAL, "~%"), sql, {"title": title})


@template
def _bars(label: str, length: str, extra: str, colour: str, number_format: str) -> Any:
    return (
        alt.Chart(DATA, height=alt.Step(20))
        .mark_bar(color=colour)
        .encode(
            y=alt.Y(f"{label}:N", title=None, sort=None, axis=alt.Axis(labelLimit=190)),
            x=alt.X(f"{length}:Q", title=slot("title"), axis=alt.Axis(format=number_format)),
            tooltip=tips(f"{label}:N", f"{length}:Q", f"{extra}:Q"),
        )
    )
