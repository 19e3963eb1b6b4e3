"""Groups of variables that moved together, found from where the runs' populations ended."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

from reportgen.core.arrays import Bools, Floats

MIN_RUNS = 10
MIN_SPREAD = 0.02  # across runs, as a share of the range: less is mutation's noise
LINK_LEVELS = (0.55, 0.8)
COHESION = 0.8  # of the level, for the weakest correlation in a group
NEIGHBOURLY = 0.3
MOST_NEIGHBOURS = 0.75
FALSE_ALARM = 0.05
MIN_MINORITY = 0.045  # of the runs


@dataclass(frozen=True)
class Group:
    members: tuple[int, ...]
    opposed: tuple[int, ...]  # those that went the other way than the first
    correlation: float  # the weakest within the group


@dataclass(frozen=True)
class Structure:
    kind: Literal["blocks", "alternating", "none", "same_end", "too_few_runs"]
    groups: tuple[Group, ...] = ()
    correlation: float | None = None  # the weakest within a block, or the median between neighbours


def find_structure(finals: Floats, is_bit_string: bool) -> Structure:
    """`finals` is (runs, variables): the last centroids, in shares of each variable's range."""
    runs, variables = finals.shape
    if runs < MIN_RUNS:
        return Structure("too_few_runs")
    # A bit counts only if some runs fixed it at 0 and others at 1.
    varies = (finals.std(axis=0) >= MIN_SPREAD) & ((np.ptp(finals, axis=0) > 0.5) | (not is_bit_string))
    if not varies.any():
        return Structure("same_end")
    z = (finals - finals.mean(axis=0)) / np.where(varies, finals.std(axis=0), np.inf)
    correlation = z.T @ z / runs
    high = finals > (finals.min(axis=0) + finals.max(axis=0)) / 2
    chance = _coincidence(high, correlation)

    neighbours = np.diag(correlation, 1)
    opposite = (neighbours < -NEIGHBOURLY) & (np.diag(chance, 1) < FALSE_ALARM)
    if is_bit_string and variables > 4 and opposite.mean() >= MOST_NEIGHBOURS:
        return Structure("alternating", correlation=float(np.median(neighbours)))

    # Variables that a handful of odd runs happen to share are no structure of the search.
    is_common = np.minimum(high.mean(axis=0), 1 - high.mean(axis=0)) >= MIN_MINORITY
    tests = max(1, varies.sum() * (varies.sum() - 1))  # each pair, in either direction
    unclaimed = (chance < FALSE_ALARM / tests) & is_common & is_common[:, None]
    groups = []
    # The weaker level finds blocks whole; the stronger one finds what is left inside loose chains.
    for level in LINK_LEVELS if is_bit_string else LINK_LEVELS[1:]:
        count, labels = scipy.sparse.csgraph.connected_components(
            unclaimed & (np.abs(correlation) >= level), directed=False
        )
        for label in range(count):
            members = np.flatnonzero(labels == label)
            weakest = float(np.abs(correlation[np.ix_(members, members)]).min())
            if len(members) > 1 and weakest >= COHESION * level:
                opposed = members[correlation[members[0], members] < 0]
                groups.append(Group(tuple(members.tolist()), tuple(opposed.tolist()), weakest))
                unclaimed[members] = unclaimed[:, members] = False
    groups.sort(key=lambda group: group.members)
    if not groups:
        return Structure("none")
    return Structure("blocks", tuple(groups), min(group.correlation for group in groups))


def _coincidence(high: Bools, correlation: Floats) -> Floats:
    """Fisher's exact test for each two variables, one-sided. One odd run cannot make a group this way.

    Those that hardly correlate are not tested, and get 1.
    """
    one, other = np.nonzero(np.abs(correlation) > NEIGHBOURLY)
    runs, counts = len(high), high.sum(axis=0)
    both, first, second = (high.T.astype(np.float64) @ high)[one, other], counts[one], counts[other]
    log_factorial = scipy.special.gammaln(np.arange(runs + 1) + 1)
    margins = (
        log_factorial[np.array([first, runs - first, second, runs - second])].sum(axis=0)
        - log_factorial[runs]
    )
    chance = np.ones(correlation.shape)
    chance[one, other] = 0
    for overlap in range(counts.max() + 1):
        cells = np.array(
            [0 * first + overlap, first - overlap, second - overlap, runs - first - second + overlap]
        )
        is_as_extreme = np.where(correlation[one, other] > 0, overlap >= both, overlap <= both)
        log_p = margins - log_factorial[np.clip(cells, 0, runs)].sum(axis=0)
        chance[one, other] += np.exp(np.where(is_as_extreme & (cells.min(axis=0) >= 0), log_p, -np.inf))
    return chance
