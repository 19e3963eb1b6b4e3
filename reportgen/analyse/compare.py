"""Comparing several algorithms on one problem."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analyse.learning import ranks
from reportgen.core.arrays import Floats

SIGNIFICANT = 0.05
EXACT_RUNS = 20


@dataclass(frozen=True)
class Comparison:
    algorithm: str  # the one with the better mean rank
    other: str
    a12: float  # the chance that its run beats the other's; a tie counts half
    p: float
    adjusted_p: float

    @property
    def winner(self) -> str | None:
        if self.adjusted_p >= SIGNIFICANT:
            return None
        return self.algorithm if self.a12 > 0.5 else self.other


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


def compare(final_costs: Mapping[str, Floats]) -> tuple[dict[str, float], list[Comparison]]:
    """Mean ranks from 0 (best) to 1, best first, and a test of every two algorithms."""
    pooled = ranks(np.concatenate(list(final_costs.values())))
    parts = np.split((pooled - 0.5) / len(pooled), np.cumsum([len(c) for c in final_costs.values()])[:-1])
    mean_ranks = dict(
        sorted(zip(final_costs, (float(p.mean()) for p in parts), strict=True), key=lambda e: e[::-1])
    )
    duels = list(itertools.combinations(mean_ranks, 2))
    tests = [mann_whitney(final_costs[a], final_costs[b]) for a, b in duels]
    adjusted = holm([p for _, p in tests])
    return mean_ranks, [Comparison(*d, *t, p) for d, t, p in zip(duels, tests, adjusted, strict=True)]


def shared_projection(positions: Floats) -> Floats:
    """(rows, 2) scores on the first two components of the standardised (rows, columns) positions."""
    varies = np.ptp(positions, axis=0) > 0
    z = (positions - positions.mean(axis=0))[:, varies] / positions.std(axis=0)[varies]
    scores = np.zeros((len(z), 2))
    if varies.any():
        leading = z @ np.linalg.eigh(z.T @ z)[1][:, ::-1][:, :2]
        scores[:, : leading.shape[1]] = leading * np.where(leading[0] < 0, -1, 1)
    return scores
