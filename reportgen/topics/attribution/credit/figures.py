"""Shares of the gain, the direction of travel, and interactions."""

from typing import Any

from reportgen.present.chart_context import SPAN, Drawing, PairContext
from reportgen.present.charts import (
    facet_rows,
    share_axis,
)
from reportgen.present.lazy import alt
from reportgen.present.style import (
    DATA,
    NEUTRAL,
    slot,
    template,
    tips,
    variable_axis,
    variable_colour,
)


def credit(context: PairContext) -> Drawing:
    sql = f"""SELECT if(threshold - from_threshold = 1, 'Whole run',
            {SPAN} || ' of the gain') AS span,
          if(span = 'Whole run', 0, threshold) AS place, variable,
          round(share, 4) AS share, round(low, 4) AS low, round(high, 4) AS high
        FROM credit WHERE {context.where}
          {context.bars.condition}
        ORDER BY place, variable"""
    (wild,) = context.rows(f"SELECT max(abs(share)) > 1.5 AS is_wild FROM credit WHERE {context.where}")
    return Drawing(
        credit_chart(),
        sql,
        context.bars.slots | {"y_scales": "independent" if wild["is_wild"] else "shared"},
    )


@template
def credit_chart() -> Any:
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
        .resolve_scale(x=slot("row_labels"), y=slot("y_scales"))
    )


def interactions(context: PairContext) -> Drawing:
    sql = f"""SELECT variable || ' with ' || other AS variables, round(strength, 4) AS strength,
          round(low, 4) AS low, round(high, 4) AS high
        FROM interactions WHERE {context.where} AND threshold - from_threshold = 1
        ORDER BY strength DESC, variables LIMIT 8"""
    return Drawing(_interactions_chart(), sql)


@template
def _interactions_chart() -> Any:
    base = alt.Chart().encode(
        y=alt.Y("variables:N", title=None, sort=None, axis=alt.Axis(labelLimit=170)),
        tooltip=tips("variables:N", "strength:Q", "low:Q", "high:Q"),
    )
    x = alt.X("strength:Q", title="Interaction, as a share of the gain", axis=alt.Axis(format="%"))
    return alt.layer(
        base.mark_bar(color=NEUTRAL).encode(x=x),
        base.mark_rule().encode(x="low:Q", x2="high:Q"),
        data=DATA,
        height=190,
    )


def travel(context: PairContext) -> Drawing:
    return context.by_variable("settling", "travel", "Move, as a share of the range")
