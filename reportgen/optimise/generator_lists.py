"""Lists of generators that kernels can take. Made from Python, they would be compiled in every process."""

from collections.abc import Sequence

import numpy as np
from numba import njit
from numba.typed import List

from reportgen.core.arrays import Ints

Generators = Sequence[np.random.Generator]


def listed(generators: Generators) -> Generators:
    whole: Generators = _alone(generators[0])
    for generator in generators[1:]:
        _append(whole, generator)
    return whole


@njit(cache=True)  # type: ignore[untyped-decorator]
def picked(generators: Generators, runs: Ints) -> Generators:
    some: list[np.random.Generator] = List()
    for run in runs:
        some.append(generators[run])
    return some


@njit(cache=True)  # type: ignore[untyped-decorator]
def _alone(generator: np.random.Generator) -> Generators:
    one: list[np.random.Generator] = List()
    one.append(generator)
    return one


@njit(cache=True)  # type: ignore[untyped-decorator]
def _append(generators: list[np.random.Generator], generator: np.random.Generator) -> None:
    generators.append(generator)
