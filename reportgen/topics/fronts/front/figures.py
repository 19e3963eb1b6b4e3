"""The front, as it ended and over time."""

import json
from typing import Any

from reportgen.present.axes import sql_list
from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.charts import objective_axes, objective_slots
from reportgen.present.lazy import alt
from reportgen.present.parallel import parallel_chart
from reportgen.present.style import DATA, generation_axis, slot, template, tips
from reportgen.topics.trajectory.windows.figures import contributions as contributions
from reportgen.warehouse.connection import Row

MOST_VARIABLES = 10
MOST_AXES = 14
MOST_LINES = 120
# Each has a contrast of 3 or more on both the light and the dark page.
COLOURS = ["#2f74d0", "#1a9aa8", "#8c8c8c", "#b8860b", "#e0452f", "#c4609a", "#8a6fdf"]
_LABEL = "choices[try_cast(x[position] + 1 AS INTEGER)]"


def shown_variables(context: PairContext, most: int = MOST_VARIABLES) -> list[str]:
    """Those that trade come first, and the fixed ones last."""
    rows = context.rows(
        f"""FROM variables LEFT JOIN front_roles USING (algorithm, problem, variable) WHERE {context.where}
        QUALIFY constant IS NOT true OR bool_and(constant) OVER ()
        ORDER BY list_position(['trades', 'unclear', 'free', 'fixed'], coalesce(role, 'unclear')), position"""
    )
    return [row["variable"] for row in rows[:most]]


def _dots() -> Any:
    """Users' names reach the tooltip as data, since its titles would become part of an expression."""
    both = " + ', ' + ".join(f"goals[{j}] + ' ' + format(datum.objectives[{j}], '.6~g')" for j in (0, 1))
    fields = {"first": "datum.objectives[0]", "second": "datum.objectives[1]", "solution": both}
    return alt.Chart().transform_calculate(**fields).encode(**objective_axes(), tooltip=tips("solution:N"))


def _with_params(chart: Any, *params: dict[str, Any]) -> Any:
    """Added afterwards, since Altair would refuse the slots."""
    return chart.to_dict(validate=False) | {"params": [{"name": "goals", "value": slot("goals")}, *params]}


def front(context: PairContext) -> Drawing:
    """Dots are coloured by a choice's label, or by the fifth of a variable's values in which they lie."""
    names = shown_variables(context)
    sql = f"""WITH designs AS (
          SELECT max(role) AS role, run, objectives, x FROM (FROM joint_front WHERE {context.where}
            UNION ALL BY NAME FROM front_designs WHERE {context.where}) GROUP BY ALL
        ), cells AS (
          SELECT designs.*, variable, x[position] AS number, {_LABEL} AS label,
            dense_rank() OVER (PARTITION BY variable ORDER BY number) AS step,
            (step - 1) * 5 // greatest(1, count(DISTINCT number) OVER (PARTITION BY variable)) AS fifth
          FROM designs, (SELECT variable, position, choices FROM variables
            WHERE {context.where} AND variable IN ({sql_list(names)})))
        SELECT role, run, objectives, x, variable, step, coalesce(label,
          format(if(low = high, '{{:.5g}}', '{{:.5g}} to {{:.5g}}'), low, high), 'blank') AS colour
        FROM cells JOIN (SELECT variable, fifth, min(number) AS low, max(number) AS high
          FROM cells GROUP BY ALL) USING (variable, fifth)
        ORDER BY role NULLS FIRST, objectives, x, variable"""
    slots = {"names": names, "chosen": names[0], "goals": context.pair["objectives"]}
    return Drawing(_front_chart(), sql, objective_slots(context.pair) | slots)


@template
def _front_chart() -> Any:
    base = _dots().transform_filter("datum.variable == chosen")
    legend = alt.Legend(columns=1, symbolLimit=0, labelLimit=0)
    key: dict[str, Any] = {"title": None, "legend": legend, "sort": alt.EncodingSortField("step", op="min")}
    colour, shape = alt.Color("colour:N", scale=alt.Scale(range=COLOURS), **key), alt.Shape("colour:N", **key)
    dots = base.mark_point(size=60, opacity=1, filled=True).encode(color=colour, shape=shape)
    marked = base.transform_filter("isValid(datum.role)")
    rings = marked.mark_point(size=200, color=COLOURS[2], strokeWidth=2, opacity=1)
    labels = marked.transform_filter("datum.role == 'knee'").mark_text(dx=22, dy=-10).encode(text="role:N")
    chart = alt.layer(rings, dots, labels, data=DATA, height=320)
    menu = {"input": "select", "options": slot("names"), "name": "Colour by "}
    return _with_params(chart, {"name": "chosen", "value": slot("chosen"), "bind": menu})


