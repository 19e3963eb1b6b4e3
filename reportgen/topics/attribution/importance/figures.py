"""The shares, each variable's effect, and the strongest two together."""

from typing import Any

from reportgen.present.axes import MOST_BARS
from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.lazy import alt
from reportgen.present.style import ACCENT, DATA, NEUTRAL, PALE, fitness_scale, slot, template, tips
from reportgen.topics.attribution.importance.snippet import snippet
from reportgen.topics.convergence.trials.figures import drawn_fitness, point_kind, trial_marks
from reportgen.warehouse.connection import Row
from reportgen.warehouse.schema import literal

GOOD = "#009e73"


def importance(context: PairContext) -> Drawing:
    sql = f"""SELECT variable, round(share, 4) AS share, round(low, 4) AS low, round(high, 4) AS high, named
        FROM importance WHERE {context.where} AND share IS NOT NULL
        ORDER BY named DESC, share DESC, variable LIMIT {MOST_BARS}"""
    return Drawing(_shares_chart(), sql, {"height": 45 + 22 * len(context.rows(sql))})


@template
def _shares_chart() -> Any:
    base = alt.Chart().encode(
        y=alt.Y("variable:N", title=None, sort=None, axis=alt.Axis(labelLimit=170)),
        tooltip=tips("variable:N", "share:Q", "low:Q", "high:Q"),
    )
    bars = base.mark_bar().encode(
        x=alt.X("share:Q", title="Share of the gain", axis=alt.Axis(format="%")),
        color=alt.Color("named:N", legend=None, scale=alt.Scale(domain=[True, False], range=[NEUTRAL, PALE])),
    )
    return alt.layer(bars, base.mark_rule().encode(x="low:Q", x2="high:Q"), data=DATA, height=slot("height"))


def _value(variable: Row, number: str) -> str:
    """The SQL for a variable's value as it is drawn."""
    if variable["kind"] != "choice":
        return number
    return f"[{', '.join(map(literal, variable['choices']))}][{number}::INTEGER + 1]"


def _axis_slots(context: PairContext, variable: Row, side: str) -> dict[str, Any]:
    is_log = variable["log_scaled"]
    return {
        f"{side}_title": context.notation.titled(variable["variable"]) + " (logarithmic scale)" * is_log,
        f"{side}_scale": "log" if is_log else "linear",
        f"{side}_zero": None if is_log else False,
        f"{side}_format": ".6~g" if is_log else None,
        f"{side}_step": None if variable["kind"] == "real" else 1,
    }


def _channel(side: str, is_choice: bool, field: str) -> dict[str, Any]:
    if is_choice:
        return {
            "shorthand": f"{field}:N",
            "title": slot(f"{side}_title"),
            "axis": alt.Axis(labelAngle=0, labelOverlap=True),
        }
    scale = alt.Scale(type=slot(f"{side}_scale"), zero=slot(f"{side}_zero"), nice=False, padding=8)
    axis = alt.Axis(format=slot(f"{side}_format"), tickMinStep=slot(f"{side}_step"))
    return {"shorthand": f"{field}:Q", "title": slot(f"{side}_title"), "scale": scale, "axis": axis}


def _jitter(side: str, is_choice: bool) -> dict[str, Any]:
    """Spreads a choice's dots over its band."""
    step = 0.618 if side == "x" else 0.755
    return {f"{side}Offset": alt.ExprRef(f"(abs(datum.trial) * {step} % 1 - 0.5) * 40")} if is_choice else {}


def effect(context: PairContext, name: str) -> Drawing:
    variable, (drawn, axis) = context.notation.variable(name), drawn_fitness(context)
    own, x = f"{context.where} AND variable = {literal(name)}", f"x[{variable['position']}]"
    is_choice = variable["kind"] == "choice"
    margin = 0 if variable["kind"] == "real" else 0.4
    good = "unnest(choices) AS value" if is_choice else f"low - {margin} AS value, high + {margin} AS until"
    # A logarithmic axis cannot show an estimate that dips below zero.
    fitted = ", ".join(
        f"if({column} < least_seen, least_seen, {column}) AS {alias}"
        if axis.scale == "log"
        else f"{column} AS {alias}"
        for column, alias in (("fitness", "drawn"), ("low", "low"), ("high", "high"))
    )
    sql = f"""SELECT {point_kind(drawn)} AS point,
          trial, {_value(variable, x)} AS value, fitness, {drawn} AS drawn
        FROM trials WHERE {context.where} AND fitness IS NOT NULL AND {x} IS NOT NULL
        UNION ALL BY NAME SELECT 'fitted' AS point, {_value(variable, "value")} AS value, {fitted}
        FROM effects, (SELECT min(fitness) AS least_seen FROM trials WHERE {context.where}) WHERE {own}
        UNION ALL BY NAME SELECT 'good' AS point, {good} FROM good_ranges WHERE {own}
        ORDER BY ALL"""
    return Drawing(_effect_chart(is_choice), sql, axis.slots | _axis_slots(context, variable, "x"))


