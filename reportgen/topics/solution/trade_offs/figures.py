"""Leeway alone, beside leeway with the other variables refitted."""

from reportgen.present.chart_context import PairContext
from reportgen.topics.solution.settling.printing import shortened as shortened
from reportgen.warehouse.connection import Row

WIDER = 1.1


def refitted(context: PairContext) -> list[Row]:
    """Nothing, unless refitting gives some variable more room."""
    return context.rows(
        f"""SELECT r.*, (r.high - r.low) / nullif(leeway_high - leeway_low, 0) AS times,
          coalesce(printed_low, leeway_low) AS alone_low, coalesce(printed_high, leeway_high) AS alone_high
        FROM refitted_leeway AS r JOIN settling USING (algorithm, problem, variable)
          JOIN variables USING (algorithm, problem, variable)
        WHERE {context.where}
        QUALIFY bool_or(r.high - r.low > {WIDER} * (leeway_high - leeway_low)) OVER ()
        ORDER BY position"""
    )
