"""Untried settings that may beat the best, and draws of how well each would do."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.numerics.rank_model import RankModel
from reportgen.numerics.sampling import first_of_each
from reportgen.topics.advice.next_search.domains import Domain
from reportgen.topics.attribution.importance.conditions import Conditions, masked

SPREAD, NEARBY = 1200, 400  # points that are screened
LEADERS = 5
KEPT = 400
OPTIMISM = 2.0  # standard deviations
DRAWS = 400
APART = 0.1  # of its next range, in some variable, between any two trials of a batch


@dataclass(frozen=True)
class Prospects:
    x: Floats  # (points, variables)
    is_spread: Bools  # drawn from the whole space, and not near a leader
    scores: Floats  # (draws, points); lower is better
    incumbent: Floats  # (draws,) the best among the leading trials

    @property
    def optima(self) -> Floats:
        """(draws, variables) each draw's best point. Those near the leaders would win by their number."""
        handicap = np.where(self.is_spread | ~self.is_spread.any(), 0, np.inf)
        return np.asarray(self.x[(self.scores + handicap).argmin(axis=1)])

    def batch(self, allowed: Bools, size: int, places: Floats) -> Floats:
        """Each point adds most to the expected improvement of those before it, and lies apart from them."""
        best, left, chosen = self.incumbent, allowed.copy(), list[int]()
        mean = self.scores.mean(axis=0)
        while len(chosen) < size and left.any():
            gains = np.maximum(best[:, None] - self.scores, 0).mean(axis=0)
            chosen.append(int(np.lexsort((mean, -gains, ~left))[0]))
            best = np.minimum(best, self.scores[:, chosen[-1]])
            left &= (np.abs(places - places[chosen[-1]]) >= APART).any(axis=1)
        return self.x[chosen]


def find_prospects(
    model: RankModel, tried: Floats, domains: Mapping[int, Domain], conditions: Conditions
) -> Prospects | None:
    """`tried` is best first. None if nothing is left to try."""
    generator = np.random.default_rng(0)
    points, is_spread = _untried(tried, domains, conditions, model, generator)
    if not len(points):  # a complete grid
        finer = {j: domain.refined() for j, domain in domains.items()}
        points, is_spread = _untried(tried, finer, conditions, model, generator)
    if not len(points):
        return None
    mean, deviation = model.predict(points)
    promising = np.argsort(mean - OPTIMISM * deviation, kind="stable")
    kept = np.r_[promising[is_spread[promising]][:KEPT], promising[~is_spread[promising]][: KEPT // 4]]
    points, is_spread = points[kept], is_spread[kept]
    draws = model.draw(np.vstack([points, tried[:LEADERS]]), DRAWS, generator)
    scores, leaders = np.hsplit(draws, [len(points)])
    scores += model.nugget * generator.normal(size=scores.shape)
    return Prospects(points, is_spread, scores, leaders.min(axis=1))


def tried_optima(model: RankModel, tried: Floats) -> Floats:
    """(draws, variables) each draw's best trial, for a space in which nothing is left to try."""
    return np.asarray(tried[model.draw(tried[:KEPT], DRAWS, np.random.default_rng(0)).argmin(axis=1)])


def _untried(
    tried: Floats,
    domains: Mapping[int, Domain],
    conditions: Conditions,
    model: RankModel,
    generator: np.random.Generator,
) -> tuple[Floats, Bools]:
    """All over the space and near the leaders. What the model leaves out stays as in the best trial."""
    varied = {
        j: d for j, d in domains.items() if j in model.columns or d.levels is not None or j in conditions
    }
    spread = np.repeat(tried[:1], SPREAD, axis=0)
    nearby = tried[generator.integers(min(LEADERS, len(tried)), size=NEARBY)]
    reach = np.exp(generator.uniform(math.log(0.03), math.log(0.3), NEARBY))
    for j, domain in varied.items():
        spread[:, j] = domain.draw(SPREAD, generator)
        nearby[:, j] = domain.near(nearby[:, j], reach, generator)
    points = np.vstack([tried, masked(np.vstack([spread, nearby]), conditions)])
    firsts = first_of_each(points[:, list(domains)])
    firsts = firsts[firsts >= len(tried)]
    return points[firsts], firsts < len(tried) + SPREAD
