"""The leading candidates, with their repeats and intervals."""

from typing import Any

from reportgen.present.axes import FitnessAxis
from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.lazy import alt
from reportgen.present.style import ACCENT, DATA, NEUTRAL, PALE, fitness_scale, slot, template, tips
from reportgen.topics.convergence.trials.figures import MOST_COLUMNS as MOST_COLUMNS
from reportgen.topics.convergence.trials.figures import shown_variables as shown_variables
from reportgen.topics.convergence.trials.figures import titles as titles
from reportgen.warehouse.connection import Row
from reportgen.warehouse.schema import literal

LEADING = 10
_KINDS = {"recommended": ACCENT, "tied": NEUTRAL, "behind": PALE}


def leading(context: PairContext, columns: str = "") -> str:
    """With the baseline, and those that the text names."""
    return f"""SELECT rank, run, trial, repeats, observed AS fitness, spread, expected, low, high, cost,
          CASE WHEN recommended THEN 'recommended' WHEN tied THEN 'tied' ELSE 'behind' END AS standing,
          baseline, x{columns}
        FROM candidates WHERE {context.where} AND expected IS NOT NULL AND rank IS NOT NULL
          AND (rank <= {LEADING} OR baseline OR (run, trial) IN (
            SELECT (unnest(json_extract(facts, '$..run'))::INTEGER,
              unnest(json_extract(facts, '$..trial'))::BIGINT)
            FROM findings WHERE {context.where} AND topic IN ('ties', 'recommended')))"""


def leaders(context: PairContext) -> list[Row]:
    return context.rows(f"{leading(context)} ORDER BY rank")


def candidates(context: PairContext) -> Drawing | None:
    rows = context.rows(f"{leading(context, ', tests')} ORDER BY rank")
    if not rows:
        return None
    labels = [
        context.notation.trial(row["run"], row["trial"]) + " (baseline)" * row["baseline"] for row in rows
    ]
    labels = [label if labels.count(label) == 1 else f"{label} ({n})" for n, label in enumerate(labels, 1)]
    cases = " ".join(
        f"WHEN {row['rank']} THEN {literal(label)}" for row, label in zip(rows, labels, strict=True)
    )
    values = [value for row in rows for value in (row["low"], row["high"], *row["tests"])]
    sql = f"""SELECT CASE rank {cases} END AS design, run, trial, standing, repeats, fitness,
          unnest(tests) AS test, expected, low, high, x
        FROM ({leading(context, ", tests")}) ORDER BY rank, test"""
    return Drawing(
        _chart(), sql, FitnessAxis.choose(context.pair, min(values), max(values)).slots | {"designs": labels}
    )


@template
def _chart() -> Any:
    colour = alt.Color("standing:N", title=None, scale=alt.Scale(domain=[*_KINDS], range=[*_KINDS.values()]))
    base = alt.Chart().encode(
        y=alt.Y("design:N", title=None, scale=alt.Scale(domain=slot("designs")), axis=alt.Axis(ticks=False)),
        color=colour,
    )
    told = base.encode(tooltip=tips("design:N", "repeats:Q", "expected:Q", "low:Q", "high:Q"))
    interval = told.mark_rule(strokeWidth=2).encode(x=alt.X("low:Q", **fitness_scale()), x2="high:Q")
    expected = told.mark_tick(thickness=3, size=16, opacity=1).encode(
        x=alt.X("expected:Q", **fitness_scale())
    )
    tests = base.mark_point(filled=True, size=45, opacity=0.75).encode(
        x=alt.X("test:Q", **fitness_scale()), tooltip=tips("design:N", "test:Q")
    )
    return alt.layer(interval, expected, tests, data=DATA, height=alt.Step(24))
