"""The shares of the advance, at each place on the front."""

from collections.abc import Sequence

from reportgen.present.axes import VariableAxis
from reportgen.present.chart_context import Drawing, PairContext
from reportgen.topics.attribution.credit.figures import credit_chart
from reportgen.topics.attribution.front_credit.compute import ViewCredit
from reportgen.warehouse.schema import literal


def front_credit(context: PairContext, views: Sequence[ViewCredit]) -> Drawing:
    sizes = context.rows(
        f"SELECT variable, max(abs(share)) AS size FROM front_credit WHERE {context.where} GROUP BY 1"
    )
    bars = VariableAxis.largest(context.notation, {row["variable"]: row["size"] for row in sizes})
    shown = " OR ".join(
        f"objective = {literal(v.objective)}" if v.objective else "objective IS NULL" for v in views
    )
    sql = f"""SELECT coalesce('Best ' || objective, 'The middle') AS span,
          dense_rank() OVER (ORDER BY objective NULLS FIRST) AS place, variable,
          round(share, 4) AS share, round(low, 4) AS low, round(high, 4) AS high
        FROM front_credit WHERE {context.where} {bars.condition} AND ({shown or "false"})
        ORDER BY place, variable"""
    return Drawing(credit_chart(bars.is_level), sql, bars.slots)
