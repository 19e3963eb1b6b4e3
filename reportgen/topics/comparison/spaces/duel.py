"""Whether one search did better than another, given one run of each."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats

EARLY = 10  # the trials that samplers commonly draw at random
LEVEL = 0.05
SWEEP = 1 / 3  # of the leader's trials
SCATTER = 0.35  # of a search's early scatter, that it must have kept


@dataclass(frozen=True)
class Lead:
    among: int  # the leader's trials that were looked at
    ahead: int  # those of them that beat all the other's
    p: float | None  # None for a sweep, which is a rule and no test


def duel(
    costs: Floats, other: Floats, both_explore: bool, is_ordered: bool = True, tests: int = 1
) -> Lead | None:
    """The evidence that the first search did better, if it is enough. They have equally many trials."""
    early = first(costs, min(len(costs), EARLY), is_ordered)
    if (p := tests * precedence(early, other)) < LEVEL:
        return Lead(len(early), _ahead(early, other), p)
    is_sweep = len(costs) >= 2 * EARLY and _ahead(costs, other) >= SWEEP * len(costs)
    if is_sweep and is_ordered and both_explore:
        return Lead(len(costs), _ahead(costs, other), None)
    return None


def explores(tried: Iterable[Floats]) -> bool:
    """Given each variable's values in order. A search that has settled may be in a lucky local optimum."""
    kept = [
        values[-len(values) // 3 :].std() / early
        for values in tried
        if len(values) > EARLY and (early := values[:EARLY].std())
    ]
    return bool(kept and np.median(kept) > SCATTER)


def _ahead(costs: Floats, other: Floats) -> int:
    """Equal costs count once, since they may be copies."""
    return len(np.unique(costs[costs < other.min()]))


def precedence(early: Floats, other: Floats) -> float:
    """The two-sided p-value of so many early trials' beating all the other's, were all drawn alike."""
    ahead = _ahead(early, other)
    return min(1.0, 2 * math.comb(len(early), ahead) / math.comb(len(early) + len(other), ahead))


def first(costs: Floats, count: int, is_ordered: bool) -> Floats:
    """Trials in no order of time are thinned evenly by rank."""
    if is_ordered:
        return costs[:count]
    return np.sort(costs)[((np.arange(count) + 0.5) * len(costs) / count).astype(np.intp)]
