"""The shares, each variable's effect, and the strongest two together."""

from collections.abc import Sequence
from typing import Any

from reportgen.present.axes import MOST_BARS
from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.style import ACCENT, DATA, NEUTRAL, PALE, fitness_scale, slot, template, tips
from reportgen.topics.convergence.trials.figures import drawn_fitness, point_kind, trial_marks
from reportgen.warehouse.connection import Row
from reportgen.warehouse.schema import literal

GOOD = "#009e73"
LINE = 28  # characters of a label
MOST_ACROSS = 6  # choices


def importance(context: PairContext) -> Drawing:
    """As in the text, an interval ends at the whole, unless the share itself is larger."""
    sql = f"""SELECT variable, round(share, 4) AS share, round(low, 4) AS low,
          round(if(round(share, 2) <= 1 AND high > 1, 1, high), 4) AS high, named
        FROM importance WHERE {context.where} AND share IS NOT NULL
        ORDER BY named DESC, share DESC, variable LIMIT {MOST_BARS}"""
    return Drawing(_shares_chart(), sql, {"height": _height([row["variable"] for row in context.rows(sql)])})


def _wrapped(**more: Any) -> Any:
    """An axis that shows every label whole, on as many lines as it takes."""
    lines = rf"split(replace(datum.label, regexp('(.{{{LINE}}})(?=.)', 'g'), '$1\n'), '\n')"
    return {"labelExpr": lines, "labelLimit": 0, "labelOverlap": False, "maxExtent": 400} | more


