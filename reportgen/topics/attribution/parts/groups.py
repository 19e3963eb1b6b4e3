"""Variables that interact among themselves and not with others, from the objective's second differences.

Omidvar, Li, Mei and Yao (2014), Cooperative co-evolution with differential grouping.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy

from reportgen.core.arrays import Floats, Ints
from reportgen.numerics.resampling import Estimate, estimates
from reportgen.topics.attribution.parts.ground import MOST_VARIABLES, Ground

REAL_PLACES, DISCRETE_PLACES = 3, 24  # bits may interact only where their whole block is right
WEAKEST = 0.01  # of the smaller of two variables' own effects
ABOVE_NOISE = 10
ADDS_UP = 0.05  # of the gain
BUDGET = 0.5


@dataclass(frozen=True)
class Grouping:
    strengths: Floats  # (variables, variables): the second difference, beside the two effects; 0 for none
    groups: list[Ints]  # with the lone variables that have an effect
    shares: list[Estimate] | None  # None unless the groups' gains add up to the runs'

    @property
    def interacts(self) -> bool:
        return bool(self.strengths.any())

    @property
    def is_split(self) -> bool:
        return self.interacts and self.shares is not None and max(map(len, self.groups)) < len(self.strengths)

    @property
    def is_chain(self) -> bool:
        """One group, in which no variable has more than two partners."""
        partners = (self.strengths > 0).sum(axis=0)
        return (
            len(self.groups) == 1 and len(partners) >= 5 and bool(((partners >= 1) & (partners <= 2)).all())
        )


def _places(ground: Ground) -> Iterator[tuple[Floats, Floats, bool]]:
    """A solution, another that differs in every variable, and whether all the problem's pairs use them."""
    subject, summaries = ground.inputs.subject, ground.inputs.summaries
    (low, high), generator = ground.inputs.shared.range, np.random.default_rng(0)
    is_real = np.array([variable.is_continuous for variable in subject.variables])
    strides = np.array([variable.step or 1 for variable in subject.variables])
    levels = np.maximum(np.floor((high - low) / strides + 1e-8) + 1, 1)

    def other(x: Floats) -> Floats:
        level = np.round((x - low) / strides) + np.ceil(generator.random(len(x)) * (levels - 1))
        return np.asarray(low + strides * (level % levels))

    if not ground.is_real.any():
        best = ground.ends[ground.gains.argmax(), 1]
        yield from ((x, other(x), is_shared) for x, is_shared in ((high, True), (low, True)))
        yield from ((x, other(x), False) for x in (best, other(best)))
    generator = np.random.default_rng(1)
    for _ in range(REAL_PLACES if ground.is_real.any() else DISCRETE_PLACES):
        start = generator.uniform(0.05, 0.95, len(low))
        end = start + np.where(start < 0.5, 1, -1) * generator.uniform(0.2, 0.45, len(low))
        reals = np.clip(
            subject.encoding.unscaled(summaries.low + np.array([start, end]) * summaries.width), low, high
        )
        whole = low + strides * np.floor(generator.random(len(low)) * levels)
        yield np.where(is_real, reals[0], whole), np.where(is_real, reals[1], other(whole)), True


def find_groups(ground: Ground) -> Grouping | None:
    """None if the evaluations do not cover it."""
    size, meter = ground.ends.shape[2], ground.meter
    if not 2 <= size <= MOST_VARIABLES:
        return None
    one, other = np.triu_indices(size, 1)
    masks = np.vstack([np.zeros(size), np.eye(size), np.eye(size)[one] + np.eye(size)[other]]).astype(bool)
    strengths, has_effect = np.zeros((size, size)), np.zeros(size, bool)
    floor, places = (1 - BUDGET) * meter.left, 0
    for start, end, is_shared in _places(ground):
        if meter.left - len(masks) * (2 if ground.noise else 1) < floor and np.isfinite(floor):
            break
        points = np.where(masks, end, start)
        costs, noise = _measured(points, is_shared, ground)
        if np.isnan(costs).mean() > 0.1:
            continue
        alone = costs[1 : size + 1] - costs[0]
        second = np.abs(costs[size + 1 :] - costs[0] - alone[one] - alone[other])
        rounding = max(meter.rounding * np.nanmax(np.abs(costs)), ABOVE_NOISE * noise)
        sizes = np.abs([alone[one], alone[other]])
        seen = second > np.maximum(rounding, WEAKEST * sizes.min(axis=0))
        found = np.where(seen, second / np.where(seen, second + sizes.sum(axis=0), 1), 0)
        strengths[one, other] = strengths[other, one] = np.maximum(strengths[one, other], found)
        has_effect |= np.abs(alone) > rounding
        places += 1
    if not places:
        return None
    labels = scipy.sparse.csgraph.connected_components(strengths > 0, directed=False)[1]
    groups: list[Ints] = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    groups = [members for members in groups if len(members) > 1 or has_effect[members[0]]]
    return Grouping(strengths, groups, _shares(groups, ground) if strengths.any() else None)


def _measured(points: Floats, is_shared: bool, ground: Ground) -> tuple[Floats, float]:
    """Their costs, and the noise among them, which may be far larger than at the best solution."""
    if not ground.noise:
        return (ground.meter.shared_cost if is_shared else ground.meter.cost)(points), 0.0
    found = ground.meter.averages(points, 2)
    return found.mean[:, 0], math.hypot(*np.nan_to_num(found.sd[:, 0])) / math.sqrt(len(points))


def _shares(groups: list[Ints], ground: Ground) -> list[Estimate] | None:
    """On the runs' moves, which had no part in finding the groups."""
    size = ground.ends.shape[2]
    masks = np.array(
        [np.isin(np.arange(size), members) for members in [np.arange(0), np.arange(size), *groups]]
    )
    ends = ground.ends[: int(min(len(ground.ends), ground.meter.left / 2 / len(masks)))]
    costs = ground.costs(np.where(masks, ends[:, 1, None], ends[:, 0, None]))
    costs = costs[np.isfinite(costs).all(axis=1) & (costs[:, 0] > costs[:, 1])]
    if not len(costs):
        return None
    gains, own = costs[:, 0] - costs[:, 1], costs[:, :1] - costs[:, 2:]
    error = float(np.abs(own.sum(axis=1) - gains).sum() / gains.sum())
    return estimates(own, gains) if error <= ADDS_UP else None
