"""Shapley shares of the gain from typical early solutions to good ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.numerics.resampling import Estimate
from reportgen.numerics.sampling import batches
from reportgen.topics.attribution.importance.conditions import Conditions, completed, masked
from reportgen.topics.convergence.trials.sample import Sample
from reportgen.topics.sampling import EARLY_TRIALS

DRAWS = 400
Costs = Callable[
    [Floats], Floats
]  # (rows, variables) to (draws, rows): one draw, or DRAWS that the data allow


@dataclass(frozen=True)
class Journeys:
    """Pairs of an early solution and a good one of the same run, with no conditional variable left blank."""

    early: Ints  # rows of the sample
    good: Ints
    start: Floats  # (pairs, variables)
    end: Floats


def journeys(sample: Sample, conditions: Conditions, count: int, generator: np.random.Generator) -> Journeys:
    # Spread evenly from the best early solution to the worst, which is steadier than drawing them.
    ranked = sample.early[np.argsort(sample.cost[sample.early], kind="stable")]
    early, good = ranked[(2 * np.arange(count) + 1) * len(ranked) // (2 * count)], np.zeros(count, np.intp)
    for run in np.unique(sample.run[early]):
        mine, own = sample.run[early] == run, sample.good[sample.run[sample.good] == run]
        rounds = -(-int(mine.sum()) // len(own))
        good[mine] = np.concatenate([generator.permutation(own) for _ in range(rounds)])[: mine.sum()]
    start = sample.x[early]
    for child in conditions:
        donors = sample.x[~np.isnan(sample.x[:, child])][: max(EARLY_TRIALS, len(sample.early))]
        start = completed(start, donors, {child: conditions[child]}, generator)
    is_conditional = np.isin(np.arange(start.shape[1]), list(conditions))
    return Journeys(
        early, good, start, np.where(np.isnan(sample.x[good]) & is_conditional, start, sample.x[good])
    )


@dataclass(frozen=True)
class Credits:
    players: tuple[int, ...]
    credit: Floats  # (draws, pairs, players)
    weights: Floats  # (DRAWS, pairs) resamples
    ends: Floats  # (pairs, 2) the costs of the early and the good solution

    @property
    def gain(self) -> float:
        return float(self.credit.mean(axis=(0, 1)).sum())

    def resampled(self) -> Floats:
        """(DRAWS, players)."""
        return np.asarray((self.credit * self.weights[..., None]).sum(axis=1))

    def shares(self) -> list[Estimate]:
        resampled, points = self.resampled(), self.credit.mean(axis=(0, 1)) / self.gain
        totals = np.maximum(resampled.sum(axis=1, keepdims=True), self.gain / 10)
        low, high = np.quantile(resampled / totals, [0.025, 0.975], axis=0)
        return list(
            map(
                Estimate, points.tolist(), np.minimum(low, points).tolist(), np.maximum(high, points).tolist()
            )
        )

    def sizes(self) -> Floats:
        """Each player's share of all the change, in either direction."""
        sizes = np.abs(self.credit.mean(axis=0)).sum(axis=0)
        return np.asarray(sizes / sizes.sum())


def credits(
    costs: Costs,
    way: Journeys,
    players: Sequence[int],
    conditions: Conditions,
    generator: np.random.Generator,
) -> Credits:
    """Each pair is walked in one random order and its reverse, which takes 2 × players evaluations.

    A parent always moves before its conditional variables, which would otherwise take its credit. A pair on
    whose way an evaluation fails is left out.
    """
    pairs, count = len(way.start), len(players)
    keys = generator.random((pairs, count))
    keys = np.stack([keys, -keys], axis=1)
    for _ in conditions:
        for child, condition in conditions.items():
            if child in players:
                both = [players.index(condition.parent), players.index(child)]
                keys[..., both] = np.sort(keys[..., both], axis=-1)
    turns = keys.argsort(axis=-1).argsort(axis=-1)
    size = way.start.shape[1]

    def along(some: slice) -> Floats:
        own = turns[some]
        moved = np.zeros((len(own), 2 * count, size), bool)
        moved[:, 1, players] = True
        moved[:, 2:, players] = (own[:, :, None] < np.arange(1, count)[:, None]).reshape(len(own), -1, count)
        points = np.where(moved, way.end[some, None], way.start[some, None]).reshape(-1, size)
        return costs(masked(points, conditions)).reshape(-1, len(own), 2 * count)

    found = np.concatenate([along(some) for some in batches(pairs, 2 * count * size)], axis=1)
    whole = np.asarray(np.isfinite(found).all(axis=(0, 2)))
    first, last = (np.repeat(found[:, :, None, [end]], 2, axis=2) for end in (0, 1))
    steps = -np.diff(found[..., 2:].reshape(len(found), pairs, 2, count - 1), prepend=first, append=last)
    credit = np.take_along_axis(steps, turns[None], axis=-1).mean(axis=2)
    weights = np.ones((DRAWS, int(whole.sum())))
    for rows in (way.early[whole], way.good[whole]):
        distinct, places = np.unique(rows, return_inverse=True)
        weights *= generator.exponential(size=(DRAWS, len(distinct)))[:, places]
    ends = np.where(whole[:, None], found.mean(axis=0)[:, :2], np.nan)
    return Credits(tuple(players), credit[:, whole], weights / weights.sum(axis=1, keepdims=True), ends)
