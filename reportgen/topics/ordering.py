"""A pair whose solutions are permutations: the links that describe them, and what each run did with those."""

import dataclasses
import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.core.runs import Run
from reportgen.core.variables import Variable
from reportgen.numerics.orders import Reading, readings
from reportgen.numerics.sampling import first_of_each, spread_over
from reportgen.topics.objective_space import feasible_rows

SAMPLE, SAMPLED_RUNS = 900, 30
ELITE = 20
ROUNDING = 1e-9
EXACT, NEAR = 1e-3, 0.15  # of the variance
MOST_BITS = 120
SPREAD_GENERATIONS = 120
SPREAD_MEMBERS = 30


@dataclass(frozen=True)
class Course:
    """One run's best solution so far, each time that it changed."""

    orders: Ints  # (changes, size)
    costs: Floats
    generations: Ints
    elite: Ints  # its best distinct solutions
    tied: Ints  # those that are as good as its best
    found: Floats  # the best, as it was recorded

    @property
    def best(self) -> Ints:
        return np.asarray(self.orders[-1])


@dataclass(frozen=True)
class Ordering:
    items: tuple[str, ...]
    reading: Reading
    fits: dict[Reading, float]  # how well each reading predicts the fitness
    courses: dict[int, Course]  # by run, the best first; of those with a feasible solution
    spreads: dict[int, Floats]  # at `spread_over(length, SPREAD_GENERATIONS)`

    @classmethod
    def of(
        cls, runs: Iterable[Run], count: int, items: tuple[str, ...], sign: float, length: int
    ) -> "Ordering":
        orders, costs = _sample(runs, count, len(items))
        fits = {
            each: each.predicts(orders, costs) if len(costs) >= 10 else 0.0 for each in readings(len(items))
        }
        reading = _chosen(fits)
        courses, spreads = {}, {}
        for run in runs:
            if len(rows := feasible_rows(run)):
                courses[run.number] = _course(run, rows, sign, reading)
            if (spread := _spread(run, reading, length)) is not None:
                spreads[run.number] = spread
        ranked = dict(sorted(courses.items(), key=lambda entry: entry[1].costs[-1]))
        return cls(items, reading, fits, ranked, spreads)

    @functools.cached_property
    def shares(self) -> dict[int, float]:
        """Of the runs whose best solution has each link."""
        if not self.courses:
            return {}
        bests = np.array([course.best for course in self.courses.values()])
        links, counts = np.unique(self.reading.links(bests), return_counts=True)
        return dict(zip(links.tolist(), (counts / len(bests)).tolist(), strict=True))

    @functools.cached_property
    def commonest(self) -> Ints:
        return np.array(sorted(self.shares, key=lambda link: -self.shares[link])[:MOST_BITS] or [1])

    @property
    def bits(self) -> tuple[Variable, ...]:
        word = {"next_to": "next to", "before": "before", "at": "at"}[self.reading.kind]
        return tuple(
            Variable(f" {word} ".join(self.ends(link)), "binary", 0, 1) for link in self.commonest.tolist()
        )

    def ends(self, link: int) -> tuple[str, str]:
        first, second = divmod(link, len(self.items))
        return self.items[first], str(second + 1) if self.reading.kind == "at" else self.items[second]


def are_tied(costs: Floats, cost: float) -> Bools:
    """A tour's length depends in its last digits on where the sum starts."""
    return np.asarray(np.abs(costs - cost) <= ROUNDING * abs(cost))


def _chosen(fits: dict[Reading, float]) -> Reading:
    """Places can mimic precedence, and an open path a closed tour, so each must halve the other's error."""
    best = max(fits, key=lambda each: round(fits[each], 3))
    simpler = Reading("before", best.size) if best.kind != "next_to" else Reading("next_to", best.size, True)
    error = max(1 - fits[best], EXACT)
    return simpler if 1 - fits[simpler] <= error + min(error, NEAR) else best


def _sample(runs: Iterable[Run], count: int, size: int) -> tuple[Ints, Floats]:
    """Early solutions above all: late ones are so alike that any reading predicts them."""
    orders: list[Ints] = [np.empty((0, size), np.intp)]
    costs: list[Floats] = [np.empty(0)]
    for run, _ in zip(runs, range(SAMPLED_RUNS), strict=False):
        if len(known := np.flatnonzero(np.isfinite(run.fitness))):
            known = known[first_of_each(run.x[known])]
            share = SAMPLE // min(count, SAMPLED_RUNS)
            rows = known[spread_over(min(len(known), 5 * share), share)]
            orders.append(run.x[rows].astype(np.intp))
            costs.append(run.fitness[rows])
    return np.concatenate(orders), np.concatenate(costs)


def _course(run: Run, rows: Ints, sign: float, reading: Reading) -> Course:
    costs = sign * run.fitness[rows]
    steps = np.flatnonzero(costs < np.append(np.inf, np.minimum.accumulate(costs)[:-1]))
    ranked = rows[np.argsort(costs, kind="stable")]
    distinct = ranked[first_of_each(run.x[ranked])[: 50 * ELITE]]
    best = reading.canonical(run.x[distinct].astype(np.intp))
    orders = reading.canonical(run.x[rows[steps]].astype(np.intp))
    return Course(
        orders,
        costs[steps],
        run.generation[rows[steps]],
        best[first_of_each(best)[:ELITE]],
        best[are_tied(sign * run.fitness[distinct], costs.min())],
        run.x[ranked[0]].astype(np.float64),
    )


def _spread(run: Run, reading: Reading, length: int) -> Floats | None:
    """The share of their links in which a population's members differ, beside that in the first."""
    starts = np.searchsorted(run.generation, np.arange(run.generations + 1))
    whole = np.flatnonzero(np.diff(starts) >= max(3, np.median(np.diff(starts)) / 2))
    if len(whole) < 2:
        return None
    differences = []
    for generation in spread_over(length, SPREAD_GENERATIONS):
        at = whole[max(0, np.searchsorted(whole, generation, side="right") - 1)]
        rows = np.unique(np.linspace(starts[at], starts[at + 1] - 1, SPREAD_MEMBERS).astype(np.intp))
        links = reading.links(run.x[rows].astype(np.intp))
        counts = np.bincount(links.ravel())
        differences.append(1 - (counts * (counts - 1)).sum() / (links.size * (len(rows) - 1)))
    return np.array(differences) / differences[0] if differences[0] > 0 else None


@dataclass(frozen=True)
class AsLinks:
    """The runs, with the commonest links as bits in place of their permutations."""

    runs: Iterable[Run]
    ordering: Ordering

    def __iter__(self) -> Iterator[Run]:
        for run in self.runs:
            bits = self.ordering.reading.holds(run.x.astype(np.intp), self.ordering.commonest)
            yield dataclasses.replace(run, x=bits.view(np.uint8))
