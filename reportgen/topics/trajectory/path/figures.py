"""The runs on their principal components."""

from typing import Any

from reportgen.present.axes import FitnessAxis
from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.charts import facet_rows, series_colour, share_axis
from reportgen.present.style import ACCENT, DATA, NEUTRAL, fitness_scale, slot, template, tips

MOST_PATHS = 100


def _plane() -> dict[str, Any]:
    import altair as alt

    return {
        "x": alt.X("pc1:Q", title="Component 1 (standard deviations)"),
        "y": alt.Y("score:Q", title="Standard deviations"),
    }


def explained_variance(context: PairContext) -> Drawing:
    sql = f"""SELECT component, round(ratio, 4) AS ratio FROM explained_variance
        WHERE {context.where} AND component <= 12 ORDER BY component"""
    return Drawing(_explained_variance_chart(), sql)


@template
def _explained_variance_chart() -> Any:
    import altair as alt

    x = alt.X("component:O", title="Principal component", axis={"labelAngle": 0})
    y = alt.Y("ratio:Q", title="Share of variance", axis={"format": "%"})
    return (
        alt.Chart(DATA, height=160)
        .mark_bar(color=NEUTRAL)
        .encode(x=x, y=y, tooltip=tips("component:O", "ratio:Q"))
    )


def alignment(context: PairContext) -> Drawing:
    if context.pair["objectives"]:  # there is no one fitness to draw it against
        sql = f"""SELECT 'All variables' AS "over", 1 AS place, 'Component ' || component AS component,
              generation, generation AS fitness,
              round(all_variables, 4) AS aligned, round(chance, 4) AS chance
            FROM alignment WHERE {context.where} AND all_variables IS NOT NULL
            QUALIFY generation % ceil(max(generation + 1) OVER () / 120) = 0 ORDER BY ALL"""
        by_time = FitnessAxis("Generation", "linear", False).slots
        return Drawing(_alignment_chart(), sql, by_time | {"series": context.components})
    sql = f"""SELECT unnest(['All variables', 'The component''s top four']) AS "over",
          unnest([1, 2]) AS place,
          generation, {context.fitness.of("median")} AS fitness,
          'Component ' || component AS component,
          round(unnest([all_variables, top_variables]), 3) AS aligned,
          round(unnest([chance, top_chance]), 3) AS chance
        FROM alignment JOIN convergence USING (algorithm, problem, generation)
        WHERE {context.where} AND sampled AND median IS NOT NULL
        ORDER BY place, component, generation"""
    return Drawing(_alignment_chart(), sql, context.fitness.slots | {"series": context.components})


@template
def _alignment_chart() -> Any:
    import altair as alt

    base = alt.Chart().encode(
        x=alt.X("fitness:Q", **fitness_scale(reverse=slot("fitness_falls"))), order="generation:Q"
    )
    y = alt.Y("aligned:Q", title="Aligned share", scale={"zero": False}, axis=share_axis())
    lines = base.mark_line(point={"size": 10}).encode(
        y=y,
        color=series_colour("component"),
        tooltip=tips("generation:Q", "component:N", "aligned:Q", "chance:Q"),
    )
    chance = alt.Chart().mark_rule(strokeDash=[4, 4]).encode(y=alt.Y("mean(chance):Q", title="Aligned share"))
    return alt.layer(lines, chance, height=130).facet(row=facet_rows("over"), data=DATA)


def _planes(layers: Any, has_third: bool) -> Any:
    """The first component against the second, and against the third."""
    import altair as alt

    return (
        layers.facet(row=alt.Row("plane:N", title=None), data=DATA)
        .transform_fold(["pc2", "pc3"] if has_third else ["pc2"], ["plane", "score"])
        .transform_calculate(plane="datum.plane == 'pc2' ? 'Component 2' : 'Component 3'")
    )


def paths(context: PairContext) -> Drawing | None:
    if context.pair["runs"] == 1:
        return None
    sql = f"""SELECT run, generation, round(pc1, 2) AS pc1, round(pc2, 2) AS pc2, round(pc3, 2) AS pc3
        FROM paths WHERE {context.where}
        QUALIFY dense_rank() OVER (ORDER BY run) <= {MOST_PATHS}
        ORDER BY run, generation"""
    opacity = 0.25 if context.pair["runs"] > 10 else 0.9
    return Drawing(_paths_chart(len(context.components) > 2, opacity), sql, context.colour)


@template
def _paths_chart(has_third: bool, opacity: float) -> Any:
    import altair as alt

    base = alt.Chart().encode(**_plane(), tooltip=tips("run:O", "generation:Q"))
    lines = base.mark_line(color=slot("colour"), opacity=opacity, strokeWidth=1).encode(
        detail="run:N", order="generation:Q"
    )
    starts = base.transform_filter("datum.generation == 0").mark_point(color=NEUTRAL, size=16, strokeWidth=1)
    return _planes(alt.layer(lines, starts, height=170), has_third)


def cloud(context: PairContext) -> Drawing:
    scores = "generation, round(pc1, 2) AS pc1, round(pc2, 2) AS pc2, round(pc3, 2) AS pc3"
    sql = f"""SELECT 'solution' AS point, {scores}, run, fitness
        FROM cloud WHERE {context.where}
        UNION ALL BY NAME SELECT 'centroid' AS point, {scores}
        FROM paths SEMI JOIN cloud USING (algorithm, problem, run) WHERE {context.where}
        ORDER BY ALL"""
    return Drawing(_cloud_chart(len(context.components) > 2), sql)


@template
def _cloud_chart(has_third: bool) -> Any:
    import altair as alt

    base = alt.Chart().encode(**_plane(), tooltip=tips("point:N", "generation:Q", "fitness:Q"))
    time = alt.Color(
        "generation:Q",
        title="Generation",
        # The two ends of viridis vanish, one on each theme's background.
        scale={"type": "symlog", "scheme": alt.SchemeParams("viridis", extent=[0.35, 0.92])},
        legend={"format": "d", "labelOverlap": True},
    )
    dots = (
        base.transform_filter("datum.point == 'solution'")
        .mark_circle(size=18, opacity=0.7)
        .encode(color=time)
    )
    path = (
        base.transform_filter("datum.point == 'centroid'")
        .mark_line(color=ACCENT)
        .encode(order="generation:Q")
    )
    return _planes(alt.layer(dots, path, height=170), has_third)
