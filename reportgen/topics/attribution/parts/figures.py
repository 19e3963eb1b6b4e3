"""The map of interactions, a direction's weights, and the gain against the blur."""

from typing import Any

from reportgen.present.axes import VariableAxis
from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.charts import facet_rows
from reportgen.present.style import DATA, NEUTRAL, slot, template, tips, variable_axis, variable_colour


def couplings(context: PairContext) -> Drawing:
    groups = context.rows(
        f"SELECT variables FROM parts WHERE {context.where} AND kind = 'group' ORDER BY position"
    )
    order = [name for group in groups for name in group["variables"]]
    order = order or [variable["variable"] for variable in context.notation.variables]
    sql = f"""SELECT variable, other, round(strength, 3) AS strength FROM couplings
        WHERE {context.where} ORDER BY ALL"""
    return Drawing(_map_chart(), sql, {"order": order, "height": min(480, 60 + 22 * len(order))})


@template
def _map_chart() -> Any:
    import altair as alt

    scale, axis = {"domain": slot("order")}, {"labelOverlap": True, "ticks": False}
    return (
        alt.Chart(DATA, height=slot("height"))
        .mark_rect()
        .encode(
            x=alt.X("variable:N", title=None, scale=scale, axis=axis),
            y=alt.Y("other:N", title=None, scale=scale, axis=axis),
            color=alt.Color("strength:Q", title="Strength", scale={"scheme": "blues", "domain": [-0.3, 1]}),
            tooltip=[
                *tips("variable:N"),
                alt.Tooltip("other:N", title="interacts with"),
                *tips("strength:Q"),
            ],
        )
    )


def directions(context: PairContext) -> Drawing:
    source = f"""(SELECT dense_rank() OVER (ORDER BY position) AS place, unnest(variables) AS variable,
          round(unnest(scaled_weights), 3) AS weight
          FROM parts WHERE {context.where} AND kind = 'direction')"""
    sizes = context.rows(f"SELECT variable, max(abs(weight)) AS size FROM {source} GROUP BY 1")
    bars = VariableAxis.largest(context.notation, {row["variable"]: row["size"] for row in sizes})
    sql = f"""SELECT 'Direction ' || place AS direction, place, variable, weight
        FROM {source} WHERE true {bars.condition} ORDER BY ALL"""
    return Drawing(_weights_chart(), sql, bars.slots)


@template
def _weights_chart() -> Any:
    import altair as alt

    return (
        alt.Chart(DATA, height=90)
        .mark_bar()
        .encode(
            x=variable_axis(),
            y=alt.Y("weight:Q", title="Weight"),
            color=variable_colour(),
            tooltip=tips("variable:N", "weight:Q"),
        )
        .facet(row=facet_rows("direction"))
    )


def blurs(context: PairContext) -> Drawing:
    sql = f"""SELECT blur, round(share, 4) AS share, round(low, 4) AS low, round(high, 4) AS high
        FROM blurs WHERE {context.where} ORDER BY blur"""
    return Drawing(_blurs_chart(), sql)


@template
def _blurs_chart() -> Any:
    import altair as alt

    axis = {"format": "~%", "values": [0.003, 0.01, 0.03, 0.1]}
    x = alt.X(
        "blur:Q",
        title="Blur, as a share of the range",
        scale={"type": "log", "nice": False, "padding": 20},
        axis=axis,
    )
    y: dict[str, Any] = {"title": "Share of the gain that is left", "axis": {"format": "%"}}
    base = alt.Chart().encode(x=x, tooltip=tips("blur:Q", "share:Q", "low:Q", "high:Q"))
    line = base.mark_line(point={"color": NEUTRAL}, color=NEUTRAL).encode(y=alt.Y("share:Q", **y))
    return alt.layer(line, base.mark_rule().encode(y=alt.Y("low:Q", **y), y2="high:Q"), data=DATA, height=200)
