"""Choosing among rows, ranking and averaging them, and telling how they were laid out."""

import math

import numpy as np

from reportgen.core.arrays import Floats, Ints

FULL_GRID = 0.8
MOST_GRID_ROWS = 200_000


def spread_over(count: int, most: int) -> Ints:
    """At most about `most` of range(count), dense at the start, where most happens."""
    if count <= most:
        return np.arange(count)
    even, dense = np.linspace(0, count - 1, most // 2), np.geomspace(1, count, most * 3 // 5) - 1
    return np.unique(np.round(np.concatenate([even, dense])).astype(np.intp))


def batches(rows: int, width: int) -> list[slice]:
    """Of at most a million values, so that a wide table's intermediate copies stay small."""
    step = max(1, 1_000_000 // max(1, width))
    return [slice(start, start + step) for start in range(0, max(1, rows), step)]


def first_of_each(x: Floats | Ints) -> Ints:
    """The rows at which each distinct solution first appears."""
    rows = np.ascontiguousarray(x).view(np.dtype((np.void, x.itemsize * x.shape[1]))).ravel()
    return np.sort(np.unique(rows, return_index=True)[1])


def by_merit(x: Floats, cost: Floats) -> Ints:
    """The rows, best first. Ties go by their values, so the order that they came in plays no part."""
    is_tied = len(np.unique(cost)) < len(cost)
    return np.lexsort((*x.T, *np.sort(x, axis=1).T, cost) if is_tied else (cost,))


def mean_of_known(values: Floats) -> Floats:
    """The mean over the first axis that skips NaN, and is NaN where nothing is known."""
    known = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.where(known, values, 0).sum(axis=0) / known.sum(axis=0))


def places(values: Floats, among: Floats, precision: float = 0) -> tuple[Ints, Ints]:
    """For each value, how many of `among` lie clearly below it, and how many tie with it."""
    ordered = np.sort(among)
    below = np.searchsorted(ordered, values - precision, side="left")
    return below, np.searchsorted(ordered, values + precision, side="right") - below


def ranks(values: Floats, precision: float = 0) -> Floats:
    """From 1. Values no further apart than `precision` tie, and share their mean rank."""
    below, tied = places(values, values, precision)
    return np.asarray(below + (tied + 1) / 2, np.float64)


def is_grid(x: Floats) -> bool:
    """Most combinations of two or more variables' values, each tried equally often."""
    if len(x) > MOST_GRID_ROWS:
        return False
    x, levels = np.nan_to_num(x, nan=np.inf), []
    for column in x.T:
        levels.append(len(np.unique(column)))
        if math.prod(levels) * FULL_GRID > len(x):
            return False
    repeats = np.unique(x, axis=0, return_counts=True)[1]
    is_full = (repeats == repeats.max()).sum() >= FULL_GRID * math.prod(levels)
    return bool(is_full and sum(count > 1 for count in levels) > 1)


def is_constant(x: Floats) -> bool:
    """Every row is the same as the first, blanks included."""
    return all(np.array_equal(rows, np.broadcast_to(x[0], rows.shape), equal_nan=True) for rows in (x[-1], x))
