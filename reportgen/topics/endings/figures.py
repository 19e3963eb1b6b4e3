"""The table of where each variable ended."""

from reportgen.present.canvas import PairCanvas
from reportgen.warehouse.connection import Row

MOST_TABLE_ROWS = 200


def settling(canvas: PairCanvas) -> list[Row]:
    return canvas.rows(
        f"""SELECT s.* FROM settling AS s JOIN variables USING (algorithm, problem, variable)
        WHERE {canvas.where}
        QUALIFY row_number() OVER (ORDER BY influence DESC, position) <= {MOST_TABLE_ROWS}
        ORDER BY position"""
    )
