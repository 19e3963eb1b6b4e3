"""The links' shares, the backbone among them, when each settled, and what it is worth."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import scipy

from reportgen.core.arrays import Ints
from reportgen.numerics.resampling import MIN_RUNS
from reportgen.topics.ordering import Ordering, are_tied
from reportgen.topics.permutations.links.costs import Prices, price_links, reproduces
from reportgen.topics.permutations.links.parts import Part, rearrangements
from reportgen.topics.topic import Inputs, Rows, Tables

NEARLY_ALL = 0.9
LEAST_GOOD_RUNS = 10  # else every run counts as good
MOST_FALSE = 0.1  # of a backbone, as chance alone would give
MOST_PRICED = 60
MOST_STARTS = 30


@dataclass(frozen=True)
class Links:
    ordering: Ordering
    own: Ints  # those of the best solution
    backbone: Ints
    good: int  # the runs behind it
    settled: dict[int, float]
    priced: Ints
    prices: Prices | None
    parts: list[Part]
    has_objective: bool

    @property
    def costs(self) -> dict[int, float]:
        if not self.prices:
            return {}
        without, least = self.prices.without, self.prices.least
        extra = np.where(are_tied(without, least), 0, without - least).tolist()
        return {link: cost for link, cost in zip(self.priced.tolist(), extra, strict=True) if cost < np.inf}


def compute(inputs: Inputs) -> Links:
    ordering = inputs.subject.ordering
    assert ordering
    reading, courses = ordering.reading, list(ordering.courses.values())
    meter = inputs.meter if reproduces(inputs) else None
    own = reading.links(courses[0].best[None])[0]
    priced = own
    if len(own) > MOST_PRICED and reading.kind == "before":  # the cheapest way to break an order is next door
        priced = courses[0].best[:-1] * reading.size + courses[0].best[1:]
    parts = rearrangements(courses[0], reading, meter) if not inputs.subject.is_unordered else []
    starts = np.vstack([[course.best for course in courses[:MOST_STARTS]], courses[0].elite])
    prices = price_links(reading, priced, starts, meter) if meter else None
    settled = {} if inputs.subject.is_unordered else _settled(ordering)
    shared, good = _shared_links(ordering)
    # A link is optional if any solution that ties with the best does without it.
    finals = np.array([course.costs[-1] for course in courses])
    tied = np.concatenate([course.tied for course in compress(courses, are_tied(finals, finals[0]))])
    optional = priced[are_tied(prices.without, finals[0])] if prices else priced[:0]
    backbone = np.setdiff1d(shared[reading.holds(tied, shared).all(axis=0)], optional)
    return Links(ordering, own, backbone, good, settled, priced, prices, parts, meter is not None)


def _shared_links(ordering: Ordering) -> tuple[Ints, int]:
    """What nearly all good runs end with. A few runs must also have it in their best solutions."""
    reading, courses = ordering.reading, list(ordering.courses.values())
    finals = np.array([course.costs[-1] for course in courses])
    last = finals[: max(LEAST_GOOD_RUNS, (len(courses) + 1) // 2)][-1]
    good = list(compress(courses, (finals < last) | are_tied(finals, last)))
    links, needed = np.array(list(ordering.shares)), int(np.ceil(NEARLY_ALL * len(good)))
    is_held = reading.holds(np.array([course.best for course in good]), links).sum(axis=0) >= needed
    by_chance = scipy.special.bdtrc(needed - 1, len(good), reading.chance)
    if len(good) < MIN_RUNS:
        others = np.concatenate([course.elite[1:] for course in good])
        least = max(2, int(np.ceil((1 + reading.chance) / 2 * len(others))))
        is_held &= reading.holds(others, links).sum(axis=0) >= least
        by_chance *= (
            scipy.special.bdtrc(least - 1, len(others), reading.chance) if len(others) >= least else 0
        )
    possible = reading.links(good[0].best[None]).size / reading.chance
    return links[is_held & (possible * by_chance <= MOST_FALSE * is_held.sum())], len(good)


def _settled(ordering: Ordering) -> dict[int, float]:
    """From when on the best solution so far had each link: the median over the runs that end with it."""
    times: dict[int, list[int]] = {}
    for course in ordering.courses.values():
        links = ordering.reading.links(course.best[None])[0]
        kept = np.logical_and.accumulate(ordering.reading.holds(course.orders, links)[::-1], axis=0)[::-1]
        for link, generation in zip(
            links.tolist(), course.generations[kept.argmax(axis=0)].tolist(), strict=True
        ):
            times.setdefault(link, []).append(generation)
    return {link: float(np.median(generations)) for link, generations in times.items()}


def tables(found: Links, inputs: Inputs) -> Tables:
    ordering, costs = found.ordering, found.costs
    backbone, own = set(found.backbone.tolist()), set(found.own.tolist())
    yield Rows(
        "links",
        (
            {"kind": ordering.reading.kind, "share": share, "generation": found.settled.get(link)}
            | dict(zip(("first", "second"), ordering.ends(link), strict=True))
            | {"cost": costs.get(link), "backbone": link in backbone, "in_best": link in own}
            for link, share in ordering.shares.items()
        ),
    )
    named = (vars(part) | {"items": [ordering.items[i] for i in part.items]} for part in found.parts)
    yield Rows("rearrangements", named)
