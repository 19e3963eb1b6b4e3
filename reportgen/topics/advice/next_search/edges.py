"""The ends of the ranges at which the fitness is still improving."""

from collections.abc import Mapping

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.topics.advice.next_search.domains import Domain
from reportgen.topics.advice.next_search.natural_limits import Edge, beyond
from reportgen.topics.attribution.importance.compute import Importance
from reportgen.topics.attribution.importance.effects import Effect

LAST_STRETCH = 0.15  # of the range
SURE = 0.95
STILL_RISING = 0.15  # the slope over the last stretch, as a share of the mean slope
LEADERS = 3


def open_edges(
    importance: Importance, domains: Mapping[int, Domain], pruned: Floats
) -> dict[int, tuple[Edge, float]]:
    """For each variable that should go further, the edge and how far."""
    sample, region, found = importance.sample, importance.region, {}
    if not sample.is_feasible.all() or (importance.leaves_out_penalised and not region):
        return {}  # past an edge may lie what is forbidden
    barred = {condition.parent for condition in importance.conditions.values()}
    barred |= {region.variable} if region else set()
    for effect in importance.effects:
        j = effect.variable
        if j in barred or j not in domains or domains[j].variable.kind not in ("real", "integer"):
            continue
        leaders = sample.x[sample.good[:LEADERS], j]
        edge = None if np.isnan(leaders).any() else _rising_edge(effect, domains[j], leaders)
        if not edge or (bound := beyond(domains[j], edge)) is None:
            continue
        failed, ends = np.r_[sample.failed_x[:, j], pruned[:, j]], effect.values
        if not (failed > ends[-1] if edge == "upper" else failed < ends[0]).any():
            found[j] = edge, bound
    return found


def _rising_edge(effect: Effect, domain: Domain, leaders: Floats) -> Edge | None:
    """The slope is taken between values that were tried, since between them a model only guesses."""
    places, costs = domain.scaled(effect.values), effect.costs
    mean, width = costs.mean(axis=0), float(np.ptp(places))
    tried = domain.scaled(
        domain.tried[(domain.tried >= effect.values[0]) & (domain.tried <= effect.values[-1])]
    )
    edges: tuple[tuple[Edge, int], ...] = (("lower", 0), ("upper", -1))
    for edge, end in edges:
        away = np.abs(tried - places[end])
        inward = away[away > 1e-9 * width]
        if not len(inward):
            continue
        stretch = inward.min() if domain.levels is not None else max(inward.min(), LAST_STRETCH * width)
        distances = np.abs(domain.scaled(leaders) - places[end])
        if distances[0] >= stretch * (1 - 1e-9) or np.median(distances) > max(stretch, width / 4):
            continue
        inner = int(np.abs(np.abs(places - places[end]) - stretch).argmin())
        is_steep = mean[inner] - mean[end] > STILL_RISING * np.ptp(mean) * stretch / width
        is_sure = np.mean(costs[:, inner] > costs[:, end]) >= SURE
        # Between two levels a model may overshoot, so there only the levels count.
        rivals = mean if domain.levels is None else np.interp(tried, places, mean)
        if is_steep and is_sure and mean[end] <= rivals.min() + 1e-9 * np.ptp(mean):
            return edge
    return None
