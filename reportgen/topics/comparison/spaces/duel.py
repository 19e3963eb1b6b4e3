"""Whether one search did better than another, given one run of each."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats

EARLY = 10  # the trials that samplers commonly draw at random
LEVEL = 0.05


@dataclass(frozen=True)
class Lead:
    early: int  # of the leader's trials
    ahead: int  # those of them that beat all the other's
    p: float


def lead(early: Floats, other: Floats) -> Lead:
    """A two-sided precedence test, on costs. Equal costs count once, since they may be copies.

    A search's later trials cluster wherever it happened to settle, so they are no evidence of its space.
    """
    ahead = len(np.unique(early[early < other.min()]))
    chance = math.comb(len(early), ahead) / math.comb(len(early) + len(other), ahead)
    return Lead(len(early), ahead, min(1.0, 2 * chance))


def first(costs: Floats, count: int, is_ordered: bool) -> Floats:
    """Trials in no order of time are thinned evenly by rank."""
    if is_ordered:
        return costs[:count]
    return np.sort(costs)[((np.arange(count) + 0.5) * len(costs) / count).astype(np.intp)]
