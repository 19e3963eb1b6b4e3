"""Whether one sample lies below another."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.sampling import ranks

SIGNIFICANT = 0.05
EXACT_RUNS = 20


def mann_whitney(first: Floats, second: Floats) -> tuple[float, float]:
    """Vargha and Delaney's A12 for `first` being lower, and the two-sided p-value."""
    m, n = len(first), len(second)
    pooled = ranks(np.concatenate([first, second]))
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
