"""How a column's values are spread, and how well other columns predict them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.sampling import ranks
from reportgen.read.parsing.columns import Column
from reportgen.read.parsing.table import Table

MOST_ROWS = 2000  # that are looked at
_MOST_LEVELS, _FIRST_ROWS = 24, 40
_MOST_FEATURES, _KEPT = 150, 0.4


@dataclass(frozen=True)
class Shape:
    values: Floats  # a word is its code, and a blank is NaN
    is_text: bool

    @classmethod
    def of(cls, column: Column) -> "Shape":
        rows = slice(0, MOST_ROWS)
        if not column.words or not np.isnan(column.numbers[rows]).all():
            return cls(np.where(np.isfinite(column.numbers[rows]), column.numbers[rows], np.nan), False)
        return cls(np.where(column.codes[rows] >= 0, column.codes[rows], np.nan), True)

    @cached_property
    def known(self) -> Floats:
        return self.values[~np.isnan(self.values)]

    @cached_property
    def _levels(self) -> tuple[Floats, Floats]:
        levels, counts = np.unique(self.known, return_counts=True)
        return levels, counts / max(1, counts.sum())

    @property
    def levels(self) -> Floats:
        return self._levels[0]

    @cached_property
    def has_few_levels(self) -> bool:
        """Its values recur, or are kept from row to row while other settings are changed by hand."""
        if len(self.levels) <= min(_MOST_LEVELS, len(self.known) / 2):
            return len(self.levels) > 1
        return len(self.known) > 1 and self.is_round and (self.known[1:] == self.known[:-1]).mean() > _KEPT

    @property
    def is_varied(self) -> bool:
        return len(self.levels) > 1 and not self.has_few_levels

    @property
    def is_even(self) -> bool:
        shares = self._levels[1]
        return len(shares) > 1 and bool(np.exp(-shares @ np.log(shares)) >= 0.85 * len(shares))

    @property
    def is_round(self) -> bool:
        """As the values that people type are."""
        return all(_is_round(value) or abs(value) % 32 == 0 for value in self.levels[:50].tolist())

    @property
    def starts_round(self) -> bool:
        """As a local search does, from a point that somebody typed."""
        if not self.is_varied or self.is_round:
            return False
        return all(map(_is_round, self.known[:3].tolist()))

    @property
    def drifts(self) -> bool:
        return bool(np.mean(self.ranked[1:] * self.ranked[:-1]) > 0.6)

    @property
    def is_chosen(self) -> bool:
        """A few round values or labels, which is how a setting looks whatever it is called."""
        return self.has_few_levels and (self.is_text or self.is_round)

    @property
    def fills_a_range(self) -> bool:
        """Evenly in its first rows, on a linear or a logarithmic scale, by Kolmogorov's distance."""
        first = np.sort(self.known[:_FIRST_ROWS]) / 2  # halved, so that the range is finite
        scales = [first, np.log(first)] if len(first) and first[0] > 0 else [first]
        even = np.linspace(0, 1, len(first))
        return any(
            np.abs((scale - scale[0]) / np.ptp(scale) - even).max() < 1.1 / np.sqrt(len(first))
            for scale in scales
            if len(scale) > 2 and np.ptp(scale)
        )

    @property
    def order(self) -> int:
        """1 if it never falls, -1 if it never rises, given too many changes for chance; otherwise 0."""
        rises, falls = (self.known[1:] > self.known[:-1]).sum(), (self.known[1:] < self.known[:-1]).sum()
        return int(np.sign(rises - falls)) if min(rises, falls) == 0 and rises + falls >= 5 else 0

    @cached_property
    def ranked(self) -> Floats:
        """With a mean of 0 and a variance of 1; a blank is 0."""
        ranked, is_known = np.zeros(len(self.values)), ~np.isnan(self.values)
        if len(self.levels) > 1:
            own = ranks(self.known)
            ranked[is_known] = (own - own.mean()) / own.std()
        return ranked

    @cached_property
    def scaled(self) -> Floats:
        """As `ranked`, of the values themselves."""
        values = self.values / max(np.abs(self.known).max(initial=0), 1e-300)
        spread = np.nanstd(values) if len(self.levels) > 1 else 0
        return np.asarray(np.nan_to_num((values - np.nanmean(values)) / spread) if spread else self.ranked)

    def features(self) -> Floats:
        if self.is_text or len(self.levels) <= 4:
            return np.asarray(self.values[:, None] == self.levels[:_MOST_LEVELS], np.float64)
        return np.column_stack([self.ranked, self.ranked**2 / 2])


def shapes_of(table: Table, titles: Iterable[str]) -> dict[str, Shape]:
    """Of those columns that hold one value in a cell."""
    return {name: Shape.of(column) for name in titles if isinstance(column := table.columns[name], Column)}


def _is_round(value: float) -> bool:
    return math.isclose(float(f"{value:.3g}"), value, rel_tol=1e-9)


def agreement(one: Shape, other: Shape) -> float:
    """Spearman's correlation."""
    return float(one.ranked @ other.ranked) / max(1, min(len(one.known), len(other.known)))


def explained(target: Shape, others: Sequence[Shape], rows: int) -> float:
    """The share of its ranks' variance that a sum of the others' effects predicts."""
    kept = np.flatnonzero(~np.isnan(target.values))[:rows]
    return _predicted(target.ranked[kept], np.hstack([other.features()[kept] for other in others]))


def explained_in_steps(target: Shape, others: Sequence[Shape], rows: int) -> float:
    """The same of its changes from row to row, since along a search every column predicts every other."""
    kept = np.flatnonzero(~np.isnan(target.values))[:rows]
    shares = []
    for y, blocks in (
        (target.ranked, [other.features() for other in others]),
        (target.scaled, [other.features() if other.is_text else other.scaled[:, None] for other in others]),
    ):
        steps = np.diff(np.hstack([y[:, None], *blocks])[kept], axis=0)
        steps = steps[steps.any(axis=1)]
        shares.append(_predicted(steps[:, 0], steps[:, 1:]))
    return max(shares)


def _predicted(y: Floats, features: Floats) -> float:
    """By ridge regression, leaving out one row at a time."""
    if len(y) < 8 or y.var() < 1e-12:
        return 0.0
    features, y = (features - features.mean(axis=0))[:, :_MOST_FEATURES], y - y.mean()
    hat = features @ np.linalg.solve(features.T @ features + 0.1 * np.eye(features.shape[1]), features.T)
    errors = (y - hat @ y) / np.maximum(1 - np.diag(hat) - 1 / len(y), 1e-6)
    return max(0.0, 1 - float(np.mean(errors**2) / y.var()))
