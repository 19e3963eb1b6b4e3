"""A textbook differential evolution, and SciPy's, as a study's own algorithms."""

import numpy as np
from scipy.optimize import differential_evolution


class MyDE:
    def __init__(self, low, high, population, rng, crossover=0.9, weight=0.5):
        self.low, self.high, self.rng, self.crossover, self.weight = low, high, rng, crossover, weight
        self.x = rng.uniform(low, high, (population, len(low)))
        self.cost = np.full(population, np.inf)

    def ask(self):
        if np.isinf(self.cost).all():
            return self.x
        base, plus, minus = (self.rng.permutation(self.x) for _ in range(3))
        donor = np.clip(base + self.weight * (plus - minus), self.low, self.high)
        return np.where(self.rng.random(self.x.shape) < self.crossover, donor, self.x)

    def tell(self, x, cost):
        better = cost < self.cost
        self.x[better], self.cost[better] = x[better], cost[better]


def scipys(objective, low, high, budget, rng):
    """It is stopped when the budget is spent."""
    differential_evolution(
        lambda x: objective(x.T),
        list(zip(low, high, strict=True)),
        maxiter=budget,
        popsize=5,
        tol=0,
        seed=rng,
        polish=False,
        vectorized=True,
        updating="deferred",
    )
