"""The best run's gain, shared among the rearrangements that made it."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.numerics.orders import Reading
from reportgen.numerics.shapley import Move
from reportgen.topics.meter import Meter
from reportgen.topics.ordering import Course

MOST_PLAYERS = 6
BUDGET = 0.2


@dataclass(frozen=True)
class Part:
    generation: int
    items: tuple[int, ...]
    share: float


def rearrangements(course: Course, reading: Reading, meter: Meter | None) -> list[Part]:
    """The largest first. Without the objective, each step of the run is one part."""
    ends = np.flatnonzero(np.diff(course.generations, append=course.generations[-1] + 1))
    whole, found = course.costs[ends[0]] - course.costs[-1], []
    most = meter.spent + BUDGET * meter.left if meter else 0
    for before, after in zip(ends[:-1].tolist(), ends[1:].tolist(), strict=True):
        a, b, gain = course.orders[before], course.orders[after], course.costs[before] - course.costs[after]
        parts = reading.parts(a, b)
        split = None
        if meter and 1 < len(parts) <= MOST_PLAYERS and meter.spent + 2 ** len(parts) <= most:
            split = _shapley(a, b, parts, reading, meter)
        shared: Iterator[tuple[Ints, float]] = iter([(np.concatenate(parts), gain)] if parts else [])
        if split is not None:
            shared = zip(parts, split.tolist(), strict=True)
        generation = int(course.generations[after])
        found += [
            Part(generation, tuple(sorted(items.tolist())), float(own / whole)) for items, own in shared
        ]
    return sorted(found, key=lambda part: -part.share)


def _shapley(a: Ints, b: Ints, parts: list[Ints], reading: Reading, meter: Meter) -> Floats | None:
    """None if some mixture of the parts is no valid solution."""

    def costs(taken: Floats) -> Floats:
        chosen = ([np.empty(0, np.intp), *itertools.compress(parts, row)] for row in taken)
        mixtures = [reading.mixture(a, b, np.concatenate(items)) for items in chosen]
        if any(mixture is None for mixture in mixtures):
            return np.full(len(taken), np.nan)
        return meter.cost(np.array(mixtures, np.float64))

    move = Move(costs, np.zeros(len(parts)), np.ones(len(parts)), 2 ** len(parts), np.random.default_rng(0))
    return None if move.failed else move.credit
