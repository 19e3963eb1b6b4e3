"""DE/rand/1/bin with the behaviour of pymoo's DE, which adds a polynomial mutation.

Storn and Price (1997), Differential evolution: a simple and efficient heuristic.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from reportgen.core.arrays import Floats, Ints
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
        base, trial, minus = (pick(population.x, members) for members in self._parents())
        trial -= minus
        trial *= self.options.F
        trial += base
        repair_towards(trial, base, self.streams)
        draws = self.streams.uniform(self.size, self.dimension + 1).reshape(-1, self.dimension + 1)
        member, column = where_in_rows(draws >= self.options.CR)
        # A child that would keep all of its parent takes one variable from the donor.
        is_copy = np.bincount(member) == self.dimension
        kept = member * self.dimension + column
        if is_copy.any():
            kept = kept[~is_copy[member] | (column != (draws[member, -1] * self.dimension).astype(np.intp))]
        trial.put(kept, population.x.take(kept))
        mutate_polynomially(trial, self.streams, self.options.prob_mut, MUTATION_ETA, at_least_once=True)
        return trial

    def tell(self, population: Population, offspring: Population) -> Population:
        return replace_if_better(population, offspring)

    def _parents(self) -> Ints:
        """Three distinct members other than the target: a shuffle for each role, with clashes redrawn."""
        draws = self.streams.uniform(6, self.size)
        taken = np.empty((4, len(draws), self.size), np.intp)
        taken[0], taken[1:] = np.arange(self.size), shuffles(draws[:, :3]).transpose(1, 0, 2)
        flat = taken.reshape(4, -1)
        for role in (1, 2, 3):
            clash = np.flatnonzero((flat[:role] == flat[role]).any(axis=0))
            redrawn = (draws[:, 2 + role].take(clash) * (self.size - role)).astype(np.intp)
            for excluded in np.sort(flat[:role, clash], axis=0):
                redrawn += redrawn >= excluded
            flat[role, clash] = redrawn
        return taken[1:]
