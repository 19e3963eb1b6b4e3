"""What each pass rate costs."""

from statistics import NormalDist
from typing import Any

from reportgen.present.chart_context import ChartContext, Drawing
from reportgen.present.style import ACCENT, DATA, NEUTRAL, slot, template, tips

TICKS = (0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999, 0.9999)
_SCORE = "quantileNormal(clamp(datum.pass_rate, 0.0005, 0.99995))"


def robustness(_: ChartContext, context: ChartContext) -> Drawing:
    """`context` is the pair's, which a problem's page shows too."""
    sql = f"""SELECT 'model' AS design, pass_rate, fitness FROM robustness_trade WHERE {context.where}
        UNION ALL SELECT design, pass_rate, fitness FROM robustness WHERE {context.where}
        ORDER BY pass_rate, design"""
    name = context.pair["fitness_name"]
    unit = context.notation.unit_of(name)
    return Drawing(_chart(), sql, {"title": f"{name} ({unit})" if unit else name})


@template
def _chart() -> Any:
    import altair as alt

    axis = {
        "values": [NormalDist().inv_cdf(rate) for rate in TICKS],
        "labelExpr": "format(cumulativeNormal(datum.value), '.2~%')",
    }
    padded = {"zero": False, "nice": False, "padding": 24}
    base = alt.Chart(DATA, height=190).transform_calculate(score=_SCORE)
    base = base.encode(
        x=alt.X("score:Q", title="Builds that meet every limit", axis=axis, scale=padded),
        y=alt.Y("fitness:Q", title=slot("title"), scale=padded, axis={"format": "~g"}),
        tooltip=tips("design:N", "pass_rate:Q", "fitness:Q"),
    )
    line = base.transform_filter("datum.design == 'model'").mark_line(color=NEUTRAL, point={"color": NEUTRAL})
    designs = base.transform_filter("datum.design != 'model'")
    labels = designs.mark_text(dy=-13, color=ACCENT, fontSize=12).encode(text="design:N")
    return alt.layer(line, designs.mark_point(color=ACCENT, filled=True, size=90, opacity=1), labels)
