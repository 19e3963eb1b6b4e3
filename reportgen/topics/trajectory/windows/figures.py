"""Contributions to the path, and how they compare with credit."""

import itertools
from collections.abc import Sequence
from typing import Any

from reportgen.present.axes import MOST_BARS
from reportgen.present.chart_context import SPAN, Drawing, PairContext
from reportgen.present.charts import (
    facet_rows,
    series_colour,
    side_by_side,
)
from reportgen.present.lazy import alt
from reportgen.present.style import (
    DATA,
    slot,
    template,
    tips,
    variable_axis,
)
from reportgen.topics.attribution.credit.findings import CreditFinding


def contributions(context: PairContext) -> Drawing:
    sql = f"""SELECT {SPAN} || ' of the gain' AS span,
          threshold AS place, 'Component ' || component AS component, variable,
          round(contribution, 4) AS contribution, round(c.low, 4) AS low, round(c.high, 4) AS high
        FROM contributions AS c JOIN windows USING (algorithm, problem, threshold)
        WHERE {context.where}
          {context.bars.condition}
        ORDER BY place, component, variable"""
    chart = _contributions_grid() if len(context.bars.names) > MOST_BARS else _contributions_chart()
    return Drawing(chart, sql, context.bars.slots | {"series": context.components})


@template
def _contributions_grid() -> Any:
    """A strip of bars for each component: three to a variable would be hairlines on a phone."""
    base = alt.Chart().encode(
        x=variable_axis(),
        tooltip=tips("span:N", "variable:N", "component:N", "contribution:Q", "low:Q", "high:Q"),
    )
    bars = base.mark_bar().encode(
        y=alt.Y("contribution:Q", title=None, axis=alt.Axis(tickCount=2)), color=series_colour("component")
    )
    intervals = base.mark_rule(opacity=0.6).encode(y="low:Q", y2="high:Q")
    return (
        alt.layer(bars, intervals, height=40)
        .facet(row=facet_rows("strip"), data=DATA)
        .transform_calculate(strip="datum.span + ', ' + lower(datum.component)")
        .resolve_scale(x=slot("row_labels"), y="independent")
    )


@template
def _contributions_chart() -> Any:
    base = alt.Chart().encode(
        x=variable_axis(),
        xOffset=alt.XOffset("component:N", scale=alt.Scale(domain=slot("series"))),
        tooltip=tips("span:N", "variable:N", "component:N", "contribution:Q", "low:Q", "high:Q"),
    )
    bars = base.mark_bar().encode(
        y=alt.Y("contribution:Q", title="Contribution", axis=alt.Axis(tickCount=3)),
        color=series_colour("component"),
    )
    intervals = base.mark_rule().encode(y="low:Q", y2="high:Q")
    return (
        alt.layer(bars, intervals, height=78)
        .facet(row=facet_rows("span"), data=DATA)
        # Offsets are measured within the x scale's bands, so they must be shared exactly when it is.
        .resolve_scale(x=slot("row_labels"), xOffset=slot("row_labels"), y="independent")
    )


def path_and_credit(context: PairContext) -> Drawing:
    sql = f"""FROM (
          SELECT variable,
            round(contribution / nullif(sum(contribution) OVER (), 0), 4) AS contribution_to_the_path,
            round(share, 4) AS credit_for_the_gain
          FROM contributions JOIN credit USING (algorithm, problem, threshold, variable)
          WHERE {context.where} AND component = 1 AND from_threshold = 0)
        WHERE credit_for_the_gain IS NOT NULL {context.bars.condition}
        ORDER BY variable"""
    chart = side_by_side("contribution_to_the_path", "credit_for_the_gain", "Share of the total", "%")
    return Drawing(
        chart, sql, context.bars.slots | {"series": ["contribution to the path", "credit for the gain"]}
    )


def is_readable(*recovered: float | None) -> bool:
    """A share of a gain that is tiny beside the change says only that the gain is tiny."""
    return all(abs(share or 0) < 2 for share in recovered)


def refrains(spans: Sequence[CreditFinding]) -> list[Sequence[CreditFinding]]:
    """For each span, those that are told with it; none for a span that an earlier one has told."""
    told: list[Sequence[CreditFinding]] = []
    for _, group in itertools.groupby(spans, key=lambda span: span.kind if span.names_nobody else id(span)):
        alike = list(group)
        told += [alike, *[()] * (len(alike) - 1)]
    return told
