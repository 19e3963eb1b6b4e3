"""DE/rand/1/bin with the behaviour of pymoo's DE, which adds a polynomial mutation.

Storn and Price (1997), Differential evolution: a simple and efficient heuristic.
"""

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.optimise.operators import mutate_polynomially, repair_towards, replace_if_better
from reportgen.optimise.population import Algorithm, Population, pick

MUTATION_ETA = 20.0


class DifferentialEvolution(Algorithm):
    def ask(self, population: Population) -> Floats:
        base, plus, minus = (pick(population.x, members) for members in self._parents())
        donor = base + self.options["F"] * (plus - minus)
        repair_towards(donor, base, self.streams)
        draws = self.streams.uniform(self.size, self.dimension + 1)
        crossed = draws[..., :-1] < self.options["CR"]
        run, member = np.nonzero(~crossed.any(axis=2))
        crossed[run, member, (draws[run, member, -1] * self.dimension).astype(np.intp)] = True
        trial = np.where(crossed, donor, population.x)
        mutate_polynomially(trial, self.streams, self.options["prob_mut"], MUTATION_ETA, at_least_once=True)
        return trial

    def tell(self, population: Population, offspring: Population) -> Population:
        return replace_if_better(population, offspring)

    def _parents(self) -> list[Ints]:
        """Three distinct members other than the target: a shuffle for each role, with clashes redrawn."""
        draws = self.streams.uniform(6, self.size)
        shuffles = draws[:, :3].argsort(axis=2)
        taken: list[Ints] = [np.broadcast_to(np.arange(self.size), (len(draws), self.size))]
        for role in range(3):
            members = shuffles[:, role]
            clash = np.nonzero(np.logical_or.reduce([members == other for other in taken]))
            redrawn = (draws[:, 3 + role][clash] * (self.size - len(taken))).astype(np.intp)
            for excluded in np.sort([other[clash] for other in taken], axis=0):
                redrawn += redrawn >= excluded
            members[clash] = redrawn
            taken.append(members)
        return taken[1:]