def _height(labels: Sequence[str]) -> int:
    return 45 + len(labels) * (10 + 13 * max((-(-len(label) // LINE) for label in labels), default=1))


@template
def _shares_chart() -> Any:
    import altair as alt

    base = alt.Chart().encode(
        y=alt.Y("variable:N", title=None, sort=None, axis=_wrapped()),
        tooltip=tips("variable:N", "share:Q", "low:Q", "high:Q"),
    )
    bars = base.mark_bar().encode(
        x=alt.X("share:Q", title="Shapley value, as a share of the gain", axis={"format": "%"}),
        color=alt.Color("named:N", legend=None, scale={"domain": [True, False], "range": [NEUTRAL, PALE]}),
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


def _channel(side: str, is_choice: bool, field: str, **more: Any) -> dict[str, Any]:
    import altair as alt

    if is_choice:
        more["scale"] = {"type": "band", "padding": 0} | more.get("scale", {})
        # A label's lines run down from its anchor, so that is at the top of its row.
        top = {
            "labelBaseline": "top",
            "labelOffset": alt.ExprRef("6 - bandwidth('y') / 2"),
            "bandPosition": 0,
        }
        axis = _wrapped(grid=True, **top) if side == "y" else _wrapped(labelAngle=-90)
        return {"shorthand": f"{field}:N", "title": slot(f"{side}_title"), "axis": axis, **more}
    scale = {"type": slot(f"{side}_scale"), "zero": slot(f"{side}_zero"), "nice": False, "padding": 8}
    axis = {"format": slot(f"{side}_format"), "tickMinStep": slot(f"{side}_step")}
    return {"shorthand": f"{field}:Q", "title": slot(f"{side}_title"), "scale": scale, "axis": axis}


def _jitter(side: str, is_choice: bool) -> dict[str, Any]:
    """Spreads a choice's dots over its band."""
    import altair as alt

    share = f"abs(datum.trial) * {0.618 if side == 'x' else 0.755} % 1 - 0.5"
    return (
        {f"{side}Offset": alt.ExprRef(f"({share}) * min(40, 0.7 * bandwidth('{side}'))")} if is_choice else {}
    )


def effect(context: PairContext, name: str) -> Drawing | None:
    """A choice's values are rows, with the best at the top."""
    if not context.rows(f"FROM trials WHERE {context.where} LIMIT 1"):
        return None
    variable, (drawn, axis) = context.notation.variable(name), drawn_fitness(context)
    own, x = f"{context.where} AND variable = {literal(name)}", f"x[{variable['position']}]"
    is_choice, value = variable["kind"] == "choice", _value(variable, "value")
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
          run, trial, {_value(variable, x)} AS value, fitness, {drawn} AS drawn, x
        FROM trials WHERE {context.where} AND fitness IS NOT NULL AND {x} IS NOT NULL
        UNION ALL BY NAME SELECT 'fitted' AS point, {value} AS value, {fitted}
        FROM effects, (SELECT min(fitness) AS least_seen FROM trials WHERE {context.where}) WHERE {own}
        UNION ALL BY NAME SELECT 'good' AS point, {good} FROM good_ranges WHERE {own}
        ORDER BY ALL"""
    slots = axis.slots | _axis_slots(context, variable, "y" if is_choice else "x") | {"height": 200}
    if is_choice:
        best_first = f"fitness {'DESC' if context.pair['maximise'] else 'ASC'}, value"
        ranked = context.rows(f"SELECT {value} AS label FROM effects WHERE {own} ORDER BY {best_first}")
        labels = [row["label"] for row in ranked]
        slots |= {"ranking": labels, "height": _height(labels), "y_title": ""}
    return Drawing(_effect_chart(is_choice), sql, slots)


@template
def _effect_chart(is_choice: bool) -> Any:
    import altair as alt

    side, across = ("y", "x") if is_choice else ("x", "y")
    along, other = (alt.Y, alt.X) if is_choice else (alt.X, alt.Y)
    base = alt.Chart().encode(along(**_channel(side, is_choice, "value", scale={"domain": slot("ranking")})))
    level, low = (other(f"{field}:Q", **fitness_scale()) for field in ("drawn", "low"))
    good = base.transform_filter("datum.point == 'good'").mark_rect(color=GOOD, opacity=0.15)
    dots = trial_marks(base.transform_filter("isValid(datum.trial)"), **_jitter(side, is_choice))
    dots = dots.encode(level, tooltip=tips("trial:Q", "fitness:Q"))
    fitted = base.transform_filter("datum.point == 'fitted'").encode(level)
    band = fitted.transform_filter("isValid(datum.low)").encode(low, **{f"{across}2": "high:Q"})
    if is_choice:
        layers = [good, dots, band.mark_rule(color=ACCENT, strokeWidth=3)]
        layers.append(fitted.mark_circle(color=ACCENT, size=110, opacity=1))
    else:
        layers = [good.encode(x2="until:Q"), band.mark_area(color=ACCENT, opacity=0.2), dots]
        layers.append(fitted.mark_line(color=ACCENT))
    return alt.layer(*layers, data=DATA, height=slot("height"))


def two_together(context: PairContext, names: tuple[str, str]) -> Drawing | None:
    """The choice with more values gives the rows."""
    first, second = sorted(map(context.notation.variable, names), key=lambda v: len(v["choices"] or ()))
    if len(first["choices"] or ()) > MOST_ACROSS:
        return None
    (drawn, axis), x, y = drawn_fitness(context), *(f"x[{v['position']}]" for v in (first, second))
    sql = f"""SELECT run, trial, {_value(first, x)} AS across, {_value(second, y)} AS up, fitness,
          {drawn} AS drawn, coalesce(rank = 1, false) AS is_best, x
        FROM trials WHERE {context.where} AND fitness IS NOT NULL AND {x} + {y} IS NOT NULL
        ORDER BY fitness {"ASC" if context.pair["maximise"] else "DESC"}, run, trial"""
    slots = axis.slots | _axis_slots(context, first, "x") | _axis_slots(context, second, "y")
    slots["height"] = max(300, _height(second["choices"] or ()) + 200 * bool(first["choices"]))
    return Drawing(_two_chart(first["kind"] == "choice", second["kind"] == "choice"), sql, slots)


@template
def _two_chart(first_is_choice: bool, second_is_choice: bool) -> Any:
    import altair as alt

    scale = {
        "type": slot("fitness_scale"),
        "scheme": "viridis",
        "reverse": slot("fitness_falls"),
        "zero": slot("fitness_zero"),
    }
    legend = {
        "format": slot("fitness_format"),
        "titleLimit": 300,
        "gradientLength": 240,
        "labelOverlap": True,
    }
    base = alt.Chart().encode(
        x=alt.X(**_channel("x", first_is_choice, "across")),
        y=alt.Y(**_channel("y", second_is_choice, "up")),
        tooltip=tips("trial:Q", "fitness:Q"),
    )
    jitter = _jitter("x", first_is_choice) | _jitter("y", second_is_choice)
    dots = base.mark_circle(size=55, opacity=0.9, stroke="#888", strokeWidth=0.5, **jitter).encode(
        color=alt.Color("drawn:Q", title=slot("fitness_title"), scale=scale, legend=legend)
    )
    best = base.transform_filter("datum.is_best").mark_point(size=220, color=ACCENT, opacity=1, **jitter)
    return alt.layer(dots, best, data=DATA, height=slot("height"))
