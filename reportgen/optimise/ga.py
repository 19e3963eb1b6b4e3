"""A (mu + mu) genetic algorithm with the behaviour of pymoo's GA.

Deb and Agrawal (1995), Simulated binary crossover for continuous search space.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.optimise.algorithm import Algorithm, Trouble
from reportgen.optimise.operators import fingerprints, mutate_polynomially, repeats, shuffles, where_in_rows
from reportgen.optimise.options import count_or_none, flag, number, rate
from reportgen.optimise.population import Population, pick
from reportgen.optimise.streams import Streams

MAX_MATING_ROUNDS = 100
SPARE_MATINGS = 1.2  # breeding a few too many spares most runs a second round for their duplicates
VARIABLE_CROSSING = 0.5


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
        children = population.x.copy()
        filled = np.zeros(len(children), np.intp)
        needy = np.arange(len(children))
        known = fingerprints(population.x)
        for round_number in range(MAX_MATING_ROUNDS):
            bred = self._breed(population.x[needy], population.cost[needy], self.streams.only(needy))
            seen = np.hstack([known[needy], fingerprints(children[needy])]) if round_number else known
            fresh = ~repeats(seen, fingerprints(bred))
            place = filled[needy, None] + np.cumsum(fresh, axis=1) - 1
            is_kept = fresh & (place < self.size)
            if not round_number and is_kept.sum() == known.size:  # the usual case, and far faster
                return (
                    bred.reshape(-1, self.dimension).compress(is_kept.ravel(), axis=0).reshape(children.shape)
                )
            row, member = np.nonzero(is_kept)
            children[needy[row], place[row, member]] = bred[row, member]
            filled[needy] = place[:, -1] + 1
            needy = needy[filled[needy] < self.size]
            if not len(needy):
                break
        return children

    def tell(self, population: Population, offspring: Population) -> Population:
        order = np.argsort(np.hstack([population.cost, offspring.cost]), axis=1, kind="stable")
        return population.survivors(offspring, order[:, : self.size])

    def _breed(self, x: Floats, cost: Floats, streams: Streams) -> Floats:
        count = 2 * int(np.ceil(self.size * SPARE_MATINGS / 2))
        # Tournaments are drawn from shuffles, so each member competes equally often.
        orders = shuffles(streams.uniform(-(-2 * count // self.size), self.size))
        entrants = orders.reshape(len(x), -1)[:, : 2 * count]
        first, second = entrants[:, ::2], entrants[:, 1::2]
        children = pick(x, np.where(pick(cost, first) <= pick(cost, second), first, second))
        self._cross(children, streams)
        mutate_polynomially(children, streams, self.options.mutation_prob, self.options.mutation_eta)
        return children

    def _cross(self, x: Floats, streams: Streams) -> None:
        """Bounded simulated binary crossover of members 0 and 1, 2 and 3, ..., in place."""
        dimension = self.dimension
        draws = streams.uniform(x.shape[1] // 2, dimension + 1).reshape(-1, dimension + 1)
        mates = draws[:, dimension:] < self.options.crossover_prob
        mating, column = where_in_rows(draws < VARIABLE_CROSSING * mates)
        # The draw that chose a variable is still uniform: its leading bit sets the sides, the rest the
        # spread.
        draw = draws.take(mating * (dimension + 1) + column) * (2 / VARIABLE_CROSSING)
        swap = draw >= 1
        u = draw - swap
        flat, place = x.reshape(-1), mating * 2 * dimension + column
        one, other = flat[place], flat[place + dimension]
        gap = np.abs(one - other)
        differ = np.flatnonzero(gap > 1e-15)
        place, gap, u, swap = place[differ], gap[differ], u[differ], swap[differ]
        middle = (one[differ] + other[differ]) / 2
        power = self.options.crossover_eta + 1
        for side, offset in ((-1, swap), (1, ~swap)):
            room = middle if side < 0 else 1 - middle
            # Single precision is ample for a random spread factor, and several times faster.
            alpha = 2 - np.exp(power * np.log((gap / (2 * room)).astype(np.float32)))
            base = np.maximum(u * alpha, 0)  # at a bound, rounding can make the gap exceed the room
            base = np.where(base <= 1, base + 1e-30, 1 / (2 - base))
            spread = np.exp(np.log(base.astype(np.float32)) / power)
            flat[place + offset * dimension] = np.clip(middle + side * spread * gap / 2, 0, 1)
