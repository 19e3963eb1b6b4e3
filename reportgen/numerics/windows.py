"""Fitness windows: when the runs reached each share of their gain."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.numerics.resampling import Estimate, estimates


def crossings(best_cost: Floats, thresholds: Sequence[float]) -> Ints | None:
    """The generations at which a run reached 0, each threshold, and 1; None if it gained nothing.

    `best_cost` is the best so far by generation, and infinite until a solution is feasible.
    """
    first = int(np.isfinite(best_cost).argmax())
    if not best_cost[first] > best_cost[-1]:
        return None
    gained = best_cost[first] - best_cost[first:]
    return np.asarray(first + np.searchsorted(gained, np.array([0, *thresholds, 1]) * gained[-1]))


@dataclass(frozen=True)
class Window:
    from_threshold: float
    threshold: float
    boundary: Estimate  # the mean generation at which the runs reached the threshold
    first: int
    last: int

    @property
    def generations(self) -> slice:
        return slice(self.first, self.last + 1)


def pair_windows(run_crossings: Sequence[Ints], thresholds: Sequence[float]) -> list[Window]:
    if not run_crossings:
        return []
    start, *boundaries, _ = estimates(np.array(run_crossings, np.float64))
    windows, first = [], _round_half_up(start.value)
    for lower, upper, boundary in zip((0.0, *thresholds), thresholds, boundaries, strict=False):
        last = _round_half_up(boundary.value)
        windows.append(Window(lower, upper, boundary, min(first, last), last))
        first = last + 1
    return windows


def _round_half_up(value: float) -> int:
    return math.floor(value + 0.5)