@template
def _effect_chart(is_choice: bool) -> Any:
    base = alt.Chart().encode(x=alt.X(**_channel("x", is_choice, "value")))
    y = alt.Y("drawn:Q", **fitness_scale())
    good = base.transform_filter("datum.point == 'good'").mark_rect(color=GOOD, opacity=0.15)
    dots = trial_marks(base.transform_filter("isValid(datum.trial)"), **_jitter("x", is_choice)).encode(
        y=y, tooltip=tips("trial:Q", "value:N" if is_choice else "value:Q", "fitness:Q")
    )
    fitted = base.transform_filter("datum.point == 'fitted'")
    band = fitted.transform_filter("isValid(datum.low)").encode(
        y=alt.Y("low:Q", **fitness_scale()), y2="high:Q"
    )
    if is_choice:
        layers = [good, band.mark_rect(color=ACCENT, opacity=0.2), dots]
        layers.append(fitted.mark_rect(color=ACCENT, height=2).encode(y=y))
    else:
        layers = [good.encode(x2="until:Q"), band.mark_area(color=ACCENT, opacity=0.2), dots]
        layers.append(fitted.mark_line(color=ACCENT).encode(y=y))
    return alt.layer(*layers, data=DATA, height=200)


def two_together(context: PairContext, names: tuple[str, str]) -> Drawing:
    first, second = map(context.notation.variable, names)
    (drawn, axis), x, y = drawn_fitness(context), *(f"x[{v['position']}]" for v in (first, second))
    sql = f"""SELECT trial, {_value(first, x)} AS first, {_value(second, y)} AS second, fitness,
          {drawn} AS drawn, coalesce(rank = 1, false) AS is_best
        FROM trials WHERE {context.where} AND fitness IS NOT NULL AND {x} + {y} IS NOT NULL
        ORDER BY fitness {"ASC" if context.pair["maximise"] else "DESC"}, run, trial"""
    slots = axis.slots | _axis_slots(context, first, "x") | _axis_slots(context, second, "y")
    return Drawing(_two_chart(first["kind"] == "choice", second["kind"] == "choice"), sql, slots)


@template
def _two_chart(first_is_choice: bool, second_is_choice: bool) -> Any:
    scale = alt.Scale(
        type=slot("fitness_scale"), scheme="viridis", reverse=slot("fitness_falls"), zero=slot("fitness_zero")
    )
    legend = alt.Legend(format=slot("fitness_format"), titleLimit=300, gradientLength=240, labelOverlap=True)
    base = alt.Chart().encode(
        x=alt.X(**_channel("x", first_is_choice, "first")),
        y=alt.Y(**_channel("y", second_is_choice, "second")),
        tooltip=tips("trial:Q", "first:N", "second:N", "fitness:Q"),
    )
    jitter = _jitter("x", first_is_choice) | _jitter("y", second_is_choice)
    dots = base.mark_circle(size=55, opacity=0.9, stroke="#888", strokeWidth=0.5, **jitter).encode(
        color=alt.Color("drawn:Q", title=slot("fitness_title"), scale=scale, legend=legend)
    )
    best = base.transform_filter("datum.is_best").mark_point(size=220, color=ACCENT, opacity=1, **jitter)
    return alt.layer(dots, best, data=DATA, height=300)


def next_space(context: PairContext) -> tuple[list[Row], str]:
    """The suggestion's rows, and the same as code."""
    rows = context.rows(
        f"""SELECT n.* FROM next_space AS n JOIN variables USING (algorithm, problem, variable)
        WHERE {context.where} ORDER BY parent IS NOT NULL, position"""
    )
    return rows, snippet(rows, context.notation) if rows else ""