def parallel(context: PairContext) -> Drawing:
    goals = context.pair["objectives"]
    names = shown_variables(context, max(2, MOST_AXES - len(goals)))
    axes = [f"{goal} (objective)" if goal in names else goal for goal in goals]
    sql = f"""WITH lines AS (
          SELECT row_number() OVER (ORDER BY is_best, objectives, x) AS line, * FROM (
            (SELECT run, x, objectives, false AS is_best FROM joint_front WHERE {context.where}
              QUALIFY position % ceil(count(*) OVER () / {MOST_LINES}) = 0)
            UNION ALL SELECT run, x, objectives, true FROM front_designs
              WHERE {context.where} AND role != 'end')
        ), cells AS (
          SELECT *, unnest([{sql_list(axes)}]) AS axis, unnest(objectives) AS number, NULL AS word FROM lines
          UNION ALL SELECT lines.*, variable, x[position], {_LABEL}
          FROM lines, (FROM variables WHERE {context.where} AND variable IN ({sql_list(names)})))
        SELECT line, is_best, run, objectives, x, axis, coalesce(word, format('{{:.3g}}', number)) AS value,
          round(coalesce((number - min(number) OVER own)
            / nullif(max(number) OVER own - min(number) OVER own, 0), 0.5), 3) AS place,
          line = min(line) OVER (PARTITION BY axis, number)
            AND (word IS NOT NULL OR number IN (min(number) OVER own, max(number) OVER own)) AS is_tick
        FROM cells WINDOW own AS (PARTITION BY axis) ORDER BY line, axis"""
    return Drawing(parallel_chart(), sql, {"axes": [*axes, *names]})


def past_fronts(context: PairContext) -> Drawing:
    sql = f"SELECT generation, objectives FROM past_fronts WHERE {context.where} ORDER BY ALL"
    stage = "Group of trials" if context.pair["by_trial"] else "Generation"
    slots = {"goals": context.pair["objectives"], "stage": stage}
    return Drawing(_past_chart(), sql, objective_slots(context.pair) | slots)


@template
def _past_chart() -> Any:
    colour = alt.Color("generation:O", title=slot("stage"), scale=alt.Scale(range=COLOURS))
    dots = _dots().mark_circle(size=28, opacity=1).encode(color=colour)
    return _with_params(dots.properties(data=DATA, height=300))


def hypervolume(context: PairContext) -> Drawing:
    sql = f"""SELECT generation, round(median(share), 5) AS median,
          round(quantile_cont(share, 0.25), 5) AS lower_quartile,
          round(quantile_cont(share, 0.75), 5) AS upper_quartile
        FROM front_progress WHERE {context.where} GROUP BY generation ORDER BY generation"""
    return Drawing(_volume_chart(), sql, context.colour)


@template
def _volume_chart() -> Any:
    base = alt.Chart().encode(x=generation_axis(), tooltip=tips("generation:Q", "median:Q"))
    y: dict[str, Any] = {"title": "Share of the final hypervolume", "axis": alt.Axis(format="%")}
    band = base.mark_area(opacity=0.25, color=slot("colour"))
    line = base.mark_line(color=slot("colour")).encode(y=alt.Y("median:Q", **y))
    return alt.layer(
        band.encode(y=alt.Y("lower_quartile:Q", **y), y2="upper_quartile:Q"), line, data=DATA, height=240
    )


def designs(context: PairContext) -> list[Row]:
    return context.rows(
        f"""SELECT coalesce('Best ' || objective, 'Knee') AS design, run, objectives, x
        FROM front_designs WHERE {context.where} ORDER BY position"""
    )


def setting(context: PairContext, name: str, x: list[float | None]) -> str:
    own = context.notation.variable(name)
    width = (
        None if None in (own["lower_bound"], own["upper_bound"]) else own["upper_bound"] - own["lower_bound"]
    )
    return context.notation.value(name, x[own["position"] - 1], width)


def copies(context: PairContext) -> list[str]:
    """Each design with every digit, unless fewer were evaluated and found as good."""
    rows = context.rows(f"FROM front_designs WHERE {context.where} ORDER BY position")
    return [json.dumps(context.notation.solution(r["printed_x"] or r["x"]), ensure_ascii=False) for r in rows]
