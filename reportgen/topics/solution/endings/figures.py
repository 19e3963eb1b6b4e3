"""The table of where each variable ended."""

from reportgen.numerics.rounding import MOST_DIGITS
from reportgen.present.chart_context import PairContext
from reportgen.topics.solution.settling.printing import shortened as shortened
from reportgen.warehouse.connection import Row

MOST_TABLE_ROWS = 200


def final_values(context: PairContext) -> list[Row]:
    """`checked_value` is a short value that was evaluated as it stands."""
    return context.rows(
        f"""SELECT s.*, leeway_high - leeway_low AS width,
          coalesce(printed_low, leeway_low) AS alone_low, coalesce(printed_high, leeway_high) AS alone_high,
          leeway_low IS NOT NULL OR leeway_choices IS NOT NULL AS has_leeway,
          if(printf('%.{MOST_DIGITS}g', printed_value)::DOUBLE = printed_value, printed_value, NULL)
            AS checked_value
        FROM settling AS s JOIN variables USING (algorithm, problem, variable)
        LEFT JOIN importance USING (algorithm, problem, variable)
        WHERE {context.where}
        QUALIFY row_number() OVER (ORDER BY share DESC, position) <= {MOST_TABLE_ROWS}
        ORDER BY position"""
    )
