"""Correlations with their p-values."""

import itertools
from dataclasses import dataclass

import numpy as np
import scipy

from reportgen.core.arrays import Floats
from reportgen.numerics.magnitude import unit_of
from reportgen.numerics.sampling import ranks

EXACT_POINTS = 8


@dataclass(frozen=True)
class Correlation:
    spearman: float
    spearman_p: float
    pearson: float
    pearson_p: float
    points: int


def correlate(first: Floats, second: Floats) -> Correlation | None:
    """None where either is constant, or there are too few points."""
    known = np.isfinite(first) & np.isfinite(second)
    first, second, points = first[known], second[known], int(known.sum())
    if points < 4 or min(np.ptp(first), np.ptp(second)) < 1e-12:
        return None

    def with_p(a: Floats, b: Floats) -> tuple[float, float]:
        r = float(np.corrcoef(a / unit_of(a), b / unit_of(b))[0, 1])
        return r, float(
            2 * scipy.special.stdtr(points - 2, -abs(r) * np.sqrt((points - 2) / max(1 - r * r, 1e-300)))
        )

    spearman, spearman_p = with_p(ranks(first), ranks(second))
    if points <= EXACT_POINTS:
        spearman_p = _permutation_p(ranks(first), ranks(second))
    return Correlation(spearman, spearman_p, *with_p(first, second), points)


def _permutation_p(first: Floats, second: Floats) -> float:
    """With few points Student's approximation gives p-values that no ordering of them could."""
    products = np.abs(np.array(list(itertools.permutations(first))) @ (second - second.mean()))
    return float(np.mean(products >= products[0] - 1e-9))
