"""The outputs that the search does not need, kept aside until its runs are stored."""

from collections.abc import Mapping
from typing import NamedTuple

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
    words = (np.column_stack([x, fitness]).astype(np.float64) + 0.0).view(np.uint64)
    words = words + np.arange(1, words.shape[1] + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):  # SplitMix64
        words = (words ^ (words >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(words.sum(axis=1, dtype=np.uint64))


class OutputLog:
    def __init__(self) -> None:
        self._batches: list[Measured] = []

    def add(self, measured: Measured) -> None:
        self._batches.append(measured)
