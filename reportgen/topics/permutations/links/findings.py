"""The best permutation, its backbone, and the rearrangements that earned the gain."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.numerics.orders import Kind
from reportgen.topics.finding import Finding
from reportgen.topics.ordering import ROUNDING
from reportgen.topics.permutations.links.compute import Links
from reportgen.topics.topic import Inputs

PREDICTS = 0.2  # of the fitness's variance
MOST_NAMED = 3


@dataclass(frozen=True, kw_only=True)
class BestOrder(Finding):
    topic = "best_order"

    kind: Kind
    is_closed: bool
    items: tuple[str, ...]
    fitness: float
    run: int
    is_constrained: bool
    fit: float  # of this kind of link
    better: float | None  # what a search around it found
    better_order: tuple[str, ...]
    is_optimal: bool

    @property
    def is_predictive(self) -> bool:
        return self.fit >= PREDICTS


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
    dearest: tuple[Link, ...]
    is_exact: bool


@dataclass(frozen=True, kw_only=True)
class Rearrangements(Finding):
    """Its `variables` are the items of the largest."""

    topic = "rearrangements"

    count: int
    for_half: int  # the fewest that make half of the gain


def findings(found: Links, inputs: Inputs) -> Iterator[Finding]:
    ordering, prices, sign = found.ordering, found.prices, inputs.subject.sign
    reading, items, (run, course) = ordering.reading, ordering.items, next(iter(ordering.courses.items()))
    cost, costs = float(course.costs[-1]), found.costs
    margin = max(1e-3 * abs(course.costs[0] - cost), ROUNDING * abs(cost))
    is_beaten = prices is not None and prices.least < cost - margin
    yield BestOrder(
        kind=reading.kind,
        is_closed=reading.is_closed,
        items=tuple(items[item] for item in course.best),
        fitness=sign * cost,
        run=run,
        is_constrained=inputs.summaries.is_constrained,
        fit=ordering.fits[reading],
        better=sign * prices.least if prices and is_beaten else None,
        better_order=tuple(items[item] for item in prices.order) if prices and is_beaten else (),
        is_optimal=bool(prices and prices.is_exact and prices.least >= cost - ROUNDING * abs(cost)),
    )
    dear = sorted((link for link in costs if costs[link] > 0), key=lambda link: -costs[link])
    yield Backbone(
        kind="found" if len(found.backbone) else "none",
        link_kind=reading.kind,
        size=len(found.backbone),
        links=len(found.own),
        good=found.good,
        dearest=tuple(Link(*ordering.ends(link), costs[link]) for link in dear[:MOST_NAMED]),
        is_exact=bool(prices and prices.is_exact),
    )
    if parts := found.parts:
        yield Rearrangements(
            kind="split" if found.has_objective else "steps",
            variables=tuple(items[item] for item in parts[0].items),
            count=len(parts),
            for_half=1 + int((np.cumsum([part.share for part in parts]) >= 0.5).argmax()),
        )
