"""Whether one sample lies below another."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.sampling import places, ranks

SIGNIFICANT = 0.05
EXACT_RUNS = 20
EXACT_DIFFERENCES = 50


def mann_whitney(first: Floats, second: Floats, precision: float = 0) -> tuple[float, float]:
    """Vargha and Delaney's A12 for `first` being lower, and the two-sided p-value.

    With a precision this is Gehan's form of the test, which scores each pair of values by itself.
    """
    m, n = len(first), len(second)
    both = np.concatenate([first, second])
    pooled = ranks(both, precision)
    a12 = float(pooled[m:].sum() - n * (n + 1) / 2) / (m * n)
    if m + n <= 2 * EXACT_RUNS:
        p = _exact_p(np.round(2 * pooled).astype(np.intp).tolist(), m)
    else:
        spread = math.sqrt(m * n * float(pooled.var(ddof=1)) / (m + n))
        p = _normal_p(abs(a12 - 0.5) * m * n - 0.5, spread) if spread else 1.0
    # Ties within a precision are not transitive. One run that loses to the other sample, but ties with its
    # own, would make a difference below the precision significant.
    if (pooled != ranks(both)).any():
        spread = math.sqrt(
            _share_variance(first, second, precision) + _share_variance(second, first, precision)
        )
        p = max(p, _normal_p(abs(a12 - 0.5), spread)) if spread else p
    return a12, p


def _normal_p(distance: float, spread: float) -> float:
    return math.erfc(max(0, distance) / spread / math.sqrt(2))


def _share_variance(values: Floats, others: Floats, precision: float) -> float:
    """What the sampling of `values` adds to the variance of A12."""
    below, tied = places(values, others, precision)
    return float(np.var((below + tied / 2) / len(others))) / len(values)


def _exact_p(doubled_ranks: list[int], m: int) -> float:
    """Counts the ways to give m of these ranks each possible sum, so ties are handled exactly."""
    ways = np.zeros((m + 1, sum(doubled_ranks) + 1))
    ways[0, 0] = 1
    for rank in doubled_ranks:
        ways[1:, rank:] += ways[:-1, :-rank].copy()
    observed = sum(doubled_ranks[:m])
    return min(1.0, 2 * float(min(ways[m, : observed + 1].sum(), ways[m, observed:].sum()) / ways[m].sum()))


def wilcoxon(differences: Floats) -> tuple[float, float]:
    """The sum of the signed ranks, and the two-sided p-value. Zeros are dropped."""
    differences = differences[differences != 0]
    sizes = ranks(np.abs(differences))
    balance = float(np.sign(differences) @ sizes)
    if len(sizes) > EXACT_DIFFERENCES:
        return balance, _normal_p(abs(balance), math.sqrt(sizes @ sizes))
    doubled = np.round(2 * sizes).astype(np.intp).tolist()
    ways = np.zeros(sum(doubled) + 1)  # to reach each sum, so ties are handled exactly
    ways[0] = 1
    for rank in doubled:
        ways[rank:] += ways[:-rank].copy()
    smaller = round(float(sizes.sum()) - abs(balance))
    return balance, min(1.0, 2 * float(ways[: smaller + 1].sum() / ways.sum()))


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [float(p) for p in np.minimum(adjusted, 1)[order.argsort()]]
