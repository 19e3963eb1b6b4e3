"""Comparing several algorithms on one problem."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.rank_tests import SIGNIFICANT, holm, mann_whitney
from reportgen.numerics.sampling import places, ranks

EFFECTS = ((0.21, "large"), (0.14, "medium"), (0.06, "small"), (0.0, "negligible"))  # of |A12 - 0.5|


@dataclass(frozen=True)
class Comparison:
    algorithm: str  # the one with the better mean rank
    other: str
    a12: float  # the chance that its run beats the other's; a tie counts half
    p: float
    adjusted_p: float
    wins: float  # the share of all pairings of runs that it won outright
    ties: float

    @property
    def winner(self) -> str | None:
        if self.adjusted_p >= SIGNIFICANT:
            return None
        return self.algorithm if self.a12 > 0.5 else self.other

    @property
    def effect(self) -> str:
        if self.winner is None:
            return "not significant"
        return next(word for least, word in EFFECTS if abs(self.a12 - 0.5) >= least)


def compare(
    final_costs: Mapping[str, Floats], precision: float = 0
) -> tuple[dict[str, float], list[Comparison]]:
    """Mean ranks from 0 (best) to 1, best first, and a test of every two algorithms."""
    pooled = ranks(np.concatenate(list(final_costs.values())), precision)
    parts = np.split((pooled - 0.5) / len(pooled), np.cumsum([len(c) for c in final_costs.values()])[:-1])
    mean_ranks = dict(
        sorted(zip(final_costs, (float(p.mean()) for p in parts), strict=True), key=lambda e: e[::-1])
    )
    duels = list(itertools.combinations(mean_ranks, 2))
    tests = [mann_whitney(final_costs[a], final_costs[b], precision) for a, b in duels]
    adjusted = holm([p for _, p in tests])
    return mean_ranks, [
        Comparison(a, b, *test, p, *_wins_and_ties(final_costs[a], final_costs[b], precision))
        for (a, b), test, p in zip(duels, tests, adjusted, strict=True)
    ]


def _wins_and_ties(first: Floats, second: Floats, precision: float) -> tuple[float, float]:
    beaten_by, tied = places(second, first, precision)
    return float(beaten_by.mean()) / len(first), float(tied.mean()) / len(first)
