"""Information gain, loadings and bit frequencies."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.charts import facet_rows, series_colour, side_by_side
from reportgen.present.style import ACCENT, DASHES, DATA, generation_axis, slot, template, tips, variable_axis

if TYPE_CHECKING:
    import altair as alt

MOST_CELLS = 5000


def learning(context: PairContext, peak: tuple[int, int] | None) -> Drawing:
    first, last = peak or (0, 0)
    named = f"generation BETWEEN {first - 1} AND {last + 1}"  # the chart must hold the peak
    sql = f"""SELECT against, place, generation,
          round(gain / nullif(max(gain) OVER (PARTITION BY place), 0), 3) AS information_gain,
          round(turn / nullif(max(turn) OVER (PARTITION BY place), 0), 3) AS angle
        FROM (
          SELECT unnest(['Against generation 0', 'Against the generation before']) AS against,
            unnest([1, 2]) AS place, generation, sampled OR {named} AS sampled,
            unnest([global_gain, local_gain]) AS gain, unnest([origin_angle, step_angle]) AS turn
          FROM learning JOIN convergence USING (algorithm, problem, generation)
          WHERE {context.where})
        QUALIFY sampled AND max(gain) OVER () > 0
        ORDER BY place, generation"""
    return Drawing(_learning_chart(), sql, {"series": ["information gain", "angle"]})


@template
def _learning_chart() -> Any:
    import altair as alt

    scale = {"domain": slot("series"), "range": DASHES[:2]}
    return (
        alt.Chart(height=120)
        .mark_line(point={"size": 40, "opacity": 0})
        .encode(
            x=generation_axis(),
            y=alt.Y("value:Q", title="Scaled to 0–1", axis={"tickCount": 3}),
            color=series_colour("measure").legend(symbolType="stroke", symbolOpacity=1, symbolStrokeWidth=2),
            strokeDash=alt.StrokeDash("measure:N", scale=scale, title=None),
            tooltip=tips("generation:Q", "information_gain:Q", "angle:Q"),
        )
        .facet(row=facet_rows("against"), data=DATA)
        .transform_fold(["information_gain", "angle"], ["measure", "value"])
        .transform_calculate(measure="replace(datum.measure, /_/g, ' ')")
    )


def loadings(context: PairContext) -> Drawing:
    sql = f"""SELECT variable, round(loading / nullif(max(abs(loading)) OVER (), 0), 3) AS mean_loading,
          round(probe / nullif(max(abs(probe)) OVER (), 0), 3) AS surrogate_probe
        FROM loadings WHERE {context.where} AND probe IS NOT NULL
          {context.columns.condition}
        QUALIFY mean_loading IS NOT NULL ORDER BY variable"""
    chart = side_by_side("mean_loading", "surrogate_probe", "Scaled to the largest", "")
    return Drawing(chart, sql, context.columns.slots | {"series": ["mean loading", "surrogate probe"]})


def _heat(field: str, title: str, **scale: Any) -> alt.Color:
    import altair as alt

    return alt.Color(
        f"{field}:Q",
        title=title,
        scale={"range": ["#0072b2", "#eeeeee", ACCENT], "interpolate": "rgb"} | scale,
    )


def run_loadings(context: PairContext) -> Drawing | None:
    sql = f"""SELECT run, variable, round(loading, 3) AS loading
        FROM run_loadings WHERE {context.where}
          {context.columns.condition}
        QUALIFY dense_rank() OVER (ORDER BY run) <= {MOST_CELLS // len(context.columns.names)}
        ORDER BY run, variable"""
    if context.pair["runs"] == 1 or not context.components:
        return None
    (row,) = context.rows(f"SELECT max(abs(loading)) AS most FROM run_loadings WHERE {context.where}")
    extent = {"loading_range": [-row["most"], 0, row["most"]]}
    return Drawing(_run_loadings_chart(), sql, context.columns.slots | extent)


@template
def _run_loadings_chart() -> Any:
    import altair as alt

    y = alt.Y("run:O", title="Run", axis={"labelOverlap": True, "ticks": False})
    colour = _heat("loading", "Loading", domain=slot("loading_range"))
    return (
        alt.Chart(DATA, height=220)
        .mark_rect()
        .encode(x=variable_axis(), y=y, color=colour, tooltip=tips("run:O", "variable:N", "loading:Q"))
    )


def frequencies(context: PairContext) -> Drawing:
    step = 1 + 60 * len(context.columns.names) // MOST_CELLS
    sql = f"""SELECT generation, lead(generation, 1, generation + 1)
          OVER (PARTITION BY variable ORDER BY generation) AS until,
          variable, round(first_run, 2) AS first_run, round(frequency, 2) AS all_runs
        FROM (FROM frequencies WHERE {context.where}
          {context.columns.condition}
          QUALIFY (dense_rank() OVER (ORDER BY generation) - 1) % {step} = 0)
        ORDER BY generation, variable"""
    return Drawing(_frequencies_chart(context.pair["runs"] > 1), sql, context.columns.slots)


@template
def _frequencies_chart(has_several_runs: bool) -> Any:
    import altair as alt

    y = alt.Y("generation:Q", title="Generation", scale={"reverse": True, "nice": False})
    colour = _heat("frequency", "Share of ones", domain=[0, 0.5, 1])
    return (
        alt.Chart(height=150)
        .mark_rect()
        .encode(
            x=variable_axis(),
            y=y,
            y2="until:Q",
            color=colour,
            tooltip=tips("generation:Q", "variable:N", "frequency:Q"),
        )
        .facet(row=alt.Row("runs:N", title=None, sort="descending"), data=DATA)
        .transform_fold(
            ["first_run", "all_runs"] if has_several_runs else ["first_run"], ["runs", "frequency"]
        )
        .transform_calculate(runs="datum.runs == 'first_run' ? 'The first run' : 'Mean of all runs'")
    )
