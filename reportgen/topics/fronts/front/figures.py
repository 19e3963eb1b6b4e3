"""The front, as it ended and over time."""

import json
from typing import Any

from reportgen.present.axes import sql_list
from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.charts import objective_axes, objective_slots
from reportgen.present.design_chart import COLOURS, design_chart, objective_titles, variable_bands
from reportgen.present.parallel import parallel_chart
from reportgen.present.style import DATA, generation_axis, slot, template, tips
from reportgen.topics.trajectory.windows.figures import contributions as contributions

MOST_VARIABLES = 10
MOST_AXES = 14
MOST_LINES = 120
_LABEL = "choices[try_cast(x[position] + 1 AS INTEGER)]"


def shown_variables(context: PairContext, most: int = MOST_VARIABLES) -> list[str]:
    """Those that trade come first, and the fixed ones last."""
    rows = context.rows(
        f"""FROM variables LEFT JOIN front_roles USING (algorithm, problem, variable) WHERE {context.where}
        QUALIFY constant IS NOT true OR bool_and(constant) OVER ()
        ORDER BY list_position(['trades', 'unclear', 'free', 'fixed'], coalesce(role, 'unclear')), position"""
    )
    return [row["variable"] for row in rows[:most]]


def front(context: PairContext) -> Drawing:
    bands = variable_bands(context, shown_variables(context), f"joint_front WHERE {context.where}")
    sql = f"""SELECT max(role) AS role, run, objectives, x,
          list_select(x, {[band.position for band in bands]}) AS shown
        FROM (FROM joint_front WHERE {context.where}
          UNION ALL BY NAME FROM front_designs WHERE {context.where})
        GROUP BY run, objectives, x ORDER BY role NULLS FIRST, objectives, x, run"""
    return design_chart(sql, "objectives", objective_titles(context.notation), bands)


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
    """Users' names reach the tooltip as data, since its titles would become part of an expression."""
    import altair as alt

    both = " + ', ' + ".join(f"goals[{j}] + ' ' + format(datum.objectives[{j}], '.6~g')" for j in (0, 1))
    colour = alt.Color("generation:O", title=slot("stage"), scale={"range": COLOURS})
    dots = (
        alt.Chart(DATA, height=300)
        .transform_calculate(first="datum.objectives[0]", second="datum.objectives[1]", solution=both)
        .mark_circle(size=28, opacity=1)
        .encode(**objective_axes(), color=colour, tooltip=tips("solution:N"))
    )
    # Added afterwards, since Altair would refuse the slot.
    return dots.to_dict(validate=False) | {"params": [{"name": "goals", "value": slot("goals")}]}


def hypervolume(context: PairContext) -> Drawing:
    sql = f"""SELECT generation, round(median(share), 5) AS median,
          round(quantile_cont(share, 0.25), 5) AS lower_quartile,
          round(quantile_cont(share, 0.75), 5) AS upper_quartile
        FROM front_progress WHERE {context.where} GROUP BY generation ORDER BY generation"""
    return Drawing(_volume_chart(), sql, context.colour)


@template
def _volume_chart() -> Any:
    import altair as alt

    base = alt.Chart().encode(x=generation_axis(), tooltip=tips("generation:Q", "median:Q"))
    y: dict[str, Any] = {"title": "Share of the final hypervolume", "axis": {"format": "%"}}
    band = base.mark_area(opacity=0.25, color=slot("colour"))
    line = base.mark_line(color=slot("colour")).encode(y=alt.Y("median:Q", **y))
    return alt.layer(
        band.encode(y=alt.Y("lower_quartile:Q", **y), y2="upper_quartile:Q"), line, data=DATA, height=240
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
