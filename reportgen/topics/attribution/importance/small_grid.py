"""The main effects of a full grid, with or without repeats, that has too few trials for a general model."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.blocked import effect_p
from reportgen.numerics.resampling import Estimate
from reportgen.topics.attribution.importance.shares import DRAWS
from reportgen.topics.convergence.trials.sample import Sample

FALSE_ALARM = 0.04  # for all the variables together


def own_factors(sample: Sample, varying: Sequence[int]) -> list[int]:
    """Without those that have one value where they apply, if another variable tells where that is."""
    blank = np.isnan(sample.x)
    whole = [sample.x[:, j] for j in varying if not blank[:, j].any()]
    return [
        j
        for j in varying
        if len(np.unique(sample.x[~blank[:, j], j])) > 1
        or not any(not np.isin(other[blank[:, j]], other[~blank[:, j]]).any() for other in whole)
    ]


def is_full_grid(sample: Sample, varying: Sequence[int]) -> bool:
    """Every combination of the variables' values, with trials to spare for measuring the scatter."""
    x = sample.x[:, varying]
    if np.isnan(x).any() or not sample.is_feasible.all():
        return False
    sizes = [len(np.unique(column)) for column in x.T]
    has_spare = len(x) > 1 + sum(size - 1 for size in sizes)
    return has_spare and min(sizes) > 1 and len(np.unique(x, axis=0)) == math.prod(sizes)


class MainEffects:
    """An analysis of variance, in which what the variables do only together counts as scatter."""

    def __init__(self, sample: Sample, varying: Sequence[int]) -> None:
        count, self._unit = len(sample.x), np.ptp(sample.cost)
        cost = (sample.cost - sample.cost.mean()) / self._unit
        self._mean, self._best = sample.cost.mean(), sample.x[sample.good[0]]
        self._levels = {j: np.unique(sample.x[:, j]) for j in varying}
        at = {j: 1.0 * (sample.x[:, j, None] == levels) for j, levels in self._levels.items()}
        terms = np.hstack([own - own.mean(axis=0) for own in at.values()])
        solver = np.linalg.pinv(terms, rcond=1e-8)
        freedom = count - 1 - sum(len(own) - 1 for own in self._levels.values())
        scatter = max(float(np.sum((cost - terms @ solver @ cost) ** 2)), 1e-24)
        self.fit = float(1 - scatter * (count / freedom) ** 2 / (cost @ cost))  # held out
        block, by_level = np.zeros(count, np.intp), np.ones(sample.x.shape[1], bool)
        self.clear = [
            j
            for j in varying
            if effect_p(sample.x, cost, block, by_level, j, [other for other in varying if other != j])
            < FALSE_ALARM / len(varying)
        ]
        generator = np.random.default_rng(0)
        deviations = np.sqrt(scatter / generator.chisquare(freedom, (DRAWS // 2, 1)))
        errors = deviations * generator.normal(size=(DRAWS // 2, count))
        drawn = (cost + np.vstack([errors, -errors])) @ solver.T
        parts = np.split(drawn, np.cumsum([own.shape[1] for own in at.values()])[:-1], axis=1)
        self._draws = {
            j: own - (own @ at[j].mean(axis=0))[:, None] for j, own in zip(varying, parts, strict=True)
        }

    def _effect(self, j: int, values: Floats) -> Floats:
        return np.array([np.interp(values, self._levels[j], own) for own in self._draws[j]])

    def draw(self, x: Floats) -> Floats:
        """(DRAWS, rows) costs that the trials leave possible."""
        return np.asarray(self._mean + self._unit * sum(self._effect(j, x[:, j]) for j in self._levels))

    def shares(self, players: Sequence[int]) -> tuple[dict[int, Estimate], float]:
        """Of the gain from the mean trial to the best, and that gain; no shares if there is none."""
        gains = np.hstack([-self._effect(j, self._best[[j]]) for j in players])
        if (gain := float(gains.mean(axis=0).sum())) <= 0:
            return {}, 0.0
        points = gains.mean(axis=0) / gain
        drawn = gains / np.maximum(gains.sum(axis=1, keepdims=True), gain / 10)
        low, high = np.quantile(drawn, [0.025, 0.975], axis=0)
        bounded = np.column_stack([points, np.minimum(low, points), np.maximum(high, points)]).tolist()
        return {j: Estimate(*row) for j, row in zip(players, bounded, strict=True)}, float(gain * self._unit)
