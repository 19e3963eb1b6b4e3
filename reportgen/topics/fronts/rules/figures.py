"""Each variable along the front, with its rule."""

from typing import Any

from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.charts import facet_rows
from reportgen.present.lazy import alt
from reportgen.present.style import ACCENT, DATA, NEUTRAL, slot, template, tips


def along_front(context: PairContext) -> Drawing:
    sql = f"""SELECT variable, position AS place, objective, value, ruled,
          coalesce(lower_bound, value) AS lowest, coalesce(upper_bound, value) AS highest
        FROM along_front JOIN variables USING (algorithm, problem, variable)
        WHERE {context.where} AND value IS NOT NULL ORDER BY position, objective, value"""
    return Drawing(_chart(), sql, {"objective": context.pair["objectives"][0]})


@template
def _chart() -> Any:
    x = alt.X("objective:Q", title=slot("objective"), scale=alt.Scale(zero=False, nice=False, padding=6))
    y: dict[str, Any] = {
        "title": None,
        "scale": alt.Scale(zero=False, nice=False, padding=6),
        "axis": alt.Axis(tickCount=3),
    }
    base = alt.Chart().encode(x=x)
    bounds = base.mark_rule(opacity=0).encode(y=alt.Y("lowest:Q", **y), y2="highest:Q")
    dots = base.mark_circle(size=22, color=NEUTRAL).encode(
        y=alt.Y("value:Q", **y), tooltip=tips("variable:N", "objective:Q", "value:Q", "ruled:Q")
    )
    ruled = base.mark_tick(color=ACCENT, orient="horizontal", size=9, thickness=2).encode(
        y=alt.Y("ruled:Q", **y)
    )
    return (
        alt.layer(bounds, dots, ruled, data=DATA, height=70)
        .facet(row=facet_rows("variable"))
        .resolve_scale(y="independent")
    )
