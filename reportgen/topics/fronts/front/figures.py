"""The front, as it ended and over time."""

from typing import Any

from reportgen.present.axes import sql_list
from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.charts import objective_axes, objective_slots
from reportgen.present.lazy import alt
from reportgen.present.parallel import parallel_chart
from reportgen.present.style import ACCENT, DATA, generation_axis, slot, template, tips
from reportgen.topics.trajectory.windows.figures import contributions as contributions
from reportgen.warehouse.connection import Row

MOST_VARIABLES = 10
MOST_AXES = 14
MOST_LINES = 120


def shown_variables(context: PairContext, most: int = MOST_VARIABLES) -> list[Row]:
    """Those that trade come first, and the fixed ones last."""
    return context.rows(
        f"""FROM variables LEFT JOIN front_roles USING (algorithm, problem, variable)
        WHERE {context.where} AND constant IS NOT true
        ORDER BY list_position(['trades', 'unclear', 'free', 'fixed'], coalesce(role, 'unclear')), position
        LIMIT {most}"""
    )


def front(context: PairContext) -> Drawing:
    names = [row["variable"] for row in shown_variables(context)] or [
        context.notation.variables[0]["variable"]
    ]
    sql = f"""SELECT objectives[1] AS first, objectives[2] AS second, variable, x[v.position] AS value, role
        FROM (SELECT x, objectives, NULL AS role FROM joint_front WHERE {context.where}
          UNION ALL SELECT x, objectives, role FROM front_designs WHERE {context.where}),
          (FROM variables WHERE {context.where} AND variable IN ({sql_list(names)})) AS v
        ORDER BY role NULLS FIRST, first, second, v.position"""
    return Drawing(_front_chart(), sql, objective_slots(context.pair) | {"names": names, "chosen": names[0]})


@template
def _front_chart() -> Any:
    menu = {"input": "select", "options": slot("names"), "name": "Colour by "}
    base = alt.Chart().transform_filter("datum.variable == chosen").encode(**objective_axes())
    dots = base.mark_circle(size=40, opacity=0.9).encode(
        color=alt.Color("value:Q", title="Its value", scale=alt.Scale(scheme="viridis")),
        tooltip=tips("first:Q", "second:Q", "variable:N", "value:Q"),
    )
    marked = base.transform_filter("isValid(datum.role)")
    rings = marked.mark_point(size=160, color=ACCENT, strokeWidth=2)
    labels = marked.transform_filter("datum.role == 'knee'").mark_text(dx=22, dy=-10).encode(text="role:N")
    chart = alt.layer(dots, rings, labels, data=DATA, height=320)
    # Added afterwards, since Altair would refuse the slots.
    return chart.to_dict(validate=False) | {
        "params": [{"name": "chosen", "value": slot("chosen"), "bind": menu}]
    }


def parallel(context: PairContext) -> Drawing:
    goals, names = (
        context.pair["objectives"],
        [row["variable"] for row in shown_variables(context, MOST_AXES)],
    )
    axes = [f"{goal} (objective)" if goal in names else goal for goal in goals]
    names = names[: max(2, MOST_AXES - len(goals))]
    sql = f"""WITH lines AS (
          SELECT row_number() OVER (ORDER BY is_best, objectives, x) AS line, * FROM (
            (SELECT x, objectives, false AS is_best FROM joint_front WHERE {context.where}
              QUALIFY position % ceil(count(*) OVER () / {MOST_LINES}) = 0)
            UNION ALL SELECT x, objectives, true FROM front_designs WHERE {context.where} AND role != 'end')
        ), cells AS (
          SELECT line, is_best, unnest([{sql_list(axes)}]) AS axis, unnest(objectives) AS number,
            NULL AS word FROM lines
          UNION ALL SELECT line, is_best, variable, x[position],
            choices[try_cast(x[position] + 1 AS INTEGER)]
          FROM lines, (FROM variables WHERE {context.where} AND variable IN ({sql_list(names or [""])})))
        SELECT line, is_best, axis, coalesce(word, format('{{:.3g}}', number)) AS value,
          round(coalesce((number - min(number) OVER own)
            / nullif(max(number) OVER own - min(number) OVER own, 0), 0.5), 3) AS place,
          line = min(line) OVER (PARTITION BY axis, number)
            AND number IN (min(number) OVER own, max(number) OVER own) AS is_tick
        FROM cells WINDOW own AS (PARTITION BY axis) ORDER BY line, axis"""
    return Drawing(parallel_chart(), sql, {"axes": [*axes, *names]})


def past_fronts(context: PairContext) -> Drawing:
    sql = f"""SELECT generation, objectives[1] AS first, objectives[2] AS second FROM past_fronts
        WHERE {context.where} ORDER BY ALL"""
    return Drawing(_past_chart(), sql, objective_slots(context.pair))


@template
def _past_chart() -> Any:
    colour = alt.Color("generation:O", title="Generation", scale=alt.Scale(scheme="viridis"))
    return (
        alt.Chart(DATA, height=300)
        .mark_circle(size=28, opacity=0.85)
        .encode(**objective_axes(), color=colour, tooltip=tips("generation:Q", "first:Q", "second:Q"))
    )


def hypervolume(context: PairContext) -> Drawing:
    sql = f"""SELECT generation, round(median(share), 5) AS median,
          round(quantile_cont(share, 0.25), 5) AS lower_quartile,
          round(quantile_cont(share, 0.75), 5) AS upper_quartile
        FROM front_progress WHERE {context.where} GROUP BY generation ORDER BY generation"""
    return Drawing(_volume_chart(), sql, context.colour)


@template
def _volume_chart() -> Any:
    base = alt.Chart().encode(x=generation_axis(), tooltip=tips("generation:Q", "median:Q"))
    y: dict[str, Any] = {"title": "Share of the joint front's hypervolume", "axis": alt.Axis(format="%")}
    band = base.mark_area(opacity=0.25, color=slot("colour"))
    line = base.mark_line(color=slot("colour")).encode(y=alt.Y("median:Q", **y))
    return alt.layer(
        band.encode(y=alt.Y("lower_quartile:Q", **y), y2="upper_quartile:Q"), line, data=DATA, height=240
    )


def designs(context: PairContext) -> list[Row]:
    return context.rows(f"FROM front_designs WHERE {context.where} ORDER BY position")


def design_rows(context: PairContext) -> list[Row]:
    """A row for each objective and variable, and a column for each design."""
    found = designs(context)

    def row(name: str, is_objective: bool, values: list[float | None]) -> Row:
        return {"name": name, "is_objective": is_objective} | {
            f"design {n}": v for n, v in enumerate(values, 1)
        }

    goals = enumerate(context.pair["objectives"])
    rows = [row(name, True, [design["objectives"][j] for design in found]) for j, name in goals]
    return rows + [
        row(
            v["variable"],
            False,
            [(design["printed_x"] or design["x"])[v["position"] - 1] for design in found],
        )
        for v in context.notation.variables
    ]


def windows(context: PairContext) -> list[Row]:
    return context.rows(
        f"""SELECT from_threshold, threshold, first_generation, last_generation, variables FROM windows
        LEFT JOIN (FROM leaders WHERE component = 1) USING (algorithm, problem, threshold)
        WHERE {context.where} ORDER BY threshold"""
    )
