"""Shapley values for the move from one solution to a better one.

Shapley (1953), A value for n-person games; paired permutations as in Mitchell et al. (2022), Sampling
permutations for Shapley value estimation.
"""

import functools
import math
from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.core.objective import Cost

MAX_EXACT = 12


@functools.cache
def _subsets(count: int) -> tuple[Ints, Ints, Floats]:
    """For each player, the subsets without it, as bits; the same with it; and their Shapley weights."""
    masks = (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(bool)
    without = np.array([np.flatnonzero(~masks[:, player]) for player in range(count)])
    by_size = np.array([1 / (count * math.comb(count - 1, size)) for size in range(count)])
    return without, without + (1 << np.arange(count))[:, None], by_size[masks.sum(axis=1)[without]]


def least_evaluations(variables: int) -> int:
    """What a move needs at the least: its ends, each variable alone, and one pair of permutations."""
    return min(2**variables, 3 * variables)


class Orders:
    """Random orders in which players move, and their reverses. Of each two in `ahead`, the first is first."""

    def __init__(
        self, pairs: int, players: int, generator: np.random.Generator, ahead: Sequence[list[int]] = ()
    ) -> None:
        turns = generator.random((pairs, players)).argsort(axis=1)
        self.turns = np.stack([turns, players - 1 - turns])  # the step at which each player moves
        for both in [*ahead] * len(ahead):
            self.turns[..., both] = np.sort(self.turns[..., both], axis=-1)

    def coalitions(self, pairs: slice = slice(None)) -> Bools:
        """(2, pairs, players - 1, players): who has moved after each step but the last."""
        return self.turns[:, pairs, None, :] < np.arange(1, self.turns.shape[-1])[:, None]

    def credit(self, start: Floats, between: Floats, end: Floats) -> Floats:
        """(..., pairs, players), from the costs at the ends (..., pairs) and of the coalitions."""
        first, last = (np.broadcast_to(e[..., None, :, None], (*between.shape[:-1], 1)) for e in (start, end))
        steps = -np.diff(between, prepend=first, append=last)
        return np.asarray(
            np.take_along_axis(steps, np.broadcast_to(self.turns, steps.shape), -1).mean(axis=-3)
        )


class Move:
    """v(S) = cost(a) - cost(a with the variables in S taken from b). A mixture that fails is worth 0."""

    def __init__(
        self, cost: Cost, a: Floats, b: Floats, allowance: int, generator: np.random.Generator
    ) -> None:
        self._cost, self._a, self._b = cost, a, b
        self._is_moved = (a != b) & ~(np.isnan(a) & np.isnan(b))
        self._moved = np.flatnonzero(self._is_moved)
        self._table: Floats | None = None
        self.credit, self.alone = np.zeros(len(a)), np.zeros(len(a))
        self.mixtures = self.failed = 0
        count = len(self._moved)
        self.is_exact = count <= MAX_EXACT and 2**count <= max(allowance, 4)
        if not count:
            self.start = self.end = float(self._costs(np.zeros((1, 0), bool))[0])
            self._table = np.zeros(1)
        elif self.is_exact:
            self._enumerate(count)
        else:
            self._sample(count, max(1, (allowance - count - 2) // (2 * count - 2)), generator)
        self.gain = self.start - self.end

    def values(self, sets: Bools) -> Floats:
        """v for each row of (sets, variables)."""
        masks = sets[:, self._moved]
        if self._table is not None:
            return self._table[masks @ (1 << np.arange(len(self._moved)))]
        return self._worth(self._costs(masks))

    def mixture(self, members: Bools) -> Floats:
        """The solution behind v for this set of variables."""
        return np.where(members & self._is_moved, self._b, self._a)

    def _costs(self, masks: Bools) -> Floats:
        full = np.zeros((len(masks), len(self._a)), bool)
        full[:, self._moved] = masks
        return self._evaluate(np.where(full, self._b, self._a))

    def _evaluate(self, mixtures: Floats) -> Floats:
        costs = self._cost(mixtures)
        self.mixtures += len(costs)
        self.failed += int(np.isnan(costs).sum())
        return costs

    def _worth(self, costs: Floats) -> Floats:
        worth = self.start - costs
        return np.where(np.isnan(worth), 0, worth)

    def _enumerate(self, count: int) -> None:
        without, joined, weights = _subsets(count)
        mixtures, bits = np.empty((2**count, len(self._a))), 1 << np.arange(count)
        mixtures[0] = self._a
        for bit, variable in zip(bits.tolist(), self._moved.tolist(), strict=True):
            mixtures[bit : 2 * bit] = mixtures[:bit]
            mixtures[bit : 2 * bit, variable] = self._b[variable]
        costs = self._evaluate(mixtures)
        self.start, self.end = float(costs[0]), float(costs[-1])
        table = self._table = self._worth(costs)
        # Differences first, so that a variable with no effect gets exactly zero.
        self.credit[self._moved] = ((table.take(joined) - table.take(without)) * weights).sum(axis=1)
        self.alone[self._moved] = table[bits]

    def _sample(self, count: int, pairs: int, generator: np.random.Generator) -> None:
        orders, ends = Orders(pairs, count, generator), np.array([[False] * count, [True] * count])
        steps = orders.coalitions().reshape(-1, count)
        costs = self._costs(np.vstack([ends, np.eye(count, dtype=bool), steps]))
        self.start, self.end = float(costs[0]), float(costs[1])
        worth = self._worth(costs)
        between = -worth[2 + count :].reshape(2, pairs, count - 1)
        self.credit[self._moved] = orders.credit(np.zeros(1), between, -worth[[1]]).mean(axis=0)
        self.alone[self._moved] = worth[2 : 2 + count]
