"""The empirical distributions (ECDFs) of runtimes."""

from collections.abc import Mapping
from typing import Any, Protocol

from reportgen.present.axes import sql_list
from reportgen.present.chart_context import Drawing, algorithm_slots
from reportgen.present.charts import dashes, evaluations_axis, facet_rows, hover
from reportgen.present.report import Report
from reportgen.present.style import DATA, FOR_A_COLUMN, algorithm_colour, template, tips
from reportgen.topics.comparison.runtimes.suites import Function, Suite
from reportgen.topics.comparison.runtimes.suites import expected_runtimes as expected_runtimes
from reportgen.topics.comparison.runtimes.suites import is_lowest as is_lowest
from reportgen.topics.comparison.runtimes.suites import suites as suites
from reportgen.warehouse.schema import literal


class Context(Protocol):
    report: Report


def ecdf(context: Context, suite: Suite, groups: Mapping[int, str] | None = None) -> Drawing:
    """Over all the functions, or with a panel for each of these groups."""
    if groups is None:
        placed = [(function, "All", 0) for function in suite.functions]
    else:
        placed = [(f, groups[f.group], f.group) for f in suite.functions if f.group is not None]
    slots = algorithm_slots(context.report, list(suite.algorithms))
    return Drawing(_ecdf_chart(groups is not None), _ecdf_sql(suite, placed), slots)


def _ecdf_sql(suite: Suite, placed: list[tuple[Function, str, int]]) -> str:
    """A function's runs weigh alike, as do the functions. A run keeps its targets after it has ended."""
    members = ", ".join(
        f"({literal(problem)}, {number}, {literal(group)}, {place})"
        for number, (function, group, place) in enumerate(placed)
        for problem in function.problems
    )
    return f"""WITH members(problem, function_number, functions, place) AS (VALUES {members}),
        chosen AS (FROM targets SEMI JOIN members USING (problem)
          WHERE algorithm IN ({sql_list(suite.algorithms)})),
        grid AS (FROM (SELECT algorithm, members.*, runs FROM pairs JOIN members USING (problem)
          WHERE algorithm IN ({sql_list(suite.algorithms)})), (SELECT DISTINCT evaluations FROM chosen))
        SELECT functions, place, algorithm, evaluations, round(avg(share), 4) AS share FROM (
          SELECT functions, place, function_number, grid.algorithm, grid.evaluations,
            sum(runs * coalesce(share, 0)) / sum(runs) AS share
          FROM grid ASOF LEFT JOIN chosen ON grid.algorithm = chosen.algorithm
            AND grid.problem = chosen.problem AND grid.evaluations >= chosen.evaluations GROUP BY ALL)
        GROUP BY ALL ORDER BY place, algorithm, evaluations"""


@template
def _ecdf_chart(by_group: bool) -> Any:
    import altair as alt

    axis, scale = {"format": "%", "tickCount": 3 if by_group else 6}, {"domain": [0, 1]}
    title = "Targets reached" if by_group else "Share of targets reached"
    lines = alt.Chart(DATA, height=110 if by_group else 240).mark_line(point=hover())
    chart = lines.encode(
        x=evaluations_axis(),
        y=alt.Y("share:Q", title=title, axis=axis, scale=scale),
        color=algorithm_colour(),
        strokeDash=dashes(),
        tooltip=tips("algorithm:N", "evaluations:Q", "share:Q"),
    )
    whole = chart.facet(row=facet_rows("functions")) if by_group else chart
    return whole.properties(usermeta=FOR_A_COLUMN)
