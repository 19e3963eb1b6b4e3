"""The population's spread, beside the fitness."""

from typing import Any

from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.style import DATA, NEUTRAL, fitness_scale, generation_axis, slot, template, tips
from reportgen.topics.convergence.diagnosis.compute import LOST_SPREAD
from reportgen.warehouse.connection import Row
from reportgen.warehouse.schema import literal

LEAST_SPREAD = 1e-6


def extremes(context: PairContext, state: str) -> Row:
    """Figures that hold for every run in the state."""
    return context.rows(
        f"""SELECT max(level_from) AS level_by, min(shortfall) AS shortfall, min(late_gain) AS gain,
          max(late_generations) AS stretch
        FROM diagnoses WHERE {context.where} AND state = {literal(state)} AND tolerance IS NOT NULL"""
    )[0]


def spread(context: PairContext) -> Drawing:
    spreads = ", ".join(
        f"greatest(s.{column}, {LEAST_SPREAD}) AS {name}"
        for column, name in (("median", "diversity"), ("lower_quartile", "low"), ("upper_quartile", "high"))
    )
    sql = f"""SELECT generation, if(c.median IS NULL, NULL, {context.fitness.of("c.median")}) AS fitness,
          {spreads}
        FROM spread AS s JOIN convergence AS c USING (algorithm, problem, generation)
        WHERE {context.where} ORDER BY generation"""
    return Drawing(_chart(), sql, context.fitness.slots | context.colour)


@template
def _chart() -> Any:
    import altair as alt

    base = alt.Chart().encode(x=generation_axis(), tooltip=tips("generation:Q", "fitness:Q", "diversity:Q"))
    fitness = base.mark_line(color=slot("colour")).encode(y=alt.Y("fitness:Q", **fitness_scale()))
    axis = {
        "format": "~%",
        "orient": "right",
        "grid": False,
        "values": [10.0**-power for power in range(-1, 7)],
    }
    scale: dict[str, Any] = {
        "title": "Diversity (logarithmic scale)",
        "scale": {"type": "log", "nice": False, "padding": 8},
        "axis": axis,
    }
    spread = alt.layer(
        base.mark_area(opacity=0.15, color=NEUTRAL).encode(y=alt.Y("low:Q", **scale), y2="high:Q"),
        base.mark_line(color=NEUTRAL, strokeDash=[6, 3]).encode(y=alt.Y("diversity:Q", **scale)),
        alt.Chart()
        .transform_sample(1)
        .mark_rule(color=NEUTRAL, strokeDash=[1, 3])
        .encode(y=alt.YDatum(LOST_SPREAD)),
    )
    return alt.layer(fitness, spread, data=DATA, height=260).resolve_scale(y="independent")
