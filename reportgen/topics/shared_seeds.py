"""Designs that were run on the same seeds, and so can be compared seed by seed."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.core.arrays import Floats, Ints

SHARED = 0.8  # of the table of designs and seeds must be filled
BY_CHANCE = 0.01
LEAST_LEADERS = 5
STEADY = 9  # degrees of freedom, below which a pair's variance borrows from the leaders'
TAIL = 0.025
ANY_RIVAL = 0.05  # the chance of ruling out the true best


@dataclass(frozen=True)
class SharedSeeds:
    cost: Floats  # (designs, seeds), best mean first; NaN where one was not run
    of_seed: float  # the variance between seeds, among the leaders
    residual: float  # and the variance that is left
    freedom: int  # of that

    def gaps(self, others: Ints, best: int) -> tuple[Floats, Floats, Floats]:
        """How much worse the others are: the mean, its error and its freedom. NaN under two shared seeds."""
        gaps = self.cost[others] - self.cost[best]
        size = np.isfinite(gaps).sum(axis=1).astype(float)
        size[size < 2] = np.nan
        mean = np.nansum(gaps, axis=1) / size
        squares = np.nansum((gaps - mean[:, None]) ** 2, axis=1)
        lent = np.clip(np.minimum(STEADY, self.freedom) - (size - 1), 0, None)
        variance = np.maximum(squares / (size - 1), (squares + 2 * lent * self.residual) / (size - 1 + lent))
        return mean, np.sqrt(variance / size), size - 1 + lent

    def reach(self, others: Ints, best: int, tail: float) -> tuple[Floats, Floats]:
        """The gaps, and half their intervals."""
        gap, error, freedom = self.gaps(others, best)
        return gap, error * special.stdtrit(freedom, 1 - tail)

    def contenders(self, best: int) -> int:
        """The other designs that might as well have come first."""
        others = np.delete(np.arange(len(self.cost)), best)
        gap, reach = self.reach(others, best, TAIL / len(others))
        return int((~(gap > reach)).sum())

    def tail_for_ties(self, best: int) -> float:
        return min(TAIL, ANY_RIVAL / max(1, self.contenders(best)))

    def fresh_reach(self, sd: Floats) -> Floats:
        """Half the interval for a run on a new seed. However many designs there are, the seeds stay few."""
        size = self.cost.shape[1]
        total = self.of_seed + self.residual
        freedom = 1 / ((self.of_seed / total) ** 2 / (size - 1) + (self.residual / total) ** 2 / self.freedom)
        return np.asarray(np.sqrt(sd**2 + self.of_seed / size) * special.stdtrit(freedom, 1 - TAIL))


def shared_seeds(design: Ints, seed: Ints, cost: Floats) -> SharedSeeds | None:
    """None unless nearly every design had the same seeds, and a seed moves the leaders' results together."""
    is_known = seed >= 0
    labels, place = np.unique(seed[is_known], return_inverse=True)
    shape = (int(design.max()) + 1, len(labels))
    if min(shape) < 2 or is_known.sum() < SHARED * shape[0] * shape[1]:
        return None
    cell = design[is_known] * shape[1] + place
    count = np.bincount(cell, minlength=shape[0] * shape[1])
    if np.mean(count > 0) < SHARED:
        return None
    table = (np.bincount(cell, cost[is_known], len(count)) / np.where(count, count, np.nan)).reshape(shape)
    leaders = table[np.isfinite(table).any(axis=1)][: max(LEAST_LEADERS, shape[0] // 4)]
    leaders = leaders[:, np.isfinite(leaders).any(axis=0)]
    # A two-way analysis of variance, by alternating means since cells may be missing.
    centred = left = leaders - np.nanmean(leaders, axis=1, keepdims=True)
    for axis in (0, 1) * 5:
        left = left - np.nanmean(left, axis=axis, keepdims=True)
    between, freedom = leaders.shape[1] - 1, int(np.isfinite(leaders).sum()) - sum(leaders.shape) + 1
    if min(between, freedom) < 1:
        return None
    residual = float(np.nansum(left**2)) / freedom
    explained = float(np.nansum(centred**2) - np.nansum(left**2)) / between
    if explained <= residual * special.fdtri(between, freedom, 1 - BY_CHANCE):
        return None
    return SharedSeeds(table, (explained - residual) / len(leaders), residual, freedom)
