"""The shares of the advance, at each place on the front."""

from reportgen.present.axes import VariableAxis
from reportgen.present.canvas import Drawing, PairCanvas
from reportgen.topics.credit.figures import credit_chart


def front_credit(canvas: PairCanvas) -> Drawing:
    sizes = canvas.rows(
        f"SELECT variable, max(abs(share)) AS size FROM front_credit WHERE {canvas.where} GROUP BY 1"
    )
    bars = VariableAxis.largest(canvas.voice, {row["variable"]: row["size"] for row in sizes})
    sql = f"""SELECT coalesce('Best ' || objective, 'The middle') AS span,
          dense_rank() OVER (ORDER BY objective NULLS FIRST) AS place, variable,
          round(share, 4) AS share, round(low, 4) AS low, round(high, 4) AS high
        FROM front_credit WHERE {canvas.where} {bars.condition} ORDER BY place, variable"""
    return Drawing(credit_chart(), sql, bars.slots | {"y_scales": "independent"})
