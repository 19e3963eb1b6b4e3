"""The main effects of a full grid that has too few trials for a general model."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.resampling import Estimate
from reportgen.topics.attribution.importance.shares import DRAWS
from reportgen.topics.convergence.trials.sample import Sample

FALSE_ALARM = 0.05  # for all the variables together


def is_full_grid(sample: Sample, varying: Sequence[int]) -> bool:
    """Every combination of two or more variables' values, once each."""
    x = sample.x[:, varying]
    if len(varying) < 2 or np.isnan(x).any() or not sample.is_feasible.all():
        return False
    return len(np.unique(x, axis=0)) == len(x) == math.prod(len(np.unique(column)) for column in x.T)


class MainEffects:
    """An analysis of variance, in which what the variables do only together counts as scatter."""

    def __init__(self, sample: Sample, varying: Sequence[int]) -> None:
        from scipy.special import fdtrc

        count, self._mean, self._unit = len(sample.x), sample.cost.mean(), np.ptp(sample.cost)
        cost = (sample.cost - self._mean) / self._unit
        self._best = sample.x[sample.good[0]]
        self._levels = {j: np.unique(sample.x[:, j]) for j in varying}
        at = {j: sample.x[:, j, None] == levels for j, levels in self._levels.items()}
        effects = {j: cost @ own / own.sum(axis=0) for j, own in at.items()}
        freedom = count - 1 - sum(len(own) - 1 for own in effects.values())
        scatter = max(float(np.sum((cost - sum(at[j] @ effects[j] for j in varying)) ** 2)), 1e-24)
        self.fit = float(1 - scatter * (count / freedom) ** 2 / (cost @ cost))  # held out
        self.clear = [
            j
            for j, own in effects.items()
            if fdtrc(len(own) - 1, freedom, count * np.mean(own**2) / (len(own) - 1) * freedom / scatter)
            < FALSE_ALARM / len(varying)
        ]
        generator = np.random.default_rng(0)
        deviations = np.sqrt(scatter / generator.chisquare(freedom, (DRAWS // 2, 1)))
        self._draws = {}
        for j, own in effects.items():
            errors = deviations * generator.normal(size=(DRAWS // 2, len(own))) * (len(own) / count) ** 0.5
            errors -= errors.mean(axis=1, keepdims=True)
            self._draws[j] = own + np.vstack([errors, -errors])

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
