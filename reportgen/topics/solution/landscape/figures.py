"""The fitness around the best solution."""

from typing import Any

from reportgen.present.axes import FitnessAxis
from reportgen.present.chart_context import Drawing, ProblemContext
from reportgen.present.style import ACCENT, DATA, NEUTRAL, fitness_scale, slot, template, tips
from reportgen.warehouse.connection import Row, where_pair


def best_view(context: ProblemContext) -> Row | None:
    """That of the algorithm with the best solution."""
    views = context.rows(
        f"""SELECT algorithm, kind, first_variable, second_variable, min(fitness) AS low,
          max(fitness) AS high
        FROM landscape JOIN rankings USING (algorithm, problem) WHERE {context.where}
        GROUP BY 1, 2, 3, 4 HAVING low IS NOT NULL
        ORDER BY min(fitness) FILTER (is_best) {"DESC" if context.pair["maximise"] else "ASC"},
          min(rankings.position) LIMIT 1"""
    )
    return views[0] if views else None


def landscape(context: ProblemContext) -> Drawing | None:
    if not (view := best_view(context)):
        return None
    names = view["algorithm"], context.pair["problem"]
    axis = FitnessAxis.choose(context.pair, view["low"], view["high"])
    notation, source = context.report.notation(*names), f"FROM landscape WHERE {where_pair(*names)}"
    if view["kind"] == "flips":
        sql = f"SELECT first_value AS flipped, fitness {source} ORDER BY position"
        return Drawing(_flips_chart(), sql, axis.slots)
    slots = axis.slots | {"colour_domain": _colour_domain(context, axis, source)}
    columns = ["algorithm, x, is_best", f"if(fitness IS NULL, NULL, {axis.of('fitness')}) AS fitness"]
    for side, other in (("first", "second"), ("second", "first")):
        name, value = view[f"{side}_variable"], f"{side}_value"
        is_log = notation.variable(name)["log_scaled"]
        slots |= {f"{side}_title": notation.titled(name), f"{side}_scale": "log" if is_log else "linear"}
        slots[f"{side}_zero"] = None if is_log else False
        columns += [f"{side}_variable, {value}"] + [
            f"{value} / 2 + {step}({value}, 1, {value}) "
            f"OVER (PARTITION BY {other}_value ORDER BY {value}) / 2 AS {side}_{end}"
            for step, end in (("lag", "from"), ("lead", "to"))
            if view["kind"] == "slice"
        ]
    listed = ",\n  ".join(columns)
    sql = f"SELECT {listed}\n{source} AND first_value + second_value IS NOT NULL ORDER BY position"
    return Drawing(_landscape_chart(view["kind"] == "slice"), sql, slots)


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
    import altair as alt

    scale = {
        "type": slot("fitness_scale"),
        "scheme": "viridis",
        "reverse": slot("fitness_falls"),
        "domain": slot("colour_domain"),
        "clamp": True,
    }
    legend = {
        "format": slot("fitness_format"),
        "titleLimit": 300,
        "gradientLength": 240,
        "labelOverlap": True,
    }

    def axis(side: str, field: str) -> dict[str, Any]:
        scale = {"type": slot(f"{side}_scale"), "zero": slot(f"{side}_zero"), "nice": False}
        return {"shorthand": f"{side}_{field}:Q", "title": slot(f"{side}_title"), "scale": scale}

    def at(field: str) -> Any:
        titles = {"first_value": "first_title", "second_value": "second_title", "fitness": "fitness_title"}
        tooltip = [alt.Tooltip(f"{name}:Q", title=slot(key), format=".6~g") for name, key in titles.items()]
        return alt.Chart().encode(
            alt.X(**axis("first", field)), alt.Y(**axis("second", field)), tooltip=tooltip
        )

    cells = at("from").mark_rect().encode(x2="first_to:Q", y2="second_to:Q")
    marks = cells if is_grid else at("value").mark_circle(size=30, opacity=0.9)
    colour = alt.Color("fitness:Q", title=slot("fitness_title"), scale=scale, legend=legend)
    return alt.layer(
        marks.encode(color=alt.value("#8884")),
        marks.transform_filter("isValid(datum.fitness)").encode(color=colour),
        at("value").transform_filter("datum.is_best").mark_point(color=ACCENT, size=140, opacity=1),
        data=DATA,
        height=320,
    )


@template
def _flips_chart() -> Any:
    import altair as alt

    return (
        alt.Chart(DATA, height=200)
        .mark_line(color=NEUTRAL, point={"color": NEUTRAL})
        .encode(
            x=alt.X("flipped:Q", title="Bits flipped, from the first on", scale={"nice": False}),
            y=alt.Y("fitness:Q", **fitness_scale()),
            tooltip=tips("flipped:Q", "fitness:Q"),
        )
    )
