"""Rows with the same settings are tests of one design."""

import functools

import numpy as np

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.numerics.magnitude import units_of
from reportgen.numerics.sampling import first_of_each

LAST_DIGITS = 2e-6  # of a value: in single precision they depend on its place in a batch
OF_RANGE = 1e-3


class DesignMeans:
    """`values` are (rows, columns), and finite. Designs are numbered as they first appear."""

    def __init__(self, x: Floats, values: Floats) -> None:
        settings = np.ascontiguousarray(np.where(np.isnan(x), np.inf, x + 0.0))
        keys = settings.view(np.dtype((np.void, settings.itemsize * settings.shape[1]))).ravel()
        _, first, design = np.unique(keys, return_index=True, return_inverse=True)
        self.first: Ints = np.sort(first)  # (designs,) rows
        self.design: Ints = np.searchsorted(self.first, first[design])  # (rows,)
        self._values = values.astype(np.float64)

    def _sums(self, values: Floats, design: Ints) -> Floats:
        return np.column_stack([np.bincount(design, column, len(self.first)) for column in values.T])

    def mean_of(self, values: Floats) -> Floats:
        """(designs, columns). Taken about the first test, so that equal tests give exactly their value."""
        shares = (values / 2 - values[self.first][self.design] / 2) / np.bincount(self.design)[
            self.design, None
        ]
        return np.asarray(2 * (values[self.first] / 2 + self._sums(shares, self.design)))

    @functools.cached_property
    def means(self) -> Floats:
        return self.mean_of(self._values)

    def mostly(self, holds: Bools) -> Bools:
        """(designs,) whether it holds in at least half of the tests."""
        return np.asarray(2 * np.bincount(self.design, holds) >= np.bincount(self.design))

    @functools.cached_property
    def are_noisy(self) -> bool:
        """Some design's tests differ, and not just in their last digits."""
        if len(self.first) == len(self.design):
            return False
        halves = self._values / 2
        allowed = np.minimum(LAST_DIGITS * np.abs(halves), OF_RANGE * np.ptp(halves, axis=0))
        return bool((np.abs(halves - halves[self.first][self.design]) > allowed).any())

    @functools.cached_property
    def _distinct(self) -> Ints:
        """A row that was copied, as a survivor is in each generation, is no new test."""
        return first_of_each(np.column_stack([self.design, self._values]))

    @functools.cached_property
    def counts(self) -> Ints:
        return np.bincount(self.design[self._distinct])

    def noise(self, among: Bools | None = None) -> Floats:
        """(columns,) one test's standard deviation, pooled over these designs; 0 if none was repeated."""
        design, values = self.design[self._distinct], self._values[self._distinct]
        if among is not None:
            design, values = design[among[design]], values[among[design]]
        if not (freedom := len(design) - len(np.unique(design))):
            return np.zeros(values.shape[1])
        units = units_of(values)
        values = values / units
        apart = values - (self._sums(values, design) / self.counts[:, None])[design]
        return np.asarray(units[0] * np.sqrt((apart**2).sum(axis=0) / freedom))
