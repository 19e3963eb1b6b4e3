"""Operators that several real-valued algorithms share. All work in the unit cube."""

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.optimise.population import Population, pick
from reportgen.optimise.streams import Streams

_ODD = np.uint64(0x9E3779B97F4A7C15)


def where_in_rows(chosen: Bools) -> tuple[Ints, Ints]:
    """As `nonzero` without the last column, which it clears; this way is several times faster."""
    chosen[:, -1] = False
    places = np.flatnonzero(chosen)
    rows = places // chosen.shape[1]
    return rows, places - rows * chosen.shape[1]


def _sorted_with_places(keys: NDArray[np.uint64]) -> tuple[NDArray[np.uint64], Ints]:
    """Along the last axis. The places ride in the keys' last bits, which is faster than `argsort`."""
    mask = np.uint64((1 << keys.shape[-1].bit_length()) - 1)
    packed = keys & ~mask
    packed |= np.arange(keys.shape[-1], dtype=np.uint64)
    packed.sort()
    return packed & ~mask, (packed & mask).view(np.int64)


def shuffles(draws: Floats) -> Ints:
    """The order of uniform numbers along their last axis."""
    return _sorted_with_places(draws.view(np.uint64))[1]


def mutate_polynomially(
    x: Floats, streams: Streams, probability: float, eta: float | Floats, at_least_once: bool = False
) -> None:
    """Deb's bounded polynomial mutation, in place. `eta` is one number, or one for each run."""
    _, size, dimension = x.shape
    run, member = np.nonzero(streams.uniform(size) < probability)
    draws = streams.uniform_for(run, dimension + 1)
    rate = min(0.5, 1 / dimension)
    row, column = where_in_rows(draws < rate)
    # A draw that fell below the rate is still uniform below it, so it can set the step as well.
    u = draws.take(row * (dimension + 1) + column) / rate
    if at_least_once:
        missed = np.flatnonzero(np.bincount(row, minlength=len(run)) == 0)
        forced_u, forced_column = np.modf(draws[missed, dimension] * dimension)
        row, u = np.concatenate([row, missed]), np.concatenate([u, forced_u])
        column = np.concatenate([column, forced_column.astype(np.intp)])
    place = (run * size + member)[row] * dimension + column
    value, power = x.take(place), (eta[run[row]] if isinstance(eta, np.ndarray) else eta) + 1
    down = u <= 0.5
    tail = 2 * np.minimum(u, 1 - u)
    step = 1 - (tail + (1 - tail) * np.where(down, 1 - value, value) ** power) ** (1 / power)
    x.put(place, np.clip(value + (1.0 - 2 * down) * step, 0, 1))


def repair_towards(x: Floats, origin: Floats, streams: Streams) -> None:
    """Put each coordinate that left the cube anywhere between that bound and `origin`, in place."""
    outside = np.flatnonzero((x < 0) | (x > 1))
    if len(outside):
        bound = x.take(outside) > 1
        share = streams.uniform_for(outside // x[0].size, 1)[:, 0]
        x.put(outside, bound + share * (origin.take(outside) - bound))


def fingerprints(x: Floats) -> Floats:
    """One number a solution, equal for equal solutions."""
    return np.asarray(np.einsum("rsd,d->rs", x, np.sqrt(np.arange(2, x.shape[2] + 2) + np.pi)))


def repeats(known: Floats, new: Floats) -> Bools:
    """Which of the `new` fingerprints equal a known one, or an earlier new one, of the same run."""
    both = np.concatenate([known, new], axis=1)
    # The product spreads the last bits over the others, so that two neighbouring numbers stay apart.
    keys, places = _sorted_with_places(both.view(np.uint64) * _ODD)
    runs, ranks = np.divmod(np.flatnonzero(keys[:, 1:] == keys[:, :-1]), both.shape[1] - 1)
    repeated = np.zeros(both.shape, bool)
    repeated[runs, places[runs, ranks + 1]] = True
    return repeated[:, known.shape[1] :]


def replace_if_better(population: Population, offspring: Population) -> Population:
    """Each child takes its parent's place if it is strictly better and no duplicate."""
    better = offspring.cost < population.cost
    better &= ~repeats(fingerprints(population.x), fingerprints(offspring.x))
    return population.replaced(offspring, np.flatnonzero(better))


def best_of(population: Population) -> Floats:
    """(runs, variables)."""
    return pick(population.x, population.cost.argmin(axis=1))
