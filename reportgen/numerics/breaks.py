"""Gaps and changes of state among solutions that lie in order along a front."""

import itertools
import math

import numpy as np

from reportgen.core.arrays import Floats

CHANCE = 0.01  # of a gap or a switch on a front that has none
LEAST_SIDE = 3  # solutions
NEIGHBOURS = 10  # steps on either side, which show how thin the sample is there
LEAST_GAP, LEAST_LONE_GAP = 0.06, 0.15  # of the front's extent
LEAST_SHARE = 0.1  # of the solutions, on either side of a lone gap
LONE = 3  # times any other step
LEAST_RUN, MOST_MIXED = 0.02, 0.15  # of the solutions
MOST_SWITCHES = 4  # more are no longer news


def gaps(unit: Floats) -> list[int]:
    """The rows of a normalised curve after which it breaks off, with the widest gap first.

    Each objective is tested alone, since across a gap one of them often stands still.
    """
    steps = np.abs(np.diff(unit, axis=0))
    found = {row for own in steps.T for row in _long_steps(own, CHANCE / unit.shape[1])}
    widest = sorted(found, key=lambda row: (-steps[row].max(), row))
    return [
        row for n, row in enumerate(widest) if all(abs(row - wider) >= LEAST_SIDE for wider in widest[:n])
    ]


def _long_steps(steps: Floats, chance: float) -> list[int]:
    """Among random points, a step exceeds r times the mean of m others with the chance (1 + r / m)^-m."""
    wide = [int(i) for i in np.argsort(-steps, kind="stable") if steps[i] >= LEAST_GAP]
    found = [i for i in wide if LEAST_SIDE - 1 <= i <= len(steps) - LEAST_SIDE]

    def is_gap(i: int) -> bool:
        """It is judged within its two pieces, and by the thinner of them."""
        first = max([i - NEIGHBOURS, 0, *(j + 1 for j in found if j < i)])
        end = min([i + 1 + NEIGHBOURS, len(steps), *(j for j in found if j > i)])
        sides = steps[first:i], steps[i + 1 : end]
        if min(map(len, sides)) < LEAST_SIDE - 1:
            return False
        count, usual = sum(map(len, sides)), max(float(side.mean()) for side in sides)
        return bool(steps[i] > usual * count * ((len(steps) / chance) ** (1 / count) - 1))

    while doubtful := [i for i in found if not is_gap(i)]:
        found.remove(doubtful[-1])
    return found


def lone_gap(ordered: Floats) -> list[int]:
    """Likewise in one objective of many, where a lattice of solutions leaves many equal steps."""
    steps, side = np.diff(ordered), max(2 * LEAST_SIDE, LEAST_SHARE * len(ordered))
    if len(ordered) < 2 * side:
        return []
    second, widest = np.argsort(steps, kind="stable")[-2:].tolist()
    is_wide = steps[widest] >= max(LEAST_LONE_GAP, LONE * steps[second])
    return [widest] if is_wide and side <= widest + 1 <= len(ordered) - side else []


def switches(states: Floats, tests: int) -> list[tuple[int, int]]:
    """The last row of a long run of one state, and the first of the next long run, which has another.

    NaN is no state. In random order, runs of a and b rows stand apart with the chance 1 / C(a + b, a).
    """
    count = len(states)
    edges = [0, *(np.flatnonzero(states[1:] != states[:-1]) + 1).tolist(), count]
    runs = [range(*ends) for ends in itertools.pairwise(edges)]
    long = [run for run in runs if len(run) >= max(LEAST_SIDE, LEAST_RUN * count)]
    changes = [(one, other) for one, other in itertools.pairwise(long) if states[one[0]] != states[other[0]]]

    def is_clear(one: range, other: range) -> bool:
        mixed = other.start - one.stop
        places = (mixed + 1) * (count - len(one) - len(other) - mixed + 1)
        is_rare = math.comb(len(one) + len(other), len(one)) >= tests * places / CHANCE
        return is_rare and mixed <= MOST_MIXED * count

    found = [(one[-1], other[0]) for one, other in changes if is_clear(one, other)]
    return found if len(changes) <= MOST_SWITCHES else []
