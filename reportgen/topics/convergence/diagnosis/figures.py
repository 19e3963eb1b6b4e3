"""The population's spread, beside the fitness."""

from typing import Any

from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.lazy import alt
from reportgen.present.style import DATA, NEUTRAL, fitness_scale, generation_axis, slot, template, tips
from reportgen.topics.convergence.diagnosis.compute import LOST_SPREAD

LEAST_SPREAD = 1e-6


def spread(context: PairContext) -> Drawing:
    spreads = ", ".join(
        f"greatest(s.{column}, {LEAST_SPREAD}) AS {name}"
        for column, name in (("median", "spread"), ("lower_quartile", "low"), ("upper_quartile", "high"))
    )
    sql = f"""SELECT generation, if(c.median IS NULL, NULL, {context.fitness.of("c.median")}) AS fitness,
          {spreads}
        FROM spread AS s JOIN convergence AS c USING (algorithm, problem, generation)
        WHERE {context.where} ORDER BY generation"""
    return Drawing(_chart(), sql, context.fitness.slots | context.colour)


@template
def _chart() -> Any:
    base = alt.Chart().encode(x=generation_axis(), tooltip=tips("generation:Q", "fitness:Q", "spread:Q"))
    fitness = base.mark_line(color=slot("colour")).encode(y=alt.Y("fitness:Q", **fitness_scale()))
    axis = alt.Axis(format="~%", orient="right", grid=False, values=[10.0**-power for power in range(-1, 7)])
    scale: dict[str, Any] = {
        "title": "Spread (logarithmic scale)",
        "scale": alt.Scale(type="log", nice=False, padding=8),
        "axis": axis,
    }
    spread = alt.layer(
        base.mark_area(opacity=0.15, color=NEUTRAL).encode(y=alt.Y("low:Q", **scale), y2="high:Q"),
        base.mark_line(color=NEUTRAL, strokeDash=[6, 3]).encode(y=alt.Y("spread:Q", **scale)),
        alt.Chart()
        .transform_sample(1)
        .mark_rule(color=NEUTRAL, strokeDash=[1, 3])
        .encode(y=alt.YDatum(LOST_SPREAD)),
    )
    return alt.layer(fitness, spread, data=DATA, height=260).resolve_scale(y="independent")
