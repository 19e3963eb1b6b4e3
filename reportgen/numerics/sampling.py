"""Choosing among rows, and averaging what is known of them."""

import numpy as np

from reportgen.core.arrays import Floats, Ints


def spread_over(count: int, most: int) -> Ints:
    """At most about `most` of range(count), dense at the start, where most happens."""
    if count <= most:
        return np.arange(count)
    even, dense = np.linspace(0, count - 1, most // 2), np.geomspace(1, count, most * 3 // 5) - 1
    return np.unique(np.round(np.concatenate([even, dense])).astype(np.intp))


def first_of_each(x: Floats) -> Ints:
    """The rows at which each distinct solution first appears."""
    rows = np.ascontiguousarray(x).view(np.dtype((np.void, x.itemsize * x.shape[1]))).ravel()
    return np.sort(np.unique(rows, return_index=True)[1])


def mean_of_known(values: Floats) -> Floats:
    """The mean over the first axis that skips NaN, and is NaN where nothing is known."""
    known = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.where(known, values, 0).sum(axis=0) / known.sum(axis=0))
