"""Shares of the gain, and the direction of travel."""

from collections.abc import Sequence
from typing import Any

from reportgen.present.chart_context import SPAN, Drawing, PairContext
from reportgen.present.charts import facet_rows, share_axis
from reportgen.present.style import DATA, template, tips, variable_axis, variable_colour
from reportgen.topics.attribution.credit.findings import CreditFinding


def credit(context: PairContext, spans: Sequence[CreditFinding]) -> Drawing:
    shown = ", ".join(f"[{span.from_threshold!r}, {span.threshold!r}]" for span in spans)
    sql = f"""SELECT if(threshold - from_threshold = 1, 'Whole run', {SPAN} || ' of the gain') AS span,
          if(span = 'Whole run', 0, threshold) AS place, variable,
          round(share, 4) AS share, round(low, 4) AS low, round(high, 4) AS high
        FROM credit WHERE {context.where} {context.bars.condition}
          AND [from_threshold, threshold] IN [{shown}]::DOUBLE[][] ORDER BY place, variable"""
    return Drawing(credit_chart(context.bars.is_level), sql, context.bars.slots)


@template
def credit_chart(labels_each_row: bool) -> Any:
    import altair as alt

    base = alt.Chart().encode(
        x=variable_axis(), tooltip=tips("span:N", "variable:N", "share:Q", "low:Q", "high:Q")
    )
    bars = base.mark_bar().encode(
        y=alt.Y("share:Q", title="Share of gain", axis=share_axis()), color=variable_colour()
    )
    intervals = base.mark_rule().encode(y="low:Q", y2="high:Q")
    return (
        alt.layer(bars, intervals, height=78)
        .facet(row=facet_rows("span"), data=DATA)
        .resolve_scale(x="independent" if labels_each_row else "shared")
    )


def travel(context: PairContext) -> Drawing:
    return context.by_variable("settling", "travel", "Move, as a share of the range")
