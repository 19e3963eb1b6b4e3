"""The learning curves, and the replayed rules."""

from typing import Any

from reportgen.present.axes import FitnessAxis
from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.style import ACCENT, DATA, NEUTRAL, PALE, fitness_scale, template, tips
from reportgen.warehouse.connection import Row

MOST_LINES = 60  # of each state
MOST_POINTS = 40
WORST_DRAWN = 0.98  # so that a curve that diverged does not flatten the others


def learning_curves(context: PairContext) -> Drawing:
    source = f"""learning_curves JOIN curve_ends USING (algorithm, problem, run, trial)
        WHERE {context.where} AND value IS NOT NULL"""
    tails = [1 - WORST_DRAWN, 1] if context.pair["maximise"] else [0, WORST_DRAWN]
    (extent,) = context.rows(f"SELECT quantile_disc(value, {tails}::DOUBLE[]) AS ends FROM {source}")
    low, high = extent["ends"] or (0, 0)
    sql = f"""WITH drawn AS (
          SELECT run, trial, state FROM curve_ends WHERE {context.where}
          QUALIFY (row_number() OVER (PARTITION BY state ORDER BY trial) - 1)
            % ceil(count(*) OVER (PARTITION BY state) / {MOST_LINES}) = 0)
        SELECT trial, state, step, value, least(greatest(value, {low!r}::DOUBLE), {high!r}::DOUBLE) AS drawn,
          step = max(step) OVER own AS is_end
        FROM learning_curves JOIN drawn USING (run, trial) WHERE {context.where} AND value IS NOT NULL
        WINDOW own AS (PARTITION BY trial)
        QUALIFY is_end OR (row_number() OVER (PARTITION BY trial ORDER BY step) - 1)
          % ceil(count(*) OVER own / {MOST_POINTS}) = 0
        ORDER BY trial, step"""
    # A score that starts near 0 would get a logarithmic scale, which squeezes the winners together.
    axis = FitnessAxis.choose(context.pair, min(low, 0) if context.pair["maximise"] else low, high)
    return Drawing(_curves_chart(), sql, axis.slots)


@template
def _curves_chart() -> Any:
    import altair as alt

    scale = {"domain": ["winner", "finished", "pruned"], "range": [ACCENT, NEUTRAL, PALE]}
    base = alt.Chart().encode(
        x=alt.X("step:Q", title="Step", scale={"nice": False, "zero": False}, axis={"tickMinStep": 1}),
        y=alt.Y("drawn:Q", **fitness_scale()),
        color=alt.Color("state:N", title=None, scale=scale, legend={"symbolOpacity": 1}),
        detail="trial:N",
        tooltip=tips("trial:Q", "state:N", "step:Q", "value:Q"),
    )

    def lines(state: str, width: float, opacity: float) -> Any:
        return base.transform_filter(f"datum.state == '{state}'").mark_line(
            strokeWidth=width, opacity=opacity
        )

    cuts = base.transform_filter("datum.is_end && datum.state == 'pruned'").mark_point(
        shape="cross", angle=45, filled=True, size=50, opacity=1
    )
    layers = lines("pruned", 1, 0.8), lines("finished", 1, 0.55), cuts, lines("winner", 2.5, 1)
    return alt.layer(*layers, data=DATA, height=280)


def is_sampled(context: PairContext) -> bool:
    sql = f"SELECT 1 FROM curve_ends WHERE {context.where} GROUP BY state HAVING count(*) > {MOST_LINES}"
    return bool(context.rows(sql))


def rules(context: PairContext) -> list[Row]:
    return context.rows(
        f"""SELECT from_step, keep, saved, winners_kept, keeps_best FROM pruning_rules WHERE {context.where}
        ORDER BY from_step, keep DESC"""
    )
