"""Shapley shares of the gain from typical early solutions to good ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.numerics.resampling import Estimate
from reportgen.numerics.sampling import batches
from reportgen.numerics.shapley import Orders
from reportgen.topics.attribution.importance.conditions import Conditions, completed, masked
from reportgen.topics.convergence.trials.sample import Sample
from reportgen.topics.sampling import EARLY_TRIALS

DRAWS = 400
Costs = Callable[[Floats], Floats]  # (rows, variables) to (1 or DRAWS, rows)


def _journeys(
    sample: Sample, conditions: Conditions, count: int, generator: np.random.Generator
) -> tuple[Ints, Floats, Floats]:
    """The rows of pairs of an early and a good solution of one run; and those, with no blank left."""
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
    end = np.where(np.isnan(sample.x[good]) & is_conditional, start, sample.x[good])
    return np.column_stack([early, good]), start, end


@dataclass(frozen=True)
class Credits:
    credit: Floats  # (draws, pairs, players)
    weights: Floats  # (DRAWS, pairs) resamples
    ends: Floats  # (pairs, 2) the costs of the early and the good solution
    rows: Ints  # (pairs, 2) theirs in the sample

    @property
    def gain(self) -> float:
        return float(self.credit.mean(axis=(0, 1)).sum())

    def shares(self) -> list[Estimate]:
        resampled = (self.credit * self.weights[..., None]).sum(axis=1)
        points = self.credit.mean(axis=(0, 1)) / self.gain
        totals = np.maximum(resampled.sum(axis=1, keepdims=True), self.gain / 10)
        low, high = np.quantile(resampled / totals, [0.025, 0.975], axis=0)
        bounded = np.column_stack([points, np.minimum(low, points), np.maximum(high, points)])
        return [Estimate(*row) for row in bounded.tolist()]

    def sizes(self) -> Floats:
        """Each player's share of all the change, in either direction."""
        sizes = np.abs(self.credit.mean(axis=0)).sum(axis=0)
        return np.asarray(sizes / sizes.sum())


def credits(
    costs: Costs, sample: Sample, players: Sequence[int], conditions: Conditions, pairs: int
) -> Credits:
    """Each pair is walked in one random order and its reverse, which takes 2 × players evaluations.

    A parent always moves before its conditional variables, which would otherwise take its credit. A pair on
    whose way an evaluation fails is left out.
    """
    generator, count, size = np.random.default_rng(0), len(players), sample.x.shape[1]
    rows, start, end = _journeys(sample, conditions, pairs, generator)
    ahead = [[players.index(c.parent), players.index(j)] for j, c in conditions.items() if j in players]
    orders = Orders(pairs, count, generator, ahead)

    def along(some: slice) -> Floats:
        moved = np.zeros((len(start[some]), 2 * count, size), bool)
        moved[:, 1, players] = True
        moved[:, 2:, players] = np.hstack(tuple(orders.coalitions(some)))
        points = np.where(moved, end[some, None], start[some, None]).reshape(-1, size)
        return costs(masked(points, conditions)).reshape(-1, len(moved), 2 * count)

    found = np.concatenate([along(some) for some in batches(pairs, 2 * count * size)], axis=1)
    whole = np.asarray(np.isfinite(found).all(axis=(0, 2)))
    credit = orders.credit(
        found[..., 0], np.stack(np.split(found[..., 2:], 2, axis=-1), axis=1), found[..., 1]
    )
    weights = np.ones((DRAWS, int(whole.sum())))
    for own in rows[whole].T:
        distinct, places = np.unique(own, return_inverse=True)
        weights *= generator.exponential(size=(DRAWS, len(distinct)))[:, places]
    ends = np.where(whole[:, None], found.mean(axis=0)[:, :2], np.nan)
    return Credits(credit[:, whole], weights / weights.sum(axis=1, keepdims=True), ends, rows)
