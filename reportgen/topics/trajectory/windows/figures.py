"""Contributions to the path, and how they compare with credit."""

from collections.abc import Sequence
from typing import Any

from reportgen.present.axes import MOST_BARS
from reportgen.present.chart_context import SPAN, Drawing, PairContext
from reportgen.present.charts import facet_rows, series_colour, side_by_side
from reportgen.present.style import DATA, slot, template, tips, variable_axis
from reportgen.topics.trajectory.windows.findings import PathFinding
from reportgen.warehouse.connection import Row


def contributions(context: PairContext) -> Drawing:
    sql = f"""SELECT {SPAN} || ' of the gain' AS span,
          threshold AS place, 'Component ' || component AS component, variable,
          round(contribution, 4) AS contribution, round(c.low, 4) AS low, round(c.high, 4) AS high
        FROM contributions AS c JOIN windows USING (algorithm, problem, threshold)
        WHERE {context.where}
          {context.bars.condition}
        ORDER BY place, component, variable"""
    chart = _contributions_chart(len(context.bars.names) > MOST_BARS, context.bars.is_level)
    return Drawing(chart, sql, context.bars.slots | {"series": context.components})


@template
def _contributions_chart(in_strips: bool, labels_each_row: bool) -> Any:
    """Many variables get a strip for each component: three bars to each would be hairlines on a phone."""
    import altair as alt

    tooltip = tips("span:N", "variable:N", "component:N", "contribution:Q", "low:Q", "high:Q")
    base = alt.Chart().encode(x=variable_axis(), tooltip=tooltip)
    if not in_strips:
        base = base.encode(xOffset=alt.XOffset("component:N", scale={"domain": slot("series")}))
    rows: Any = "independent" if labels_each_row else "shared"
    y = alt.Y("contribution:Q", title=None if in_strips else "Contribution", axis={"tickCount": 2})
    bars = base.mark_bar().encode(y=y, color=series_colour("component"))
    intervals = base.mark_rule(opacity=0.7).encode(y="low:Q", y2="high:Q")
    return (
        alt.layer(bars, intervals, height=40 if in_strips else 78)
        .facet(row=facet_rows("strip" if in_strips else "span"), data=DATA)
        .transform_calculate(strip="datum.span + ', ' + lower(datum.component)")
        # Offsets are measured within the x scale's bands, so they must be shared exactly when it is.
        .resolve_scale(x=rows, xOffset=rows, y="independent")
    )


def path_and_credit(context: PairContext) -> Drawing:
    """Nothing where gains and losses offset each other, so that a share passes 100%."""
    sql = f"""FROM (
          SELECT variable, round(contribution / nullif(sum(contribution) OVER (), 0), 4) AS contribution,
            round(share, 4) AS "Shapley_value"
          FROM contributions JOIN credit USING (algorithm, problem, threshold, variable)
          WHERE {context.where} AND component = 1 AND from_threshold = 0
          QUALIFY max(abs(share)) OVER () < 1.005)
        WHERE Shapley_value IS NOT NULL {context.bars.condition}
        ORDER BY variable"""
    chart = side_by_side("contribution", "Shapley_value", "Share of the total", "%")
    return Drawing(chart, sql, context.bars.slots | {"series": ["contribution", "Shapley value"]})


def rows(windows: Sequence[PathFinding]) -> list[Row]:
    return [
        {"from_threshold": f.from_threshold, "threshold": f.threshold, "first": f.first, "last": f.last}
        | {"variables": list(f.variables), "recovered": f.recovered and f.recovered.value}
        for f in windows
    ]


def verdicts(context: PairContext, is_constrained: bool) -> list[Row]:
    """Under constraints, moving only some variables may give a solution that cannot be used."""
    return context.rows(
        f"""SELECT from_threshold, threshold, generation, w.low, w.high, best_component, verdict, drivers,
          if(len(drivers) > 0 AND NOT {is_constrained}, recovered, NULL) AS recovered, v.runs
        FROM verdicts AS v LEFT JOIN windows AS w USING (algorithm, problem, from_threshold, threshold)
        WHERE {context.where} ORDER BY threshold - from_threshold = 1, threshold"""
    )
