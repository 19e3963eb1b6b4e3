"""The leading candidates, with their repeats and intervals."""

from typing import Any

from reportgen.present.axes import FitnessAxis
from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.style import ACCENT, DATA, NEUTRAL, PALE, fitness_scale, slot, template, tips
from reportgen.topics.convergence.trials.figures import MOST_COLUMNS as MOST_COLUMNS
from reportgen.topics.convergence.trials.figures import shown_variables as shown_variables
from reportgen.topics.convergence.trials.figures import titles as titles
from reportgen.warehouse.connection import Row
from reportgen.warehouse.schema import literal

LEADING = 10
LONGEST_LABEL = 32  # characters
MOST_SETTINGS = 12  # in a tooltip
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
    names = [
        (
            context.notation.trial(row["run"], row["trial"])
            if context.pair["by_trial"]
            else f"rank {row['rank']}"
        )
        + " (baseline)" * row["baseline"]
        for row in rows
    ]
    names = [name if names.count(name) == 1 else f"{name} ({n})" for n, name in enumerate(names, 1)]
    settings = _differing_settings(context, rows)
    do_fit = all(0 < len(own) <= LONGEST_LABEL for own in settings)
    labels = [f"{name}\n{own}" for name, own in zip(names, settings, strict=True)] if do_fit else names

    def by_rank(texts: list[str]) -> str:
        cases = (f"WHEN {row['rank']} THEN {literal(text)}" for row, text in zip(rows, texts, strict=True))
        return f"CASE rank {' '.join(cases)} END"

    values = [value for row in rows for value in (row["low"], row["high"], *row["tests"])]
    sql = f"""SELECT {by_rank(labels)} AS design, {by_rank(names)} AS name, {by_rank(settings)} AS settings,
          run, trial, standing, repeats, fitness, unnest(tests) AS test, expected, low, high, x
        FROM ({leading(context, ", tests")}) ORDER BY rank, test"""
    slots = {"designs": labels, "label_offset": -7 if do_fit else 0}
    return Drawing(_chart(), sql, FitnessAxis.choose(context.pair, min(values), max(values)).slots | slots)


def _differing_settings(context: PairContext, rows: list[Row]) -> list[str]:
    """Those that mattered first."""
    differing = [
        (variable["variable"], variable["position"] - 1)
        for variable in shown_variables(context, len(rows[0]["x"]))
        if len({row["x"][variable["position"] - 1] for row in rows}) > 1
    ]
    shown, more = differing[:MOST_SETTINGS], ", …" * (len(differing) > MOST_SETTINGS)
    return [
        ", ".join(f"{name}={context.notation.value(name, row['x'][j])}" for name, j in shown) + more
        for row in rows
    ]


@template
def _chart() -> Any:
    import altair as alt

    colour = alt.Color("standing:N", title=None, scale={"domain": [*_KINDS], "range": [*_KINDS.values()]})
    lines = r"split(datum.label, '\n')"
    axis = {"ticks": False, "labelExpr": lines, "labelLimit": 210, "labelOffset": slot("label_offset")}
    base = alt.Chart().encode(
        y=alt.Y("design:N", title=None, scale={"domain": slot("designs")}, axis=axis),
        color=colour,
    )
    told = base.encode(tooltip=tips("name:N", "settings:N", "repeats:Q", "expected:Q", "low:Q", "high:Q"))
    interval = told.mark_rule(strokeWidth=2).encode(x=alt.X("low:Q", **fitness_scale()), x2="high:Q")
    expected = told.mark_tick(thickness=3, size=16, opacity=1).encode(
        x=alt.X("expected:Q", **fitness_scale())
    )
    tests = base.mark_point(filled=True, size=45, opacity=0.75).encode(
        x=alt.X("test:Q", **fitness_scale()), tooltip=tips("name:N", "settings:N", "test:Q")
    )
    return alt.layer(interval, expected, tests, data=DATA, height=alt.Step(34))
