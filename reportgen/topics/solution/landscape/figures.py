"""The fitness around the best solution."""

from typing import Any

from reportgen.present.axes import FitnessAxis
from reportgen.present.chart_context import Drawing, ProblemContext
from reportgen.present.lazy import alt
from reportgen.present.style import (
    DATA,
    NEUTRAL,
    fitness_scale,
    slot,
    template,
    tips,
)
from reportgen.warehouse.connection import Row, where_pair


def best_view(context: ProblemContext) -> Row | None:
    views = context.rows(
        f"""SELECT algorithm, kind, first_variable, second_variable, min(fitness) AS low,
          max(fitness) AS high
        FROM landscape JOIN rankings USING (algorithm, problem) WHERE {context.where}
        GROUP BY 1, 2, 3, 4 HAVING low IS NOT NULL
        ORDER BY kind = 'recorded', min(rankings.position) LIMIT 1"""
    )
    return views[0] if views else None


def landscape(context: ProblemContext) -> Drawing | None:
    if not (view := best_view(context)):
        return None
    names = view["algorithm"], context.notation.pair["problem"]
    axis, notation = (
        FitnessAxis.choose(context.notation.pair, view["low"], view["high"]),
        context.report.notation(*names),
    )
    source = f"FROM landscape WHERE {where_pair(*names)}"
    if view["kind"] == "flips":
        return Drawing(
            _flips_chart(),
            f"SELECT first_value AS flipped, fitness {source} ORDER BY position",
            axis.slots,
        )
    slots = axis.slots | {"colour_domain": _colour_domain(context, axis, source)}
    for side, name in (("x", view["first_variable"]), ("y", view["second_variable"])):
        slots |= {
            f"{side}_title": notation.titled(name),
            f"{side}_zero": None if notation.variable(name)["log_scaled"] else False,
            f"{side}_scale": "log" if notation.variable(name)["log_scaled"] else "linear",
        }
    points = f"SELECT first_value AS x, second_value AS y, {axis.of('fitness')} AS fitness"
    if view["kind"] == "recorded":
        sql = f"{points}\n{source} AND x + y IS NOT NULL ORDER BY position"
        return Drawing(_landscape_chart(False), sql, slots)
    edges = ",\n  ".join(
        (
            f"{side} / 2 + {step}({side}, 1, {side}) OVER (PARTITION BY {other} ORDER BY {side}) / 2 "
            f"AS {side}_{end}"
        )
        for side, other in ("xy", "yx")
        for step, end in (("lag", "from"), ("lead", "to"))
    )
    sql = f"{points},\n  {edges}\n{source}\nQUALIFY landscape.fitness IS NOT NULL ORDER BY position"
    return Drawing(_landscape_chart(True), sql, slots)


def _colour_domain(context: ProblemContext, axis: FitnessAxis, source: str) -> list[float] | None:
    """A point at the optimum is many decades below the rest, and would take up nearly all the colours."""
    if axis.optimum is None:
        return None
    gap = axis.of("fitness")
    (ends,) = context.rows(
        f"""SELECT quantile_disc({gap}, 0.01) AS low, max({gap}) AS high {source}
        AND {gap} > {axis.floor!r}"""
    )
    return [ends["low"], ends["high"]] if ends["low"] != ends["high"] else None


@template
def _landscape_chart(is_grid: bool) -> Any:
    scale = alt.Scale(
        type=slot("fitness_scale"),
        scheme="viridis",
        reverse=slot("fitness_falls"),
        domain=slot("colour_domain"),
        clamp=True,
    )
    legend = alt.Legend(format=slot("fitness_format"), titleLimit=300, gradientLength=240, labelOverlap=True)

    def axis(side: str) -> dict[str, Any]:
        scale = alt.Scale(type=slot(f"{side}_scale"), zero=slot(f"{side}_zero"), nice=False)
        return {
            "shorthand": f"{side}_from:Q" if is_grid else f"{side}:Q",
            "title": slot(f"{side}_title"),
            "scale": scale,
        }

    chart = alt.Chart(DATA, height=320).encode(
        x=alt.X(**axis("x")),
        y=alt.Y(**axis("y")),
        color=alt.Color("fitness:Q", title=slot("fitness_title"), scale=scale, legend=legend),
        tooltip=tips("x:Q", "y:Q", "fitness:Q"),
    )
    return (
        chart.mark_rect().encode(x2="x_to:Q", y2="y_to:Q")
        if is_grid
        else chart.mark_circle(size=30, opacity=0.9)
    )


@template
def _flips_chart() -> Any:
    return (
        alt.Chart(DATA, height=200)
        .mark_line(color=NEUTRAL, point=alt.OverlayMarkDef(color=NEUTRAL))
        .encode(
            x=alt.X("flipped:Q", title="Bits flipped, from the first on", scale=alt.Scale(nice=False)),
            y=alt.Y("fitness:Q", **fitness_scale()),
            tooltip=tips("flipped:Q", "fitness:Q"),
        )
    )
