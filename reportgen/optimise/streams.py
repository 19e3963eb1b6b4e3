"""Random numbers for many runs at once, each run from a stream of its own."""

import math
import random
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.names import digest
from reportgen.optimise import compiled

Generators = Sequence[np.random.Generator]  # one for each run

STOCK = 8192  # numbers for each run


def run_seed(seed: int, kind: str, run: int) -> np.random.SeedSequence:
    # The kind keeps two algorithms from sharing first populations, which would pair their results.
    return np.random.SeedSequence(seed, spawn_key=(zlib.crc32(kind.encode()), run))


def other_seed(seed: int, purpose: str) -> int:
    """For runs that must share nothing with the study's."""
    return int(digest([seed, purpose]), 16) >> 1


@contextmanager
def seeded_globals(seed: int) -> Iterator[None]:
    """pycma, some of pymoo and many other libraries draw from the global generators."""
    numpys, pythons = np.random.get_state(), random.getstate()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(numpys)  # noqa: NPY002
        random.setstate(pythons)


class _Stock:
    """Uniform numbers drawn ahead, since a call to a generator costs as much as 600 numbers."""

    def __init__(self, generators: list[np.random.Generator], size: int) -> None:
        self.generators, self.size = generators, size
        self._values = np.empty((len(generators), size))
        self._used = np.full(len(generators), size)

    @cached_property
    def listed(self) -> Generators:
        from reportgen.optimise.generator_lists import listed

        return listed(self.generators)

    def rows(self, owners: Ints, width: int) -> Floats:
        """(len(owners), width): the next numbers of each row's run. `owners` is sorted."""
        counts = np.bincount(owners, minlength=len(self._used))
        wanted = counts * width
        if wanted.max(initial=width) >= self.size // 2:
            values = np.empty((len(owners), width))
            for run, end in enumerate(np.cumsum(counts).tolist()):
                self._fill(values[end - counts[run] : end].reshape(-1), run)
            return values
        for run in np.flatnonzero(self._used + wanted > self.size).tolist():
            self._fill(self._values[run], run)
            self._used[run] = 0
        firsts = np.arange(0, self._values.size, self.size) + self._used - (np.cumsum(wanted) - wanted)
        self._used += wanted
        windows = np.ndarray((self._values.size - width + 1, width), np.float64, self._values, 0, (8, 8))
        return np.asarray(windows[firsts[owners] + np.arange(len(owners)) * width])

    def _fill(self, values: Floats, run: int) -> None:
        left = self._values[run, self._used[run] :][: len(values)]
        values[: len(left)] = left
        self._used[run] += len(left)
        self.generators[run].random(out=values[len(left) :])


@dataclass(frozen=True)
class Streams:
    stock: _Stock
    runs: Ints  # its generators that are in use, in order

    @classmethod
    def for_runs(cls, seed: int, kind: str, runs: Iterable[int], ahead: bool = False) -> "Streams":
        generators = [np.random.Generator(np.random.SFC64(run_seed(seed, kind, run))) for run in runs]
        size = STOCK if ahead and not compiled.is_on() else 0  # a kernel's calls are cheap
        return cls(_Stock(generators, size), np.arange(len(generators)))

    @cached_property
    def generators(self) -> Generators:
        """For kernels to draw from."""
        from reportgen.optimise.generator_lists import picked

        return picked(self.stock.listed, self.runs)  # type: ignore[no-any-return]

    def __len__(self) -> int:
        return len(self.runs)

    def only(self, runs: Ints) -> "Streams":
        """`runs` is sorted."""
        return Streams(self.stock, self.runs[runs])

    def uniform(self, *shape: int) -> Floats:
        """(runs, *shape) numbers in [0, 1)."""
        return self.uniform_for(np.arange(len(self)), *shape)

    def uniform_for(self, owners: Ints, *shape: int) -> Floats:
        """(len(owners), *shape) numbers, each row from the run that `owners`, which is sorted, names."""
        if compiled.is_on():
            return _uniform_kernel(self.generators, owners, math.prod(shape)).reshape(len(owners), *shape)
        return self.stock.rows(self.runs[owners], math.prod(shape)).reshape(len(owners), *shape)

    def normal(self, *shape: int) -> Floats:
        assert not self.stock.size, "after drawing ahead, a run's numbers would depend on its batch"
        if compiled.is_on():
            return _normal_kernel(self.generators, math.prod(shape)).reshape(len(self), *shape)
        values = np.empty((len(self), *shape))
        for run, row in zip(self.runs.tolist(), values, strict=True):
            self.stock.generators[run].standard_normal(out=row)
        return values


@compiled.kernel
def _uniform_kernel(generators: Generators, owners: Ints, width: int) -> Floats:
    values = np.empty((len(owners), width))
    for row, run in enumerate(owners):
        generator = generators[run]
        for column in range(width):
            values[row, column] = generator.random()
    return values


@compiled.kernel
def _normal_kernel(generators: Generators, width: int) -> Floats:
    values = np.empty((len(generators), width))
    for run, generator in enumerate(generators):
        for column in range(width):
            values[run, column] = generator.standard_normal()
    return values
