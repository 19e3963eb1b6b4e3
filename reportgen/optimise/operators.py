"""Operators that several real-valued algorithms share. All work in the unit cube."""

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.optimise import compiled
from reportgen.optimise.population import Population, pick
from reportgen.optimise.streams import Generators, Streams

_ODD = np.uint64(0x9E3779B97F4A7C15)


def where_in_rows(chosen: Bools) -> tuple[Ints, Ints]:
    """As `nonzero` without the last column, which it clears; this way is several times faster."""
    chosen[:, -1] = False
    places = np.flatnonzero(chosen)
    rows = places // chosen.shape[1]
    return rows, places - rows * chosen.shape[1]


def _place_bits(count: int) -> np.uint64:
    return np.uint64((1 << count.bit_length()) - 1)


def _sorted_with_places(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Along the last axis. The places ride in the keys' last bits, which is faster than `argsort`."""
    packed = keys & ~_place_bits(keys.shape[-1])
    packed |= np.arange(keys.shape[-1], dtype=np.uint64)
    packed.sort()
    return packed


def shuffles(draws: Floats) -> Ints:
    """The order of uniform numbers along their last axis."""
    packed = _sorted_with_places(draws.view(np.uint64))
    packed &= _place_bits(draws.shape[-1])
    return packed.view(np.int64)


def mutate_polynomially(
    x: Floats, streams: Streams, probability: float, eta: float | Floats, at_least_once: bool = False
) -> None:
    """Deb's bounded polynomial mutation, in place. `eta` is one number, or one for each run."""
    _, size, dimension = x.shape
    settings = size, dimension, float(probability), min(0.5, 1 / dimension), at_least_once
    if compiled.is_on():
        place, u = _mutations_kernel(streams.generators, *settings)
    else:
        place, u = _mutations(streams, *settings)
    value, power = x.take(place), (eta[place // x[0].size] if isinstance(eta, np.ndarray) else eta) + 1
    down = (u <= 0.5).astype(np.float64)
    tail = 2 * np.minimum(u, 1 - u)
    step = 1 - (tail + (1 - tail) * np.abs(down - value) ** power) ** (1 / power)
    x.put(place, np.clip(value + (1 - 2 * down) * step, 0, 1))


def _mutations(
    streams: Streams, size: int, dimension: int, probability: float, rate: float, at_least_once: bool
) -> tuple[Ints, Floats]:
    """The places that mutate, counted through all the runs, and a uniform number for each."""
    members = np.flatnonzero(streams.uniform(size) < probability)
    draws = streams.uniform_for(members // size, dimension + 1)
    row, column = where_in_rows(draws < rate)
    # A draw that fell below the rate is still uniform below it, so it can set the step as well.
    u = draws.take(row * (dimension + 1) + column) / rate
    if at_least_once:
        missed = np.flatnonzero(np.bincount(row, minlength=len(members)) == 0)
        forced_u, forced_column = np.modf(draws[missed, dimension] * dimension)
        row, u = np.concatenate([row, missed]), np.concatenate([u, forced_u])
        column = np.concatenate([column, forced_column.astype(np.intp)])
    return members[row] * dimension + column, u


@compiled.kernel
def _mutations_kernel(
    generators: Generators, size: int, dimension: int, probability: float, rate: float, at_least_once: bool
) -> tuple[Ints, Floats]:
    most = len(generators) * size * dimension
    places, u, count = np.empty(most, np.intp), np.empty(most), 0
    mutates = np.empty(size, np.bool_)
    for run, generator in enumerate(generators):
        for member in range(size):
            mutates[member] = generator.random() < probability
        for member in range(size):
            if not mutates[member]:
                continue
            first_place, before = (run * size + member) * dimension, count
            for column in range(dimension):
                draw = generator.random()
                places[count], u[count] = first_place + column, draw / rate
                count += draw < rate  # else it is overwritten, which is faster than a branch
            forced = generator.random() * dimension
            if at_least_once and count == before:
                places[count], u[count] = first_place + int(forced), forced - int(forced)
                count += 1
    return places[:count], u[:count]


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
    # The product spreads the last bits over the others, so that two neighbouring numbers stay apart.
    keys = np.concatenate([known, new], axis=1).view(np.uint64) * _ODD
    return (_seen_before_kernel if compiled.is_on() else _seen_before)(keys)[:, known.shape[1] :]


def _seen_before(keys: NDArray[np.uint64]) -> Bools:
    """Earlier in their row, apart from the last bits."""
    packed, last_bits = _sorted_with_places(keys), _place_bits(keys.shape[1])
    runs, ranks = np.divmod(np.flatnonzero(packed[:, 1:] ^ packed[:, :-1] <= last_bits), keys.shape[1] - 1)
    seen = np.zeros(keys.shape, bool)
    seen[runs, packed[runs, ranks + 1] & last_bits] = True
    return seen


@compiled.kernel
def _seen_before_kernel(keys: NDArray[np.uint64]) -> Bools:
    runs, count = keys.shape
    bits = 0
    while count >> bits:
        bits += 1
    seen, table = np.empty((runs, count), np.bool_), np.empty(16 << bits, np.int64)  # a sparse hash table
    for run in range(runs):
        table[:] = -1
        for place in range(count):
            key = np.int64(keys[run, place] >> np.uint64(bits))
            slot = np.int64(keys[run, place] >> np.uint64(60 - bits))
            while table[slot] != -1 and table[slot] != key:
                slot = (slot + 1) % len(table)
            seen[run, place] = table[slot] == key
            table[slot] = key
    return seen


def replace_if_better(population: Population, offspring: Population) -> Population:
    """Each child takes its parent's place if it is strictly better and no duplicate."""
    better = offspring.cost < population.cost
    better &= ~repeats(fingerprints(population.x), fingerprints(offspring.x))
    return population.replaced(offspring, np.flatnonzero(better))


def best_of(population: Population) -> Floats:
    """(runs, variables)."""
    return pick(population.x, population.cost.argmin(axis=1))
