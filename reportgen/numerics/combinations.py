"""The combinations of variables through which alone a function depends on them.

If it depends on a and b only through w @ (a, b), its gradient is everywhere a multiple of w there.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import scipy

from reportgen.core.arrays import Floats, Ints
from reportgen.numerics.magnitude import unit_of

RANK_CUT = 3e-3
LEAST_WEIGHT = 0.01  # among columns of one length
MEAN_WEIGHT = 0.01
NEARLY = 0.02
MOST_DENOMINATOR, MOST_NUMERATOR = 4, 12


@dataclass(frozen=True)
class Combinations:
    members: Ints
    weights: Floats  # (combinations, members), fewer than the members


def combinations(gradients: Floats) -> list[Combinations]:
    """From (points, variables) gradients at points near each other; a candidate for each linked set."""
    gradients = gradients / unit_of(gradients)
    mean = gradients.mean(axis=0)
    # Their differences show the curvature, which the slope on the way to an optimum would drown.
    rows = np.vstack([gradients - mean, MEAN_WEIGHT * mean])
    lengths = np.linalg.norm(rows, axis=0)
    live = np.flatnonzero(lengths > 0)
    if len(live) < 2:
        return []
    _, singular, directions = np.linalg.svd(rows[:, live] / lengths[live], full_matrices=False)
    span = directions[singular > RANK_CUT * singular[0]]
    pivots = np.sort(scipy.linalg.qr(span, mode="r", pivoting=True)[1][: len(span)])
    reduced = np.linalg.solve(span[:, pivots], span)
    reduced[np.abs(reduced) < LEAST_WEIGHT] = 0
    _, group = scipy.sparse.csgraph.connected_components((reduced != 0).T @ (reduced != 0), directed=False)
    found = []
    for members in (np.flatnonzero(group == number) for number in np.unique(group)):
        weights = reduced[reduced[:, members].any(axis=1)][:, members] * lengths[live[members]]
        if 0 < len(weights) < len(members):
            found.append(Combinations(live[members], weights))
    return found


def normalised(weights: Floats) -> Floats:
    """The first that is not zero becomes 1."""
    return np.asarray(weights / weights[np.flatnonzero(weights)[0]])


def simple(weights: Floats) -> Floats | None:
    """Small whole numbers in nearly the same proportion, with the first positive."""
    ratios = normalised(weights)
    ratios = ratios / np.abs(ratios[ratios != 0]).min()
    fractions = [Fraction(ratio).limit_denominator(MOST_DENOMINATOR) for ratio in ratios.tolist()]
    near = np.array([float(fraction) for fraction in fractions])
    whole = np.round(near * np.lcm.reduce([fraction.denominator for fraction in fractions]))
    is_close = (np.abs(near - ratios) <= NEARLY * np.abs(ratios)).all()
    return whole if is_close and np.abs(whole).max() <= MOST_NUMERATOR else None
