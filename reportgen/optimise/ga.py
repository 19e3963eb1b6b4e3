"""A (mu + mu) genetic algorithm with the behaviour of pymoo's GA.

Deb and Agrawal (1995), Simulated binary crossover for continuous search space.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.optimise import compiled
from reportgen.optimise.algorithm import Algorithm, Trouble
from reportgen.optimise.operators import fingerprints, mutate_polynomially, repeats, shuffles, where_in_rows
from reportgen.optimise.options import count_or_none, flag, number, rate
from reportgen.optimise.population import Population, pick
from reportgen.optimise.streams import Generators, Streams

MAX_MATING_ROUNDS = 100
SPARE_MATINGS = 1.2  # breeding a few too many spares most runs a second round for their duplicates
VARIABLE_CROSSING = 0.5
LEAST_GAP = 1e-15  # between two values that are worth crossing

# For each variable that is crossed: the places of the lower child and the upper, the parents' middle, half
# their gap, and a uniform number.
Crossings = tuple[Ints, Ints, Floats, Floats, Floats]


@dataclass(frozen=True)
class Options:
    crossover_prob: float = rate(0.9)
    crossover_eta: float = number(15, 1, 100)
    mutation_prob: float = rate(0.9)
    mutation_eta: float = number(20, 1, 100)
    eliminate_duplicates: bool = flag(True, batched=False)
    n_offsprings: int | None = count_or_none(1, batched=False)


class GeneticAlgorithm(Algorithm[Options]):
    name = "GA"
    description = (
        "A genetic algorithm with simulated binary crossover and polynomial mutation, "
        "in which the best of parents and children survive"
    )
    options_type = Options
    draws_ahead = True

    @classmethod
    def remedies(cls, options: Options, trouble: Trouble) -> Iterator[dict[str, Any]]:
        is_stuck = trouble.state in ("collapsed", "finished")
        yield {"mutation_eta": max(1.0, options.mutation_eta / 4) if is_stuck else 100.0}
        yield {"crossover_eta": max(1.0, options.crossover_eta / 5)}

    @classmethod
    def in_pymoo(cls, options: Options, size: int, start: Floats) -> Any:
        from pymoo.algorithms.soo.nonconvex.ga import GA

        return GA(**cls.pymoo_arguments(options, size))

    @staticmethod
    def pymoo_arguments(options: Options, size: int) -> dict[str, Any]:
        from pymoo.operators.crossover.sbx import SBX
        from pymoo.operators.mutation.pm import PM

        return {
            "pop_size": size,
            "crossover": SBX(prob=options.crossover_prob, eta=options.crossover_eta),
            "mutation": PM(prob=options.mutation_prob, eta=options.mutation_eta),
            "eliminate_duplicates": options.eliminate_duplicates,
            "n_offsprings": options.n_offsprings,
        }

    def ask(self, population: Population) -> Floats:
        """A member whose place no new child takes stands in for one."""
        x, known = population.x, fingerprints(population.x)
        bred = self._breed(x, population.cost, self.streams)
        fresh = ~repeats(known, fingerprints(bred))
        children = pick(bred, np.argsort(~fresh, axis=1, kind="stable")[:, : self.size])
        filled = fresh.sum(axis=1)
        for run in np.flatnonzero(filled < self.size):
            children[run, filled[run] :] = x[run, filled[run] :]
        for _ in range(MAX_MATING_ROUNDS - 1):
            needy = np.flatnonzero(filled < self.size)
            if not len(needy):
                break
            bred = self._breed(x[needy], population.cost[needy], self.streams.only(needy))
            fresh = ~repeats(np.hstack([known[needy], fingerprints(children[needy])]), fingerprints(bred))
            place = filled[needy, None] + np.cumsum(fresh, axis=1) - 1
            row, member = np.nonzero(fresh & (place < self.size))
            children[needy[row], place[row, member]] = bred[row, member]
            filled[needy] = place[:, -1] + 1
        return children

    def tell(self, population: Population, offspring: Population) -> Population:
        order = np.argsort(np.hstack([population.cost, offspring.cost]), axis=1, kind="stable")
        return population.survivors(offspring, order[:, : self.size])

    def _breed(self, x: Floats, cost: Floats, streams: Streams) -> Floats:
        count = 2 * int(np.ceil(self.size * SPARE_MATINGS / 2))
        # Tournaments are drawn from shuffles, so each member competes equally often.
        orders = shuffles(streams.uniform(-(-2 * count // self.size), self.size))
        entrants = orders.reshape(len(x), -1)[:, : 2 * count]
        costs, first, second = pick(cost, entrants), entrants[:, ::2], entrants[:, 1::2]
        children = pick(x, first + (second - first) * (costs[:, 1::2] < costs[:, ::2]))
        self._cross(children, streams)
        mutate_polynomially(children, streams, self.options.mutation_prob, self.options.mutation_eta)
        return children

    def _cross(self, x: Floats, streams: Streams) -> None:
        """Bounded simulated binary crossover of members 0 and 1, 2 and 3, ..., in place."""
        probability, power = float(self.options.crossover_prob), self.options.crossover_eta + 1
        if compiled.is_on():
            lower, upper, middle, reach, u = _crossings_kernel(streams.generators, x, probability)
        else:
            lower, upper, middle, reach, u = _crossings(streams, x, probability)
        flat = x.reshape(-1)
        flat[lower] = np.clip(middle - _spread(reach / middle, u, power) * reach, 0, 1)
        flat[upper] = np.clip(middle + _spread(reach / (1 - middle), u, power) * reach, 0, 1)


def _spread(share_of_room: Floats, u: Floats, power: float) -> Floats:
    # Single precision is ample for a random spread factor, and several times faster.
    alpha = 2 - np.exp(power * np.log(share_of_room.astype(np.float32)))
    base = u * alpha  # below 0 where, at a bound, rounding makes the gap exceed the room
    base = (np.clip(base, 0, 1) + 1e-30) / (2 - np.clip(base, 1, 2))  # itself up to 1, then 1 / (2 - base)
    return np.asarray(np.exp(np.log(base.astype(np.float32)) / power))


def _crossings(streams: Streams, x: Floats, probability: float) -> Crossings:
    dimension = x.shape[2]
    draws = streams.uniform(x.shape[1] // 2, dimension + 1).reshape(-1, dimension + 1)
    mates = draws[:, dimension] < probability
    chosen = draws < VARIABLE_CROSSING
    chosen[~mates] = False
    mating, column = where_in_rows(chosen)
    place = mating * (2 * dimension) + column
    one, other = x.take(place), x.take(place + dimension)
    gap = np.abs(one - other)
    differ = np.flatnonzero(gap > LEAST_GAP)
    # The draw that chose a variable is still uniform: its leading bit sets the sides, the rest the spread.
    draw = draws.take((mating * (dimension + 1) + column)[differ]) * (2 / VARIABLE_CROSSING)
    swap = draw >= 1
    place, shift = place[differ], swap * dimension
    return place + shift, place + dimension - shift, (one + other)[differ] / 2, gap[differ] / 2, draw - swap


@compiled.kernel
def _crossings_kernel(generators: Generators, x: Floats, probability: float) -> Crossings:
    _, size, dimension = x.shape
    lower, upper = np.empty(x.size // 2, np.intp), np.empty(x.size // 2, np.intp)
    middle, reach, u = np.empty(x.size // 2), np.empty(x.size // 2), np.empty(x.size // 2)
    draws, count = np.empty(dimension), 0
    for run, generator in enumerate(generators):
        for member in range(0, size, 2):
            for column in range(dimension):
                draws[column] = generator.random()
            if generator.random() >= probability:
                continue
            for column in range(dimension):
                place = (run * size + member) * dimension + column
                one, other = x[run, member, column], x[run, member + 1, column]
                gap, draw = abs(one - other), draws[column] * (2 / VARIABLE_CROSSING)
                swap = int(draw >= 1)
                lower[count], upper[count] = place + swap * dimension, place + (1 - swap) * dimension
                middle[count], reach[count], u[count] = (one + other) / 2, gap / 2, draw - swap
                count += (draws[column] < VARIABLE_CROSSING) & (gap > LEAST_GAP)  # else it is overwritten
    return lower[:count], upper[:count], middle[:count], reach[:count], u[:count]
