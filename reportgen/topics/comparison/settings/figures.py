"""The settings' shares, and how each value did."""

from typing import Any

from reportgen.present.chart_context import Drawing, ProblemContext
from reportgen.present.charts import series_colour
from reportgen.present.style import ACCENT, DATA, NEUTRAL, PALE, template, tips
from reportgen.warehouse.schema import literal


def _where(context: ProblemContext, grid: str) -> str:
    return f"problem = {literal(context.pair['problem'])} AND grid = {literal(grid)}"


def setting_effects(context: ProblemContext, grid: str) -> Drawing:
    sql = f"""SELECT setting,
          if(named, 'mattered', if(kind = 'noise', 'noise', 'no clear effect')) AS verdict,
          round(share, 4) AS share, round(low, 4) AS low, round(high, 4) AS high
        FROM setting_effects WHERE {_where(context, grid)} ORDER BY kind = 'noise', share DESC, setting"""
    return Drawing(_effects_chart(), sql, {"series": ["mattered", "no clear effect", "noise"]})


@template
def _effects_chart() -> Any:
    import altair as alt

    base = alt.Chart().encode(
        y=alt.Y("setting:N", title=None, sort=None), tooltip=tips("setting:N", "share:Q", "low:Q", "high:Q")
    )
    bars = base.mark_bar().encode(
        x=alt.X("share:Q", title="Share of the variance", axis={"format": "%"}),
        color=series_colour("verdict", [ACCENT, NEUTRAL, PALE]),
    )
    return alt.layer(bars, base.mark_rule().encode(x="low:Q", x2="high:Q"), data=DATA, height=alt.Step(22))


def setting_levels(context: ProblemContext, grid: str) -> Drawing:
    sql = f"""SELECT setting, setting || ' = ' || value AS choice, round(mean_rank, 4) AS mean_rank
        FROM setting_levels WHERE {_where(context, grid)} ORDER BY setting, position"""
    return Drawing(_levels_chart(), sql)


@template
def _levels_chart() -> Any:
    import altair as alt

    return (
        alt.Chart(DATA, height=alt.Step(20))
        .mark_line(point={"color": NEUTRAL}, color=NEUTRAL, orient="horizontal")
        .encode(
            y=alt.Y("choice:N", title=None, sort=None),
            x=alt.X("mean_rank:Q", title="Mean rank (lower is better)", scale={"domain": [0, 1]}),
            detail="setting:N",
            tooltip=tips("choice:N", "mean_rank:Q"),
        )
    )
