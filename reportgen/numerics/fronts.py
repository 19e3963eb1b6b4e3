"""Pareto fronts of costs, as (solutions, objectives)."""

import functools
import itertools

import moocore
import numpy as np

from reportgen.core.arrays import Floats, Ints

REFERENCE = 1.1  # for the hypervolume, where the ideal is 0 and the nadir 1
MOST_EXACT = 5  # objectives
SAMPLES = 2**14
STEEPEST = 1e-3  # a solution that gains less than this for each unit that it loses is no real compromise
LONGEST_STEP = 0.05  # a gap in a front counts as this long


def nondominated(costs: Floats) -> Ints:
    """Of equal rows, the first."""
    return np.flatnonzero(moocore.is_nondominated(costs)) if len(costs) else np.empty(0, np.intp)


def normalised(costs: Floats) -> Floats:
    extent = np.ptp(costs, axis=0)
    return np.asarray((costs - costs.min(axis=0)) / np.where(extent > 0, extent, 1))


def proper(costs: Floats) -> Ints:
    """The front, without the far solutions that stay undominated by a hair and would set its nadir.

    Ikeda, Kita and Kobayashi (2001), Failure of Pareto-based MOEAs: their alpha-domination.
    """
    rows = nondominated(costs)
    for _ in range(3):
        unit = normalised(costs[rows])
        rows = rows[nondominated(unit + STEEPEST * unit.sum(axis=1, keepdims=True))]
    return rows


def evenly(front: Floats, most: int) -> Ints:
    """Up to `most` solutions that cover a front, with its ends, in the order of the first objective."""
    if not len(front):
        return np.empty(0, np.intp)
    unit, order = normalised(front), np.argsort(front[:, 0], kind="stable")
    if len(front) <= most:
        return order
    if front.shape[1] == 2:
        steps = np.minimum(np.linalg.norm(np.diff(unit[order], axis=0), axis=1), LONGEST_STEP)
        arc = np.concatenate([[0], np.cumsum(steps)])
        places = np.searchsorted((arc[1:] + arc[:-1]) / 2, np.linspace(0, arc[-1], most))
        return np.asarray(order[np.unique(places)])
    chosen, columns = (
        list(dict.fromkeys(unit.argmin(axis=0).tolist())),
        np.ascontiguousarray(unit.T, np.float32),
    )
    nearest = np.full(len(unit), np.inf, np.float32)
    for step in range(most):
        if step == len(chosen):
            chosen.append(int(nearest.argmax()))
        np.minimum(nearest, ((columns - columns[:, chosen[step], None]) ** 2).sum(axis=0), out=nearest)
    return order[np.isin(order, chosen)]


def spanning(unit: Floats, chosen: list[int], count: int) -> list[int]:
    """Up to `count` more rows of a normalised front, spread evenly between the chosen ones."""
    added: list[int] = []
    if unit.shape[1] != 2:
        for _ in range(count):
            nearest = np.linalg.norm(unit[:, None] - unit[chosen + added], axis=2).min(axis=1)
            added += [int(nearest.argmax())] if nearest.max() >= LONGEST_STEP else []
        return added
    order, arc = np.argsort(unit[:, 0], kind="stable"), np.zeros(len(unit))
    steps = np.linalg.norm(np.diff(unit[order], axis=0), axis=1)
    arc[order[1:]] = np.cumsum(np.minimum(steps, max(LONGEST_STEP, 3 * float(np.median(steps)))))
    marks = np.sort(arc[chosen])
    inner = np.array([((low < arc) & (arc < high)).sum() for low, high in itertools.pairwise(marks)])
    parts = np.ones(len(inner), np.intp)
    for _ in range(min(count, int(inner.sum()))):
        parts[(np.diff(marks) / parts * (parts <= inner)).argmax()] += 1
    for (low, high), part in zip(itertools.pairwise(marks), parts, strict=True):
        for place in np.linspace(low, high, part + 1)[1:-1]:
            is_free = (low < arc) & (arc < high) & ~np.isin(np.arange(len(arc)), added)
            added.append(int(np.where(is_free, np.abs(arc - place), np.inf).argmin()))
    return added


def hypervolume(unit: Floats) -> float:
    """Of normalised costs. Beyond five objectives it is estimated, from a fixed set of directions."""
    inside = unit[(unit < REFERENCE).all(axis=1)]
    if not len(inside):
        return 0.0
    reference = np.full(unit.shape[1], REFERENCE)
    if unit.shape[1] <= MOST_EXACT:
        return float(moocore.hypervolume(inside, ref=reference))
    return float(moocore.hv_approx(inside, ref=reference, nsamples=SAMPLES))


@functools.cache
def fan(objectives: int) -> Floats:
    """(weights, objectives): an even spread, with each objective alone and all alike."""
    steps = {2: 20, 3: 5, 4: 3, 5: 2}.get(objectives, 1)
    choices = itertools.combinations_with_replacement(range(objectives), steps)
    lattice = np.array([np.bincount(choice, minlength=objectives) for choice in choices]) / steps
    return np.unique(np.vstack([lattice, np.full(objectives, 1 / objectives)]), axis=0)


def tchebycheff(unit: Floats, weights: Floats) -> Floats:
    """(solutions,) for one set of weights. A little of the sum makes a dominated solution lose."""
    return np.asarray(functools.reduce(np.maximum, unit.T * weights[:, None]) + STEEPEST * unit.mean(axis=1))
