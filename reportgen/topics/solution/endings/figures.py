"""The table of where each variable ended."""

from reportgen.present.chart_context import PairContext
from reportgen.warehouse.connection import Row

MOST_TABLE_ROWS = 200


def settling(context: PairContext) -> list[Row]:
    return context.rows(
        f"""SELECT s.* FROM settling AS s JOIN variables USING (algorithm, problem, variable)
        LEFT JOIN importance USING (algorithm, problem, variable)
        WHERE {context.where}
        QUALIFY row_number() OVER (ORDER BY share DESC, position) <= {MOST_TABLE_ROWS}
        ORDER BY position"""
    )
