"""Friedman's test over several problems, and Nemenyi's critical difference (Demsar, 2006)."""

import functools
import math
from dataclasses import dataclass

import numpy as np
import scipy

from reportgen.core.arrays import Floats
from reportgen.numerics.rank_tests import SIGNIFICANT
from reportgen.numerics.sampling import ranks

FEW_RANKS = 200  # in all, up to which the chi-square approximation is checked
SHUFFLES = 4_000


@dataclass(frozen=True)
class Friedman:
    chi_square: float  # as the textbooks give it
    corrected: float  # for ties, as SciPy gives it
    p: float  # of the corrected statistic
    is_significant: bool

    @property
    def is_unreliable(self) -> bool:
        """Its p is small only because chi-square fits so few ranks badly."""
        return self.p < SIGNIFICANT and not self.is_significant


def tied_ranks(costs: Floats, precision: float = 0) -> Floats:
    """From 1. Neighbours within `precision` tie, so that ties are transitive, as the test needs."""
    order = np.argsort(costs)
    is_step = costs[order][1:] > costs[order][:-1] + precision
    levels = np.empty(len(costs))
    levels[order] = np.concatenate([[0], np.cumsum(is_step)])
    return ranks(levels)


def friedman(table: Floats) -> Friedman:
    """`table` has a row of ranks for each problem, or of their means, and a column for each algorithm."""
    n, k = table.shape
    centred = table - (k + 1) / 2
    between, total = float((centred.sum(axis=0) ** 2).sum()), float((centred**2).sum())
    corrected = (k - 1) * between / total if total else 0.0
    p = float(scipy.special.chdtrc(k - 1, corrected))
    is_significant = p < SIGNIFICANT
    if is_significant and table.size <= FEW_RANKS:  # four wins of four give p = 0.046, but happen once in 8
        shuffled = np.random.default_rng(0).permuted(np.tile(np.sort(centred), (SHUFFLES, 1, 1)), axis=2)
        as_large = (shuffled.sum(axis=1) ** 2).sum(axis=1) >= between - 1e-9
        is_significant = bool(as_large.mean() < SIGNIFICANT)
    return Friedman(12 * between / (n * k * (k + 1)), corrected, p, is_significant)


def critical_difference(algorithms: int, problems: int) -> float:
    """The least difference of two mean ranks that Nemenyi's test finds significant."""
    return _studentised_range(algorithms) * math.sqrt(algorithms * (algorithms + 1) / (12 * problems))


@functools.cache
def _studentised_range(algorithms: int) -> float:
    return float(scipy.stats.studentized_range.ppf(1 - SIGNIFICANT, algorithms, np.inf))
