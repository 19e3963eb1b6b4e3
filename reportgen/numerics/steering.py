"""A permutation test of whether the order of a run's rows means anything."""

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.numerics.sampling import ranks

SHUFFLES = 999
LAGS = 5


def distances(x: Floats, is_discrete: Bools) -> Floats:
    """(rows, rows). The root of each gap lets one variable that has settled show among many that have not."""
    total = np.zeros((len(x), len(x)))
    for column, is_label in zip(x.T / 2, is_discrete, strict=True):  # halved, so that no gap overflows
        gaps, is_blank = np.nan_to_num(np.abs(column[:, None] - column)), np.isnan(column)
        total += gaps > 0 if is_label else np.sqrt(gaps / (gaps.max() or 1))
        total += is_blank[:, None] != is_blank
    return total


def signs_of_search(apart: Floats, cost: Floats) -> Floats:
    """(4, 1 + SHUFFLES) standard scores, of the rows' own order and then of shuffled ones.

    Late rows are crowded; late rows are good; a row is near the best before it; and near the last few.
    Runs of one length get the same shuffles, so a run that is repeated adds no evidence.
    """
    rows = np.arange(len(cost))
    orders = np.vstack([rows, np.random.default_rng(0).permuted(np.tile(rows, (SHUFFLES, 1)), axis=1)])
    by_cost = np.lexsort((np.random.default_rng(1).random(len(cost)), cost))  # ties must not go by time
    leaders = by_cost[np.minimum.accumulate(np.argsort(by_cost)[orders], axis=1)]
    sums = np.array(
        [
            ranks(apart.sum(axis=1).round(9))[orders] @ np.sqrt(rows),
            ranks(cost)[orders] @ np.sqrt(rows),
            apart[orders[:, 1:], leaders[:, :-1]].sum(axis=1),
            sum(apart[orders[:, lag:], orders[:, :-lag]].sum(axis=1) for lag in range(1, LAGS + 1)),
        ]
    )
    mean, spread = sums.mean(axis=1, keepdims=True), sums.std(axis=1, keepdims=True)
    return np.asarray((mean - sums) / np.where(spread > 1e-9 * mean, spread, np.inf))


def p_value(signs: Floats) -> float:
    """The share of the orders that show these signs as strongly as the first."""
    strength = (np.maximum(signs, 0) ** 2).sum(axis=0)
    return float(np.mean(strength >= strength[0] - 1e-9))
