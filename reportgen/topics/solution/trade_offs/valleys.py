"""Flat valleys through the best solution: proposed by gradients, and confirmed by walking along them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.numerics.combinations import combinations, normalised, simple
from reportgen.numerics.local import Patch
from reportgen.numerics.magnitude import rescaled
from reportgen.numerics.rounding import place, rounded

RADIUS, DIFFERENCE = 0.01, 1e-4  # in the patch's coordinates
SPARE_POINTS = 4
WALK = (1 / 32, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)  # of the way to a bound
FLAT = 1e-4  # of what the same move of one variable alone does
LEAST_REACH = 0.05  # of the range


@dataclass(frozen=True)
class Valley:
    members: tuple[int, ...]
    weights: Floats  # (combinations, members)
    is_log: bool
    leader: int  # a member that was moved, while others followed
    low: float  # how far it went
    high: float
    runs: int | None = None  # if it was only seen in the ends of that many runs
    ends: tuple[Floats, ...] = ()  # the solutions in which the walks ended


def valleys(patch: Patch, matters: Bools, tolerance: float) -> Iterator[Valley]:
    """`matters` marks the variables that change the cost by themselves."""
    axes = np.flatnonzero(matters[patch.free])
    if len(axes) < 2:
        return
    points, gradients = _gradients(patch, axes)
    if len(points) <= len(axes):
        return
    variables, found = patch.free[axes], []
    is_positive = (points > 0).all(axis=0) & (patch.x[variables] > 0)
    for is_log, usable in ((False, np.ones(len(axes), bool)), (True, is_positive)):
        slopes = gradients * np.where(is_log & usable, points, 1)
        for candidate in combinations(slopes):
            if usable[candidate.members].all():
                attempts = _roundings(candidate.weights)
                walks = (_walk(patch, variables[candidate.members], w, is_log, tolerance) for w in attempts)
                found += [valley for valley in [next(filter(None, walks), None)] if valley]
    taken: set[int] = set()
    for valley in sorted(found, key=lambda valley: (-len(valley.members), valley.low - valley.high)):
        if taken.isdisjoint(valley.members):
            taken.update(valley.members)
            yield valley


def _gradients(patch: Patch, axes: Ints) -> tuple[Floats, Floats]:
    """Points around the solution, and the cost's gradient at each, in the variables' own units."""
    generator, basis = np.random.default_rng(0), np.eye(len(patch.free))[axes]
    low, high = np.maximum(patch.low + DIFFERENCE, -RADIUS), np.minimum(patch.high - DIFFERENCE, RADIUS)
    # Orthogonal offsets, so that no direction looks flat for want of a sample along it.
    draws = generator.normal(size=(len(axes) + SPARE_POINTS, len(axes)))
    offsets = scipy.linalg.qr(draws, mode="economic")[0]
    offsets -= offsets.mean(axis=0)
    centres = ((low + high)[axes] / 2 + (high - low)[axes] / 2 * offsets / np.abs(offsets).max()) @ basis
    steps = DIFFERENCE * np.vstack([basis, -basis])
    costs = patch.evaluate((centres[:, None] + steps).reshape(-1, len(patch.free)))[:, 0]
    ahead, behind = costs.reshape(len(centres), 2, -1).transpose(1, 0, 2)
    gradients = (ahead - behind) / (2 * DIFFERENCE) / np.array([patch.stretch(u)[axes] for u in centres])
    points = np.array([patch.solution(u)[patch.free[axes]] for u in centres])
    is_known = np.isfinite(gradients).all(axis=1)
    return points[is_known], gradients[is_known]


def _roundings(weights: Floats) -> Iterator[Floats]:
    """The simplest first."""
    plain, whole = np.array([normalised(row) for row in weights]), [simple(row) for row in weights]
    if all(row is not None for row in whole):
        yield np.array(whole)
    for digits in (3, 6):
        yield np.array([[w and rounded(w, place(abs(w), digits)) for w in row] for row in plain.tolist()])


def _walk(patch: Patch, members: Ints, weights: Floats, is_log: bool, tolerance: float) -> Valley | None:
    """Each member that the combinations leave free must go far, while the others follow."""
    following = np.sort(
        len(members)
        - 1
        - scipy.linalg.qr(_evened(weights)[:, ::-1], mode="r", pivoting=True)[1][: len(weights)]
    )
    reaches = {}
    for lead in np.setdiff1d(np.arange(len(members)), following):
        direction = np.eye(len(members))[lead]
        direction[following] = -np.linalg.solve(weights[:, following], weights[:, lead])
        reach = _reach(patch, members, int(lead), direction, is_log, tolerance)
        if reach is None:
            return None
        reaches[int(members[lead])] = reach
    leader, (low, high) = next(iter(reaches.items()))
    ends = tuple(end for reach in reaches.values() for end in reach)
    return Valley(
        tuple(members.tolist()), weights, is_log, leader, float(low[leader]), float(high[leader]), ends=ends
    )


def _evened(weights: Floats) -> Floats:
    weights = rescaled(weights)
    return np.asarray(np.round(weights / np.linalg.norm(weights, axis=0), 9))


def _reach(
    patch: Patch, members: Ints, lead: int, direction: Floats, is_log: bool, tolerance: float
) -> tuple[Floats, Floats] | None:
    """The solutions with the lowest and the highest leading member, between which the cost stays flat."""
    start, cost = patch.x[members], patch.at(patch.origin).cost
    low, high = (patch.solution(end)[members] for end in (patch.low, patch.high))
    with np.errstate(divide="ignore", invalid="ignore"):
        # On the logarithmic scale a bound of 0 or less is never reached.
        edges = (
            np.log(np.maximum([low, high], 1e-6 * start) / start) if is_log else np.array([low, high]) - start
        )
        spans = (edges / direction)[:, direction != 0]

    def moved(amount: float, way: Floats) -> Floats:
        x = patch.x.copy()
        x[members] = np.clip(start * np.exp(amount * way) if is_log else start + amount * way, low, high)
        return x

    ends, most_alone = [], 0.0
    for furthest in (spans.min(axis=0).max(), spans.max(axis=0).min()):
        reached, alone = 0.0, 0.0
        for amount in furthest * np.array(WALK) if abs(furthest) > 1e-6 * np.ptp(edges[:, lead]) else ():
            values = patch.values_of(moved(amount, direction))
            change = abs(patch.values_of(moved(amount, np.eye(len(members))[lead]))[0] - cost)
            alone = float(np.fmax(alone, change))
            if not (abs(values[0] - cost) <= min(tolerance, FLAT * alone) and (values[1:] <= 0).all()):
                break
            reached, most_alone = amount, max(most_alone, alone)
        ends.append(moved(reached, direction))
    first, last = (end[members[lead]] for end in ends)
    is_far = last - first >= LEAST_REACH * (high - low)[lead] or last >= 2 * first > 0
    return (ends[0], ends[1]) if is_far and most_alone > tolerance else None
