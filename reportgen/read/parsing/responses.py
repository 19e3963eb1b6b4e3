"""Finds where the inputs end, in columns of inputs that may be followed by outputs."""

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.sampling import ranks

_MOST_ROWS, _MOST_COLUMNS, _ROWS_PER_TERM = 2000, 50, 4
_FREE, _DECIDED = 0.3, 0.8  # shares of variance that the earlier columns explain


def count_inputs(values: Floats) -> int:
    """All the columns, unless the rows form a design that shows some to be outputs."""
    rows = values[np.isfinite(values).all(axis=1)][:_MOST_ROWS]
    varied = np.flatnonzero((rows != rows[:1]).any(axis=0))
    if not 2 < len(varied) <= _MOST_COLUMNS:
        return int(values.shape[1])
    found = _in_steps(rows[:, varied]) or _in_sample(rows[:, varied])
    return int(varied[found] if found else values.shape[1])


def _in_steps(rows: Floats) -> int | None:
    """In a grid, or with finite differences, each input moves while the others rest. No output does."""
    distinct = [len(np.unique(rows[:, : j + 1], axis=0)) for j in range(rows.shape[1])]
    inputs = distinct.index(distinct[-1]) + 1
    if not 1 < inputs < rows.shape[1]:
        return None
    without = [len(np.unique(np.delete(rows[:, :inputs], j, axis=1), axis=0)) for j in range(inputs)]
    # A few such rows come about by chance, or where a search rests at a bound.
    return inputs if max(without) <= distinct[-1] - max(2, distinct[-1] / (4 * inputs)) else None


def _in_sample(rows: Floats) -> int | None:
    """In a random sample, inputs follow neither each other nor the row before, and they decide an output."""
    scores = np.column_stack([ranks(column) for column in rows.T]) / len(rows) - 0.5
    for j in range(1, rows.shape[1]):
        terms = np.column_stack([np.ones(len(rows)), scores[:, :j], scores[:, :j] ** 2])
        is_path = np.diff(scores[:, j - 1]).var() < scores[:, j - 1].var()  # in a sample it is twice as large
        if len(rows) < _ROWS_PER_TERM * terms.shape[1] or is_path:
            return None
        left = scores[:, j] - terms @ np.linalg.lstsq(terms, scores[:, j])[0]
        explained = 1 - left.var(ddof=terms.shape[1]) / scores[:, j].var(ddof=1)
        if explained > _FREE:
            return j if explained > _DECIDED and j > 1 else None
    return None
