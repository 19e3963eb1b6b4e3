"""Where the runs on noise ended."""

from typing import Any

from reportgen.present.chart_context import Drawing
from reportgen.present.style import DATA, NEUTRAL, template, tips
from reportgen.warehouse.connection import Row, where_pair


def bias(context: object, row: Row) -> Drawing:
    sql = f"""SELECT (generate_subscripts(shares, 1) - 1) / 10 AS start, start + 0.1 AS finish,
          unnest(shares) AS share
        FROM bias WHERE {where_pair(row["algorithm"], row["problem"])} ORDER BY start"""
    return Drawing(_chart(), sql)


@template
def _chart() -> Any:
    import altair as alt

    bars = (
        alt.Chart()
        .mark_bar(color=NEUTRAL)
        .encode(
            x=alt.X("start:Q", bin="binned", title="Place in the range", axis={"format": "%"}),
            x2="finish:Q",
            y=alt.Y("share:Q", title="Share of the final values", axis={"format": "%"}),
            tooltip=tips("start:Q", "share:Q"),
        )
    )
    even = alt.Chart().mark_rule(strokeDash=[4, 3]).encode(y="mean(share):Q")
    return alt.layer(bars, even, data=DATA, height=180)
