"""A generational GA on bit strings, without elitism.

Fyvie, McCall, Christie, Brownlee and Singh (2023), Feature extraction from trajectory mining.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.core.arrays import Bools
from reportgen.optimise.algorithm import BitAlgorithm, Trouble
from reportgen.optimise.options import rate
from reportgen.optimise.population import Population, pick
from reportgen.optimise.selection import select, selection_option


@dataclass(frozen=True)
class Options:
    crossover_rate: float = rate(1)
    mutation_rate: float = rate(0.005)
    selection: str = selection_option()


class BitGeneticAlgorithm(BitAlgorithm[Options]):
    name = "GA"
    description = "A generational genetic algorithm on bit strings, with one-point crossover and no elitism"
    options_type = Options
    draws_ahead = True

    @classmethod
    def remedies(cls, options: Options, trouble: Trouble) -> Iterator[dict[str, Any]]:
        if trouble.state in ("collapsed", "finished"):
            yield {"mutation_rate": min(0.5, max(1 / trouble.dimension, 2 * options.mutation_rate))}
            yield {"selection": "trunc50"}
        else:
            yield {"selection": "trunc20"}
            yield {"mutation_rate": options.mutation_rate / 2}

    @classmethod
    def default_name(cls, options: Options) -> str:
        return f"{cls.name}-{options.selection}"

    def start(self) -> Bools:
        return self.streams.uniform(self.size, self.dimension) < 0.5

    def ask(self, population: Population) -> Bools:
        matings = (self.size + 1) // 2
        parents = pick(
            population.x, select(population.cost, self.options.selection, 2 * matings, self.streams)
        )
        mother, father = parents[:, :matings], parents[:, matings:]
        draws = self.streams.uniform(matings, 2)
        cut = 1 + (draws[..., :1] * (self.dimension - 1)).astype(np.intp)
        swapped = (np.arange(self.dimension) >= cut) & (draws[..., 1:] < self.options.crossover_rate)
        changed = (mother ^ father) & swapped
        children = np.concatenate([mother ^ changed, father ^ changed], axis=1)[:, : self.size]
        return np.asarray(
            children ^ (self.streams.uniform(self.size, self.dimension) < self.options.mutation_rate)
        )
