"""pycma's stopping rules at pymoo's tolerances, for many runs at once."""

import numpy as np

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.optimise.algorithm import Stops

TOLERANCE = 1e-11  # of fitness and of x
HISTORY_TOLERANCE = 1e-12
MAX_GROWTH = 1e3
MAX_AXIS_RATIO = 1e7
MIN_TRAVEL = 1e-9
STAGNATION_SAMPLING = 5


class StoppingRules:
    _STATE = ("recent", "sampled", "best", "best_at", "anchor", "anchored_at")

    def __init__(self, runs: int, size: int, dimension: int, first_sigma: float) -> None:
        self.size, self.dimension, self.first_sigma = size, dimension, first_sigma
        self.iteration = 0
        self.recent: Floats = np.empty((runs, 0))  # the best cost of the last few generations
        self.sampled: Floats = np.empty((runs, 2, 0))  # the best and median cost of every fifth, newest first
        self.best: Floats = np.full(runs, np.inf)
        self.best_at: Ints = np.zeros(runs, np.intp)
        self.anchor: Floats = np.full((runs, dimension), np.inf)  # the mean when it last moved
        self.anchored_at: Ints = np.zeros(runs, np.intp)

    def keep(self, runs: Ints) -> None:
        for name in self._STATE:
            setattr(self, name, getattr(self, name)[runs])

    def met(self, sorted_cost: Floats, mean: Floats, deviations: Floats, lengths: Floats) -> Stops:
        self.iteration += 1
        with np.errstate(invalid="ignore"):  # failed evaluations cost infinity
            flat, stagnant = self._flat(sorted_cost), self._stagnant(sorted_cost)
        is_lost = (mean == mean + 0.2 * deviations).any(axis=1)
        rules = {
            "flat_fitness": flat,
            "stagnation": stagnant,
            "tiny_steps": self._stationary(mean) | (deviations < TOLERANCE).all(axis=1) | is_lost,
            "huge_steps": (deviations > MAX_GROWTH * self.first_sigma).any(axis=1),
            "ill_conditioned": lengths[:, -1] > MAX_AXIS_RATIO * lengths[:, 0],
        }
        first_met = np.argmax([*rules.values(), np.ones(len(mean), bool)], axis=0)
        return np.asarray(np.array([*rules, ""])[first_met])

    def _flat(self, cost: Floats) -> Bools:
        length = int(10 + 30 * self.dimension / self.size)
        self.recent = np.hstack([self.recent, cost[:, :1]])[:, -length:]
        history_range = np.ptp(self.recent, axis=1)
        # pycma allows one flat generation, but counts it at each of pymoo's two checks a generation.
        return np.asarray(
            (cost[:, 0] >= cost[:, int(0.75 * self.size)])
            | ((cost[:, -1] - cost[:, 0] < TOLERANCE) & (history_range < TOLERANCE))
            | ((self.recent.shape[1] > 9) & (history_range < HISTORY_TOLERANCE))
        )

    def _stagnant(self, cost: Floats) -> Bools:
        improved = cost[:, 0] < self.best
        self.best[improved], self.best_at[improved] = cost[improved, 0], self.iteration
        if self.iteration % STAGNATION_SAMPLING == 0:
            newest = np.stack([cost[:, 0], np.median(cost, axis=1)], axis=1)
            self.sampled = np.concatenate([newest[..., None], self.sampled], axis=2)
        patience = int(100 + 100 * self.dimension**1.5 / self.size)
        count = self.sampled.shape[2]
        span = int(max(patience, count) / 10)
        if count <= max(100, 2 * span) or self.iteration <= self.dimension * (5 + 100 / self.size):
            return np.zeros(len(cost), bool)
        newer, older = (np.median(self.sampled[..., start : start + span], axis=2) for start in (0, span))
        return np.asarray((self.iteration - self.best_at > patience / 2) & (newer >= older).all(axis=1))

    def _stationary(self, mean: Floats) -> Bools:
        moved = np.linalg.norm(mean - self.anchor, axis=1) > MIN_TRAVEL
        self.anchor[moved], self.anchored_at[moved] = mean[moved], self.iteration
        return self.iteration - self.anchored_at > 20 + 0.1 * self.iteration
