"""A (mu + mu) genetic algorithm on permutations.

Davis (1985), Applying adaptive algorithms to epistatic domains: order crossover.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.core.arrays import Ints
from reportgen.core.study import ProblemSpec
from reportgen.core.variables import is_permutation
from reportgen.optimise.algorithm import Algorithm, Trouble
from reportgen.optimise.operators import fingerprints, repeats
from reportgen.optimise.options import rate, word
from reportgen.optimise.population import Population, pick
from reportgen.optimise.selection import select

MUTATIONS = ("reverse", "move", "swap")  # which suit tours, schedules and assignments


@dataclass(frozen=True)
class Options:
    crossover_prob: float = rate(0.5)
    mutation_prob: float = rate(0.9)
    mutation: str = word("mixed", ["mixed", *MUTATIONS])


class PermutationGa(Algorithm[Options]):
    name = "Permutation GA"
    description = (
        "A genetic algorithm on permutations, with order crossover, and mutations that reverse a stretch, "
        "move an item or swap two"
    )
    options_type = Options
    draws_ahead = True
    needs = "a permutation"

    @classmethod
    def suits(cls, problem: ProblemSpec) -> bool:
        return is_permutation(problem.variables)

    @classmethod
    def remedies(cls, options: Options, trouble: Trouble) -> Iterator[dict[str, Any]]:
        yield from ({"mutation": mutation} for mutation in ("mixed", *MUTATIONS))
        yield {"crossover_prob": 0.1}

    def start(self) -> Ints:
        return self.streams.uniform(self.size, self.dimension).argsort(axis=2)

    def ask(self, population: Population) -> Ints:
        parents = pick(population.x, select(population.cost, "tour2", 2 * self.size, self.streams))
        mother, father = parents[:, : self.size], parents[:, self.size :]
        draws = self.streams.uniform(7, self.size)[..., None].transpose(1, 0, 2, 3)
        cuts = (draws[:4] * self.dimension).astype(np.intp)
        crossed = _order_crossover(mother, father, np.minimum(*cuts[:2]), np.maximum(*cuts[:2]))
        children = np.where(draws[4] < self.options.crossover_prob, crossed, mother)
        kinds = (draws[5] * len(MUTATIONS)).astype(np.intp)
        if self.options.mutation != "mixed":
            kinds[:] = MUTATIONS.index(self.options.mutation)
        sources = _sources(self.dimension, cuts[2], cuts[3], kinds)
        return np.where(
            draws[6] < self.options.mutation_prob, np.take_along_axis(children, sources, 2), children
        )

    def tell(self, population: Population, offspring: Population) -> Population:
        """A copy of another solution comes last."""
        is_copy = repeats(fingerprints(population.x), fingerprints(offspring.x))
        copies = np.hstack([np.zeros_like(is_copy), is_copy])
        order = np.lexsort((np.hstack([population.cost, offspring.cost]), copies), axis=1)
        return population.survivors(offspring, order[:, : self.size])


def _order_crossover(mother: Ints, father: Ints, first: Ints, last: Ints) -> Ints:
    """The mother's stretch stays in place, and the other items fill the rest in the father's order."""
    places = np.arange(mother.shape[2])
    stays = (first <= places) & (places <= last)
    is_taken = np.take_along_axis(stays, np.take_along_axis(mother.argsort(axis=2), father, 2), 2)
    child = mother.copy()
    child[~stays] = father[~is_taken]
    return child


def _sources(size: int, start: Ints, end: Ints, kinds: Ints) -> Ints:
    """For each place, the one whose item it takes."""
    places = np.arange(size)
    is_inside = (np.minimum(start, end) <= places) & (places <= np.maximum(start, end))
    reverse = np.where(is_inside, start + end - places, places)
    move = np.where(places == end, start, np.where(is_inside, places + np.sign(end - start), places))
    swap = np.where(places == end, start, np.where(places == start, end, places))
    return np.asarray(np.choose(kinds, [reverse, move, swap]))
