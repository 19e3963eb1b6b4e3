"""Population-based incremental learning, from one selected solution a generation.

Baluja (1994), Population-based incremental learning.
"""

import numpy as np

from reportgen.core.arrays import Bools
from reportgen.optimise.population import Algorithm, Population, Setup, pick
from reportgen.optimise.selection import select
from reportgen.optimise.streams import Streams


class Pbil(Algorithm):
    def __init__(self, setup: Setup, streams: Streams) -> None:
        super().__init__(setup, streams)
        self.probabilities = np.full((len(streams), 1, self.dimension), 0.5)

    def start(self) -> Bools:
        return self.streams.uniform(self.size, self.dimension) < self.probabilities

    def ask(self, population: Population) -> Bools:
        options, p = self.options, self.probabilities
        chosen = pick(population.x, select(population.cost, options["selection"], 1, self.streams))
        worst = pick(population.x, population.cost.argmax(axis=1)[:, None])
        p += options["learning_rate"] * (chosen - p)
        p += options["negative_learning_rate"] * (chosen != worst) * (chosen - p)
        draws = self.streams.uniform(2, self.dimension)
        p += (
            options["mutation_shift"] * (draws[:, :1] < options["mutation_rate"]) * ((draws[:, 1:] < 0.5) - p)
        )
        return self.start()
