"""Whether one sample lies below another."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Floats, Ints

SIGNIFICANT = 0.05
EXACT_RUNS = 20


def places(values: Floats, among: Floats, precision: float = 0) -> tuple[Ints, Ints]:
    """For each value, how many of `among` lie clearly below it, and how many tie with it."""
    ordered = np.sort(among)
    below = np.searchsorted(ordered, values - precision, side="left")
    return below, np.searchsorted(ordered, values + precision, side="right") - below


def ranks_within(values: Floats, precision: float) -> Floats:
    """Mid-ranks from 1, where values no further apart than `precision` tie."""
    below, tied = places(values, values, precision)
    return np.asarray(below + (tied + 1) / 2, np.float64)


def mann_whitney(first: Floats, second: Floats, precision: float = 0) -> tuple[float, float]:
    """Vargha and Delaney's A12 for `first` being lower, and the two-sided p-value.

    With a precision this is Gehan's form of the test, which scores each pair of values by itself.
    """
    m, n = len(first), len(second)
    pooled = ranks_within(np.concatenate([first, second]), precision)
    wins = float(pooled[m:].sum() - n * (n + 1) / 2)
    if m + n <= 2 * EXACT_RUNS:
        return wins / (m * n), _exact_p(np.round(2 * pooled).astype(np.intp).tolist(), m)
    spread = math.sqrt(m * n * float(pooled.var(ddof=1)) / (m + n))
    z = max(0, abs(wins - m * n / 2) - 0.5) / spread if spread else 0
    return wins / (m * n), math.erfc(z / math.sqrt(2))


def _exact_p(doubled_ranks: list[int], m: int) -> float:
    """Counts the ways to give m of these ranks each possible sum, so ties are handled exactly."""
    ways = np.zeros((m + 1, sum(doubled_ranks) + 1))
    ways[0, 0] = 1
    for rank in doubled_ranks:
        ways[1:, rank:] += ways[:-1, :-rank].copy()
    observed = sum(doubled_ranks[:m])
    return min(1.0, 2 * float(min(ways[m, : observed + 1].sum(), ways[m, observed:].sum()) / ways[m].sum()))


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [float(p) for p in np.minimum(adjusted, 1)[order.argsort()]]
