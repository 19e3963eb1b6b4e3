"""The next space and the next trials, as rows and as code."""

import json

from reportgen.core.words import listing
from reportgen.present.chart_context import PairContext
from reportgen.topics.advice.next_search.snippets import REMARKS, numbers, snippet
from reportgen.topics.convergence.trials.figures import titles as titles
from reportgen.warehouse.connection import Row


def next_space(context: PairContext) -> tuple[list[Row], tuple[str, str] | None]:
    """Its rows, and any tool's name with the same as code for it."""
    rows = context.rows(
        f"""SELECT n.* EXCLUDE (algorithm, problem)
        FROM next_space AS n JOIN variables USING (algorithm, problem, variable)
        WHERE {context.where} ORDER BY parent IS NOT NULL, position"""
    )
    return rows, snippet(rows, context.notation) if rows else None


def describe(context: PairContext, row: Row) -> tuple[list[float], str]:
    """A row's values or ends, and what has changed."""
    labels = context.notation.variable(row["variable"])["choices"] or ()
    dropped = [label for label in labels if row["low"] is None and label not in row["choices"]]
    return numbers(row, context.notation), f"without {listing(dropped)}" if dropped else REMARKS[
        row["action"]
    ]


def next_trials(context: PairContext) -> tuple[list[Row], str]:
    """Their rows, and a JSON list of their settings."""
    rows = context.rows(
        f"SELECT position, x, reason FROM next_trials WHERE {context.where} ORDER BY position"
    )
    lines = (json.dumps(context.notation.solution(row["x"]), ensure_ascii=False) for row in rows)
    return rows, "[\n  " + ",\n  ".join(lines) + "\n]"
