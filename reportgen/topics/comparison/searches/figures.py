"""The algorithms' shares of the gain, and their paths."""

from typing import Any

from reportgen.present.axes import VariableAxis
from reportgen.present.chart_context import Drawing, ProblemContext
from reportgen.present.style import DATA, algorithm_colour, slot, template, tips, variable_axis

MOST_SHARE_BARS = 12


def shared_paths(context: ProblemContext) -> Drawing:
    sql = f"""SELECT algorithm, run, generation, round(pc1, 3) AS pc1, round(pc2, 3) AS pc2,
          generation = max(generation) OVER (PARTITION BY algorithm, run) AS is_end
        FROM shared_paths JOIN answers USING (algorithm, problem)
          WHERE {context.where} AND has_path ORDER BY algorithm, run, generation"""
    return Drawing(_shared_paths_chart(), sql, context.slots)


@template
def _shared_paths_chart() -> Any:
    import altair as alt

    base = alt.Chart().encode(
        x=alt.X("pc1:Q", title="Shared component 1 (standard deviations)"),
        y=alt.Y("pc2:Q", title="Shared component 2"),
        color=algorithm_colour(),
        tooltip=tips("algorithm:N", "run:O", "generation:Q"),
    )
    lines = base.mark_line(opacity=0.65, strokeWidth=1.3).encode(detail="run:N", order="generation:Q")
    ends = base.transform_filter("datum.is_end").mark_circle(size=60, opacity=0.9)
    return alt.layer(lines, ends, data=DATA, height=320)


def shares(context: ProblemContext) -> Drawing:
    source = f"""FROM credit JOIN answers USING (algorithm, problem)
        WHERE {context.where} AND threshold - from_threshold = 1 AND verdict IN ('few', 'spread')"""
    sizes = {
        row["variable"]: row["size"]
        for row in context.rows(f"SELECT variable, max(share) AS size {source} GROUP BY 1")
    }
    bars = VariableAxis.largest(context.notation, sizes, MOST_SHARE_BARS)
    sql = f"""SELECT algorithm, variable, round(share, 4) AS share, round(low, 4) AS low,
          round(high, 4) AS high
        {source}
          {bars.condition}
        ORDER BY algorithm, variable"""
    return Drawing(_shares_chart(), sql, bars.slots | context.slots)


@template
def _shares_chart() -> Any:
    import altair as alt

    base = alt.Chart().encode(
        x=variable_axis(), xOffset=alt.XOffset("algorithm:N", scale={"domain": slot("algorithms")})
    )
    base = base.encode(tooltip=tips("algorithm:N", "variable:N", "share:Q", "low:Q", "high:Q"))
    bars = base.mark_bar().encode(
        y=alt.Y("share:Q", title="Shapley share", axis={"format": "%"}), color=algorithm_colour()
    )
    return alt.layer(bars, base.mark_rule(opacity=0.7).encode(y="low:Q", y2="high:Q"), data=DATA, height=220)
