"""The charts of what changed."""

from typing import Any

from reportgen.core.runs import Names
from reportgen.present.axes import FitnessAxis, sql_list
from reportgen.present.chart_context import Drawing, algorithm_slots
from reportgen.present.charts import dashes, hover, series_colour
from reportgen.present.report import Report, best_informed
from reportgen.present.style import DATA, HAS_QUARTILES, algorithm_colour, fitness_scale, template, tips
from reportgen.warehouse.connection import Row, where_pair
from reportgen.warehouse.schema import literal

_SPREAD = ("median", "lower_quartile", "upper_quartile")


def _axis(report: Report, pair: Row, source: str, low: str, high: str) -> FitnessAxis:
    (extent,) = report.rows(
        f"SELECT min(least({low}, median)) AS low, max(greatest({high}, median)) AS high FROM {source}"
    )
    return FitnessAxis.choose(pair, extent["low"], extent["high"])


def before_and_after(_: object, report: Report, names: Names) -> Drawing:
    where, columns = where_pair(*names), ", ".join(("evaluations", *_SPREAD))
    source = f"""(SELECT 'before' AS report, {columns} FROM earlier_convergence WHERE {where}
        UNION ALL SELECT 'after', {columns} FROM convergence
        WHERE {where} AND sampled AND median IS NOT NULL)"""
    axis = _axis(report, report.pairs[names], source, *_SPREAD[1:])
    shown = ", ".join(f"if({name} IS NULL, NULL, {axis.of(name)}) AS {name}" for name in _SPREAD)
    sql = f"SELECT report, evaluations, {shown}\n        FROM {source} ORDER BY report DESC, evaluations"
    return Drawing(_curves_chart(), sql, axis.slots | {"series": ["before", "after"]})


@template
def _curves_chart() -> Any:
    import altair as alt

    x = alt.X("evaluations:Q", title="Evaluations", scale={"nice": False}, axis={"format": "~s"})
    base = alt.Chart().encode(x=x, color=series_colour("report").legend(symbolOpacity=1))
    band = base.transform_filter(HAS_QUARTILES).mark_area(opacity=0.18)
    line = base.mark_line(point=hover())
    return alt.layer(
        band.encode(y=alt.Y("lower_quartile:Q", **fitness_scale()), y2="upper_quartile:Q"),
        line.encode(
            y=alt.Y("median:Q", **fitness_scale()),
            tooltip=tips("report:N", "evaluations:Q", "median:Q"),
        ),
        data=DATA,
        height=200,
    )


def over_time(_: object, report: Report, problem: str) -> Drawing:
    pairs = report.rivals[problem]
    names = [pair["algorithm"] for pair in pairs]
    source = f"""history
        WHERE problem = {literal(problem)} AND algorithm IN ({sql_list(names)}) AND median IS NOT NULL"""
    axis = _axis(report, best_informed(pairs), source, "median", "median")
    sql = f"""SELECT algorithm, report, strftime(made_at, '%Y-%m-%d %H:%M') AS made, runs,
          {axis.of("median")} AS median
        FROM {source} ORDER BY algorithm, report"""
    return Drawing(_history_chart(), sql, axis.slots | algorithm_slots(report, names))


@template
def _history_chart() -> Any:
    import altair as alt

    # Two reports of one minute still get a place each.
    lines = alt.Chart(DATA, height=180).transform_calculate(place="datum.made + ' ' + datum.report")
    axis = {
        "labelAngle": 0,
        "labelOverlap": True,
        "labelSeparation": 8,
        "labelExpr": "slice(datum.label, 0, 16)",
    }
    return lines.mark_line(point=True).encode(
        x=alt.X("place:O", title="Report (UTC)", axis=axis, sort=alt.EncodingSortField("report", op="min")),
        y=alt.Y("median:Q", **fitness_scale()),
        color=algorithm_colour(),
        strokeDash=dashes(),
        tooltip=tips("algorithm:N", "made:N", "runs:Q", "median:Q"),
    )
