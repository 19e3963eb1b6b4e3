"""Leeway alone, beside leeway with the other variables refitted."""

from typing import Any

from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.charts import series_colour
from reportgen.present.lazy import alt
from reportgen.present.style import DATA, slot, template, tips
from reportgen.warehouse.connection import Row

WIDER = 1.1


def refitted(context: PairContext) -> list[Row]:
    """Nothing, unless refitting gives some variable more room."""
    return context.rows(
        f"""SELECT r.*, (r.high - r.low) / nullif(leeway_high - leeway_low, 0) AS times,
          coalesce(printed_low, leeway_low) AS alone_low, coalesce(printed_high, leeway_high) AS alone_high
        FROM refitted_leeway AS r JOIN settling USING (algorithm, problem, variable)
          JOIN variables USING (algorithm, problem, variable)
        WHERE {context.where}
        QUALIFY bool_or(r.high - r.low > {WIDER} * (leeway_high - leeway_low)) OVER ()
        ORDER BY position"""
    )


def leeways(context: PairContext) -> Drawing:
    sql = f"""SELECT variable, way, lowest, highest, best_value,
          round((lowest - best_value) / extent, 4) AS down, round((highest - best_value) / extent, 4) AS up
        FROM (SELECT variable, position, best_value, unnest(['alone', 'with the others refitted']) AS way,
            unnest([leeway_low, r.low]) AS lowest, unnest([leeway_high, r.high]) AS highest,
            nullif(coalesce(upper_bound - lower_bound, r.high - r.low), 0) AS extent
          FROM refitted_leeway AS r JOIN settling USING (algorithm, problem, variable)
            JOIN variables USING (algorithm, problem, variable)
          WHERE {context.where})
        ORDER BY position, way"""
    (known,) = context.rows(
        f"""SELECT bool_and(upper_bound - lower_bound IS NOT NULL) AS has_bounds
        FROM variables SEMI JOIN refitted_leeway USING (algorithm, problem, variable) WHERE {context.where}"""
    )
    title = f"Move, as a share of the {'range' if known['has_bounds'] else 'range, or else of this leeway'}"
    return Drawing(_leeways_chart(), sql, {"series": ["alone", "with the others refitted"], "title": title})


@template
def _leeways_chart() -> Any:
    return (
        alt.Chart(DATA, height=alt.Step(11))
        .mark_bar(minBandSize=1)
        .encode(
            y=alt.Y("variable:N", title=None, sort=None),
            yOffset=alt.YOffset("way:N", scale=alt.Scale(domain=slot("series"))),
            x=alt.X("down:Q", title=slot("title"), axis=alt.Axis(format="~%")),
            x2="up:Q",
            color=series_colour("way"),
            tooltip=tips("variable:N", "way:N", "lowest:Q", "best_value:Q", "highest:Q"),
        )
    )
