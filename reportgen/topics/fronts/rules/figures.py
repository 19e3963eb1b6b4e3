"""Each variable along the front, with its rule."""

from typing import Any

from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.charts import facet_rows
from reportgen.present.style import ACCENT, DATA, NEUTRAL, slot, template


def along_front(context: PairContext) -> Drawing:
    sql = f"""SELECT variable, position AS place, objective, if(choices IS NULL, value, NULL) AS value,
          choices[try_cast(value + 1 AS INTEGER)] AS choice, if(choices IS NULL, ruled, NULL) AS ruled,
          if(choices IS NULL, coalesce(lower_bound, value), NULL) AS lowest,
          if(choices IS NULL, coalesce(upper_bound, value), NULL) AS highest
        FROM along_front JOIN variables USING (algorithm, problem, variable)
        WHERE {context.where} AND along_front.value IS NOT NULL ORDER BY place, objective, value, choice"""
    (most,) = context.rows(
        f"SELECT max(n) AS n FROM (SELECT count(DISTINCT choice) AS n FROM ({sql}) GROUP BY place)"
    )
    height = max(70, 20 * (most["n"] or 0))
    return Drawing(_chart(), sql, {"objective": context.pair["objectives"][0], "height": height})


@template
def _chart() -> Any:
    import altair as alt

    x = alt.X("objective:Q", title=slot("objective"), scale={"zero": False, "nice": False, "padding": 6})
    scale = {"zero": False, "nice": False, "padding": 6}
    y: dict[str, Any] = {"title": None, "scale": scale, "axis": {"tickCount": 3, "domain": False}}
    base = alt.Chart().encode(x=x)
    dots = base.mark_circle(size=22, color=NEUTRAL, opacity=1)
    ticks = base.mark_tick(color=ACCENT, orient="horizontal", size=9, thickness=2)
    amounts = alt.layer(
        base.mark_rule(opacity=0).encode(y=alt.Y("lowest:Q", **y), y2="highest:Q"),
        dots.encode(y=alt.Y("value:Q", **y), tooltip=alt.Tooltip("value:Q", format=".4~g")),
        ticks.encode(y=alt.Y("ruled:Q", **y)),
    )
    # A choice's labels stand inside the plot, where long ones have room.
    lanes = alt.Y("choice:N", axis=None, scale={"type": "point", "padding": 0.8})
    labels = alt.Chart().transform_aggregate(groupby=["choice"]).mark_text(align="left", x=4, dy=-9)
    choices = alt.layer(dots.encode(y=lanes, tooltip="choice:N"), labels.encode(y=lanes, text="choice:N"))
    both = alt.layer(amounts, choices.transform_filter("isValid(datum.choice)"), height=slot("height"))
    rows = both.resolve_scale(y="independent").facet(row=facet_rows("variable"), data=DATA)
    return rows.resolve_scale(y="independent")
