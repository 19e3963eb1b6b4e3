"""Random numbers for many runs at once, each run from a stream of its own."""

import random
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.names import digest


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


@dataclass(frozen=True)
class Streams:
    generators: list[np.random.Generator]

    @classmethod
    def for_runs(cls, seed: int, kind: str, runs: Iterable[int]) -> "Streams":
        return cls([np.random.Generator(np.random.SFC64(run_seed(seed, kind, run))) for run in runs])

    def __len__(self) -> int:
        return len(self.generators)

    def only(self, runs: Ints) -> "Streams":
        return Streams([self.generators[run] for run in runs])

    def uniform(self, *shape: int) -> Floats:
        """(runs, *shape) numbers in [0, 1)."""
        values = np.empty((len(self), *shape))
        for generator, row in zip(self.generators, values, strict=True):
            generator.random(out=row)
        return values

    def normal(self, *shape: int) -> Floats:
        values = np.empty((len(self), *shape))
        for generator, row in zip(self.generators, values, strict=True):
            generator.standard_normal(out=row)
        return values

    def uniform_for(self, owners: Ints, *shape: int) -> Floats:
        """(len(owners), *shape) numbers, each row from the run that `owners`, which is sorted, names."""
        values = np.empty((len(owners), *shape))
        start = 0
        for generator, count in zip(self.generators, np.bincount(owners).tolist(), strict=False):
            if count:
                generator.random(out=values[start : start + count])
                start += count
        return values
