"""The best permutation, its backbone, and the rearrangements that earned the gain."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.numerics.orders import Kind
from reportgen.topics.finding import Finding
from reportgen.topics.permutations.links.compute import ROUNDING, Links
from reportgen.topics.topic import Inputs

PREDICTS = 0.2  # of the fitness's variance
CLEARLY_BETTER = 0.03
CONTESTED = 0.2  # a link is, if at least this share of the runs ends with it, and as many without
MOST_NAMED = 3
ALIKE = 1e-3


@dataclass(frozen=True, kw_only=True)
class BestOrder(Finding):
    topic = "best_order"

    kind: Kind
    is_closed: bool
    items: tuple[str, ...]
    fitness: float
    change: float  # from that run's first generation
    run: int
    is_constrained: bool
    fit: float  # of this kind of link
    rival_fit: float  # of the next best kind
    better: float | None  # what a search around it found
    better_order: tuple[str, ...]
    is_optimal: bool

    @property
    def is_predictive(self) -> bool:
        return self.fit >= PREDICTS

    @property
    def is_clear(self) -> bool:
        return self.fit >= self.rival_fit + CLEARLY_BETTER


@dataclass(frozen=True)
class Link:
    first: str
    second: str
    cost: float | None = None


@dataclass(frozen=True, kw_only=True)
class Backbone(Finding):
    topic = "backbone"

    kind: Literal["found", "none"]
    link_kind: Kind
    size: int
    links: int  # in one solution
    good: int  # runs
    is_unanimous: bool  # among all the runs
    runs: int
    settled: tuple[float, float] | None  # the median and the latest generation
    dearest: tuple[Link, ...]
    as_dear: int  # the links that cost as much as the first
    is_priced: bool
    is_exact: bool
    has_objective: bool
    contested: int  # links
    disputed: tuple[str, ...]  # the items in most of those


@dataclass(frozen=True, kw_only=True)
class Rearrangements(Finding):
    """Its `variables` are the items of the largest."""

    topic = "rearrangements"

    count: int
    for_half: int  # the fewest that make half of the gain
    generation: int
    share: float


def findings(found: Links, inputs: Inputs) -> Iterator[Finding]:
    ordering, prices, sign = found.ordering, found.prices, inputs.subject.sign
    reading, items, (run, course) = ordering.reading, ordering.items, next(iter(ordering.courses.items()))
    cost, costs = float(course.costs[-1]), found.costs
    is_beaten = prices is not None and prices.least < cost - max(
        1e-3 * abs(course.costs[0] - cost), ROUNDING * abs(cost)
    )
    yield BestOrder(
        kind=reading.kind,
        is_closed=reading.is_closed,
        items=tuple(items[item] for item in course.best),
        fitness=sign * cost,
        change=float(course.costs[course.generations == course.generations[0]][-1] - cost),
        run=run,
        is_constrained=inputs.summaries.is_constrained,
        fit=ordering.fits[reading],
        rival_fit=max(fit for other, fit in ordering.fits.items() if other.kind != reading.kind),
        better=sign * prices.least if prices and is_beaten else None,
        better_order=tuple(items[item] for item in prices.order) if prices and is_beaten else (),
        is_optimal=bool(prices and prices.is_exact and prices.least >= cost - ROUNDING * abs(cost)),
    )
    backbone = found.backbone.tolist()
    times = [found.settled[link] for link in backbone if link in found.settled]
    dear = sorted((link for link in costs if costs[link] > 0), key=lambda link: -costs[link])
    contested = [link for link, share in ordering.shares.items() if CONTESTED <= share <= 1 - CONTESTED]
    involved = Counter(
        end for link in contested for end in ordering.ends(link)[: 1 if reading.kind == "at" else 2]
    )
    yield Backbone(
        kind="found" if backbone else "none",
        link_kind=reading.kind,
        size=len(backbone),
        links=len(found.own),
        good=found.good,
        is_unanimous=all(ordering.shares[link] == 1 for link in backbone),
        runs=len(ordering.courses),
        settled=(float(np.median(times)), max(times)) if times else None,
        dearest=tuple(Link(*ordering.ends(link), costs[link]) for link in dear[:MOST_NAMED]),
        as_dear=sum(costs[link] >= (1 - ALIKE) * costs[dear[0]] for link in dear),
        is_priced=bool(costs),
        is_exact=bool(prices and prices.is_exact),
        has_objective=found.has_objective,
        contested=len(contested),
        disputed=tuple(item for item, _ in involved.most_common(2 * MOST_NAMED)),
    )
    if parts := found.parts:
        yield Rearrangements(
            kind="split" if found.has_objective else "steps",
            variables=tuple(items[item] for item in parts[0].items),
            count=len(parts),
            for_half=1 + int((np.cumsum([part.share for part in parts]) >= 0.5).argmax()),
            generation=parts[0].generation,
            share=parts[0].share,
        )
