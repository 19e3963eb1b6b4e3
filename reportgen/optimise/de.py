"""DE/rand/1/bin with the behaviour of pymoo's DE, which adds a polynomial mutation.

Storn and Price (1997), Differential evolution: a simple and efficient heuristic.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.optimise import compiled
from reportgen.optimise.algorithm import Algorithm, Trouble
from reportgen.optimise.operators import (
    mutate_polynomially,
    repair_towards,
    replace_if_better,
    shuffles,
    where_in_rows,
)
from reportgen.optimise.options import flag, number, rate, word
from reportgen.optimise.population import Population, pick
from reportgen.optimise.streams import Generators, Streams

MUTATION_ETA = 20.0
VARIANTS = [
    f"DE/{s}/{n}/{x}" for s in ("rand", "best", "target-to-best") for n in (1, 2) for x in ("bin", "exp")
]


@dataclass(frozen=True)
class Options:
    CR: float = rate(0.9)
    F: float = number(0.5, 0, 2)
    prob_mut: float = rate(0.1)
    variant: str = word("DE/rand/1/bin", VARIANTS, batched=False)
    jitter: bool = flag(False, batched=False)


class DifferentialEvolution(Algorithm[Options]):
    name = "DE"
    description = "Differential evolution, which moves each solution by the difference between two others"
    options_type = Options
    draws_ahead = True

    @classmethod
    def remedies(cls, options: Options, trouble: Trouble) -> Iterator[dict[str, Any]]:
        if trouble.is_separable and options.CR > 0.4:
            yield {"CR": 0.2}
        if not trouble.is_separable:
            yield {"CR": 0.9 if options.CR < 0.7 else 1.0}
        yield {"F": min(1.0, options.F + 0.3) if trouble.state == "collapsed" else 0.6 * options.F}

    @classmethod
    def in_pymoo(cls, options: Options, size: int, start: Floats) -> Any:
        from pymoo.algorithms.soo.nonconvex.de import DE

        return DE(pop_size=size, **asdict(options))

    def ask(self, population: Population) -> Floats:
        draws = self.streams.uniform(6, self.size)
        orders, spares = shuffles(draws[:, :3]), draws[:, 3:].copy()
        weight, crossing = float(self.options.F), float(self.options.CR)
        if compiled.is_on():
            parents = _parents_kernel(orders, spares)
            trial = _trials_kernel(self.streams.generators, population.x, parents, weight, crossing)
        else:
            trial = _trials(self.streams, population.x, _parents(orders, spares), weight, crossing)
        mutate_polynomially(trial, self.streams, self.options.prob_mut, MUTATION_ETA, at_least_once=True)
        return trial

    def tell(self, population: Population, offspring: Population) -> Population:
        return replace_if_better(population, offspring)


def _parents(orders: Ints, spares: Floats) -> Ints:
    """(3, runs, size) distinct members other than the target: each role's shuffle, with clashes redrawn."""
    runs, _, size = orders.shape
    taken = np.empty((4, runs, size), np.intp)
    taken[0], taken[1:] = np.arange(size), orders.transpose(1, 0, 2)
    flat = taken.reshape(4, -1)
    for role in (1, 2, 3):
        clash = np.flatnonzero((flat[:role] == flat[role]).any(axis=0))
        redrawn = (spares[:, role - 1].take(clash) * (size - role)).astype(np.intp)
        for excluded in np.sort(flat[:role, clash], axis=0):
            redrawn += redrawn >= excluded
        flat[role, clash] = redrawn
    return taken[1:]


@compiled.kernel
def _parents_kernel(orders: Ints, spares: Floats) -> Ints:
    runs, _, size = orders.shape
    parents = np.empty((3, runs, size), np.intp)
    for run in range(runs):
        for target in range(size):
            first = second = size  # no member, until they are chosen
            for role in range(3):
                parent = orders[run, role, target]
                if parent == target or parent == first or parent == second:  # noqa: SIM109
                    parent = int(spares[run, role, target] * (size - 1 - role))
                    low, high = min(target, first, second), max(target, first, second)
                    for excluded in (low, target + first + second - low - high, high):
                        parent += parent >= excluded
                parents[role, run, target] = parent
                first, second = parent, first
    return parents


def _trials(streams: Streams, x: Floats, parents: Ints, weight: float, crossing: float) -> Floats:
    """Each target's donor, brought back into the cube and crossed with the target."""
    _, size, dimension = x.shape
    base, trial, minus = (pick(x, members) for members in parents)
    trial -= minus
    trial *= weight
    trial += base
    repair_towards(trial, base, streams)
    draws = streams.uniform(size, dimension + 1).reshape(-1, dimension + 1)
    member, column = where_in_rows(draws >= crossing)
    # A child that would keep all of its parent takes one variable from the donor.
    is_copy = np.bincount(member) == dimension
    kept = member * dimension + column
    if is_copy.any():
        kept = kept[~is_copy[member] | (column != (draws[member, -1] * dimension).astype(np.intp))]
    trial.put(kept, x.take(kept))
    return trial


@compiled.kernel
def _trials_kernel(
    generators: Generators, x: Floats, parents: Ints, weight: float, crossing: float
) -> Floats:
    _, size, dimension = x.shape
    trial, donors = np.empty_like(x), np.empty((size, dimension))
    for run, generator in enumerate(generators):
        own = x[run]
        for target in range(size):
            base, plus, minus = parents[0, run, target], parents[1, run, target], parents[2, run, target]
            for column in range(dimension):
                value = (own[plus, column] - own[minus, column]) * weight + own[base, column]
                if value < 0 or value > 1:
                    bound = 1.0 if value > 1 else 0.0
                    value = bound + generator.random() * (own[base, column] - bound)
                donors[target, column] = value
        for target in range(size):
            kept = 0
            for column in range(dimension):
                keeps = generator.random() >= crossing
                old, new = own[target, column], donors[target, column]
                trial[run, target, column] = old if keeps else new
                kept += keeps
            forced = int(generator.random() * dimension)
            if kept == dimension:
                trial[run, target, forced] = donors[target, forced]
    return trial
