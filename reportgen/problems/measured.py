"""The outputs that the search does not need, kept aside until its runs are stored."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Floats

MOST_OUTPUTS = 100


class Measured(NamedTuple):
    """The other outputs of one batch of evaluations."""

    keys: NDArray[np.uint64]
    names: tuple[str, ...]
    values: Floats  # (rows, names)

    @classmethod
    def of(cls, x: Floats, fitness: Floats, columns: Mapping[str, Floats]) -> "Measured | None":
        names = tuple(columns)[:MOST_OUTPUTS]
        return (
            cls(keys_of(x, fitness), names, np.column_stack([columns[n] for n in names])) if names else None
        )


def keys_of(x: Floats, fitness: Floats) -> NDArray[np.uint64]:
    """A hash of each row. The fitness tells apart the calls of a noisy objective at one solution."""
    words: NDArray[Any] = (np.column_stack([x, fitness]).astype(np.float64) + 0.0).view(np.uint64)
    words += np.arange(1, words.shape[1] + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):  # SplitMix64
        words = (words ^ (words >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(words.sum(axis=1, dtype=np.uint64))


class OutputLog:
    """Engines copy, reorder and drop solutions, so a row's outputs are found again by its values."""

    def __init__(self) -> None:
        self._batches: list[Measured] = []
        self._places: dict[str, int] = {}
        self._sorted: tuple[NDArray[np.uint64], Floats] | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._places)[:MOST_OUTPUTS]

    def add(self, measured: Measured) -> None:
        self._batches.append(measured)
        self._sorted = None
        for name in measured.names:
            self._places.setdefault(name, len(self._places))

    def just_added(self, x: Floats, fitness: Floats) -> list[dict[str, float]]:
        """Each row's outputs by name; none unless it is of the last batch."""
        if not self._batches:
            return [{} for _ in x]
        keys, names, values = self._batches[-1]
        rows = dict(zip(keys.tolist(), values.tolist(), strict=True))
        return [dict(zip(names, rows.get(key, ()), strict=False)) for key in keys_of(x, fitness).tolist()]

    def find(self, x: Floats, fitness: Floats) -> Floats:
        """(rows, names), with NaN for what was never measured."""
        keys, values = self._sorted = self._sorted or self._sort()
        wanted = keys_of(x, fitness)
        rows = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        return np.where((keys[rows] == wanted)[:, None], values[rows], np.nan)

    def _sort(self) -> tuple[NDArray[np.uint64], Floats]:
        keys = np.concatenate([batch.keys for batch in self._batches])
        values, start = np.full((len(keys), len(self.names)), np.nan), 0
        for batch in self._batches:
            for name, column in zip(batch.names, batch.values.T, strict=True):
                if self._places[name] < MOST_OUTPUTS:
                    values[start : start + len(column), self._places[name]] = column
            start += len(batch.keys)
        order = np.argsort(keys, kind="stable")
        return keys[order], values[order]
