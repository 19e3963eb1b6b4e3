"""Population-based incremental learning, from one selected solution a generation.

Baluja (1994), Population-based incremental learning.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.core.arrays import Bools
from reportgen.optimise.algorithm import BitAlgorithm, Setup, Trouble
from reportgen.optimise.options import rate
from reportgen.optimise.population import Population, pick
from reportgen.optimise.selection import select, selection_option
from reportgen.optimise.streams import Streams


@dataclass(frozen=True)
class Options:
    learning_rate: float = rate(0.1)
    negative_learning_rate: float = rate(0)
    mutation_rate: float = rate(0.005)
    mutation_shift: float = rate(0.05)
    selection: str = selection_option()


class Pbil(BitAlgorithm[Options]):
    name = "PBIL"
    description = "Population-based incremental learning, which keeps one probability for each bit"
    options_type = Options

    @classmethod
    def remedies(cls, options: Options, trouble: Trouble) -> Iterator[dict[str, Any]]:
        is_stuck = trouble.state in ("collapsed", "finished")
        yield {
            "learning_rate": options.learning_rate / 2 if is_stuck else min(1.0, 2 * options.learning_rate)
        }
        yield {"selection": "trunc5"}

    @classmethod
    def default_name(cls, options: Options) -> str:
        return f"{cls.name}-{options.selection}"

    def __init__(self, setup: Setup[Options], streams: Streams) -> None:
        super().__init__(setup, streams)
        self.probabilities = np.full((len(streams), 1, self.dimension), 0.5)

    def start(self) -> Bools:
        return self.streams.uniform(self.size, self.dimension) < self.probabilities

    def ask(self, population: Population) -> Bools:
        options, p = self.options, self.probabilities
        chosen = pick(population.x, select(population.cost, options.selection, 1, self.streams))
        worst = pick(population.x, population.cost.argmax(axis=1)[:, None])
        p += options.learning_rate * (chosen - p)
        p += options.negative_learning_rate * (chosen != worst) * (chosen - p)
        draws = self.streams.uniform(2, self.dimension)
        p += options.mutation_shift * (draws[:, :1] < options.mutation_rate) * ((draws[:, 1:] < 0.5) - p)
        return self.start()
