"""Learning curves compared at equal steps. Costs are shaped (trials, steps), in the order of starting."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Bools, Floats, Ints

STARTUP = 5  # trials that finish before a rule stops any, as in Optuna
MOST_STEPS = 200


def at_equal_steps(trial: Ints, step: Floats, cost: Floats) -> tuple[Ints, Floats, Floats]:
    """The trials, the steps, and each one's latest cost there: NaN outside its curve, inf if it diverged."""
    numbers, starts = np.unique(trial, return_index=True)
    steps = np.unique(step)
    steps = steps[np.linspace(0, len(steps) - 1, min(len(steps), MOST_STEPS)).round().astype(np.intp)]
    costs = np.full((len(numbers), len(steps)), np.nan)
    cost = np.where(np.isnan(cost), np.inf, cost)
    for row, own, values in zip(costs, np.split(step, starts[1:]), np.split(cost, starts[1:]), strict=True):
        latest = np.searchsorted(own, steps, "right") - 1
        is_inside = (latest >= 0) & (steps <= own[-1])
        is_inside[np.searchsorted(steps, own[0])] |= not is_inside.any()
        row[is_inside] = values[latest[is_inside]]
    return numbers, steps, costs


def last_steps(costs: Floats) -> Ints:
    return np.asarray(costs.shape[1] - 1 - np.isnan(costs[:, ::-1]).argmin(axis=1))


def carried_on(costs: Floats) -> Floats:
    """A trial that has ended stays at its last cost. One that has yet to report is last."""
    ends = last_steps(costs)[:, None]
    known = np.where(np.arange(costs.shape[1]) > ends, np.take_along_axis(costs, ends, 1), costs)
    return np.where(np.isnan(known), np.inf, known)


def wobble(costs: Floats) -> float:
    """The median size of the curves' second differences, which a steady trend does not raise."""
    bends = np.abs(np.diff(np.where(np.isinf(costs), np.nan, costs), 2, axis=1))
    return float(np.nanmedian(bends)) if np.isfinite(bends).any() else 0.0


def told_from(costs: Floats, winners: Ints, leaders: int) -> int | None:
    """The first step from which every winner stays among that many leaders. Ties count against it."""
    known = carried_on(costs)
    leads = np.all([(known <= known[winner]).sum(axis=0) <= leaders for winner in winners], axis=0)
    return int(np.flatnonzero(np.r_[True, ~leads])[-1]) if leads[-1] else None


@dataclass(frozen=True)
class Replay:
    ends: Ints  # each trial's last step
    finishes: Bools


def replay(costs: Floats, finished: Bools, keep: float, warm_up: int) -> Replay:
    """Optuna's PercentilePruner, on top of whatever stopped the trials that did not finish.

    From the step `warm_up`, a trial stops once its best cost lies outside the share `keep` of the costs that
    earlier finishers had at that step.
    """
    ends, finishes = last_steps(costs), finished.copy()
    bests, steps = np.fmin.accumulate(costs, axis=1), np.arange(costs.shape[1])
    finite = np.where(np.isinf(costs), np.nan, costs)
    bar = np.full(len(steps), np.nan)
    for row in range(len(costs)):
        if len(behind := np.flatnonzero((bests[row] > bar)[warm_up : ends[row] + 1])):
            ends[row], finishes[row] = warm_up + behind[0], False
        if finishes[row] and finishes[: row + 1].sum() >= STARTUP:
            earlier = np.sort(finite[: row + 1][finishes[: row + 1]], axis=0)
            place = keep * np.maximum((~np.isnan(earlier)).sum(axis=0) - 1, 0)
            low, high = (earlier[end(place).astype(np.intp), steps] for end in (np.floor, np.ceil))
            bar = low + (place % 1) * (high - low)
    return Replay(ends, finishes)
