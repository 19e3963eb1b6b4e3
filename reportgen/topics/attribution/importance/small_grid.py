"""The main effects of a full grid, with or without repeats, that has too few trials for a general model."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import scipy

from reportgen.core.arrays import Floats
from reportgen.numerics.blocked import effect_p
from reportgen.numerics.resampling import Estimate
from reportgen.topics.attribution.importance.shares import DRAWS
from reportgen.topics.convergence.trials.sample import Sample

FALSE_ALARM = 0.04  # for all the variables together
FALSE_ALARM_OF_ONE = 0.005  # with repeats, which have the power to spare
LACK_OF_FIT = 0.1  # the p-value below which designs differ by more than their repeats do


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
    has_spare = (sample.repeats.sum() if sample.noise else len(x)) > 1 + sum(size - 1 for size in sizes)
    return has_spare and min(sizes) > 1 and len(np.unique(x, axis=0)) == math.prod(sizes)


def _as_evidence(sample: Sample, varying: Sequence[int]) -> Sample:
    """A row for each test, if the designs stray from a sum of effects no more than their repeats explain.

    Otherwise the repeats share something of their design's own, and each design counts once.
    """
    repeats, pure = sample.repeats, int((sample.repeats - 1).sum())
    if not sample.noise or not pure:
        return sample
    terms = np.hstack([sample.x[:, j, None] == np.unique(sample.x[:, j]) for j in varying])
    terms, cost = (
        repeats[:, None] ** 0.5 * terms,
        repeats**0.5 * (sample.cost - sample.cost.mean()) / sample.noise,
    )
    solution, _, rank, _ = np.linalg.lstsq(terms, cost, rcond=1e-8)
    spare = len(cost) - rank
    excess = np.sum((cost - terms @ solution) ** 2) / spare if spare else 1.0
    if spare and scipy.special.fdtrc(spare, pure, excess) < LACK_OF_FIT:
        return sample
    # Only each design's mean and scatter enter the analysis, so any tests that have these will do.
    steps = [np.arange(count) - (count - 1) / 2 for count in repeats]
    scatter = np.concatenate([own / own.std(ddof=1) if len(own) > 1 else own for own in steps])
    x, means = (np.repeat(own, repeats, axis=0) for own in (sample.x, sample.cost))
    # A shared part that is too small for that test to find still widens the scatter.
    return replace(sample, x=x, cost=means + sample.noise * max(1, excess) ** 0.5 * scatter)


class MainEffects:
    """An analysis of variance, in which what the variables do only together counts as scatter."""

    def __init__(self, sample: Sample, varying: Sequence[int]) -> None:
        self._best, level = sample.x[sample.good[0]], FALSE_ALARM / len(varying)
        level = min(level, FALSE_ALARM_OF_ONE) if sample.noise else level
        sample = _as_evidence(sample, varying)
        count, self._unit = len(sample.x), np.ptp(sample.cost)
        cost = (sample.cost - sample.cost.mean()) / self._unit
        self._mean = sample.cost.mean()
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
            < level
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
