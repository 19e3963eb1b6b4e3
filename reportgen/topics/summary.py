"""What is kept of each run. One pass makes these, so a pair's solutions need not fit in memory."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.runs import Run, Stop
from reportgen.numerics.encoding import Encoding
from reportgen.numerics.projection import Projection, project
from reportgen.numerics.sampling import by_merit
from reportgen.numerics.timeline import Timeline
from reportgen.numerics.windows import crossings
from reportgen.topics.subject import Subject

SETTLED = 0.05  # of a variable's range


@dataclass(frozen=True)
class RunFacts:
    number: int
    generations: int
    evaluations: int
    failed: int
    constrained: bool
    stop: Stop | None
    budget: int | None = None


@dataclass(frozen=True)
class RunSummary:
    facts: RunFacts
    first_cost: float  # of its first feasible solution
    best_cost: Floats  # (generations,) so far; infinite before a feasible solution
    evaluations: Floats  # (generations,) spent so far
    best_x: Floats | None  # None if no solution was feasible
    crossings: Ints | None  # (thresholds + 2,) None if the run gained nothing
    milestones: Floats | None  # (thresholds + 2, variables) the best solution at each crossing


@dataclass(frozen=True)
class Summaries:
    low: Floats  # (variables,) scaled: the bounds, or else the extremes that were seen
    high: Floats
    facts: tuple[RunFacts, ...]
    runs: tuple[RunSummary, ...]  # those with any successful evaluation

    @functools.cached_property
    def width(self) -> Floats:
        return np.nan_to_num(self.high - self.low)

    @property
    def feasible(self) -> list[RunSummary]:
        return [run for run in self.runs if run.best_x is not None]

    @functools.cached_property
    def best(self) -> RunSummary:
        return min(self.feasible, key=lambda run: run.best_cost[-1])

    @property
    def is_constrained(self) -> bool:
        return any(run.constrained for run in self.facts)


class RunView:
    """One run while it is in memory. What several topics need of it is worked out once."""

    def __init__(self, run: Run, timeline: Timeline, encoding: Encoding) -> None:
        self.run, self.number, self.timeline, self.encoding = run, run.number, timeline, encoding
        self.best_rows = timeline.best_rows()
        self.best_path: Floats = timeline.x[self.best_rows].astype(np.float64)
        self.is_feasible = bool(self.best_rows[-1] >= 0)
        self.low, self.high = _extent(timeline, encoding)

    @functools.cached_property
    def projection(self) -> Projection:
        return project(self.timeline, self.encoding)

    def centres(self, generations: Ints | int) -> Floats:
        """The populations' centroids, in the encoding's own units."""
        centroids = self.projection.centroids[self.timeline.population_at[generations]]
        with np.errstate(over="ignore"):  # the largest float may come back a last digit larger
            return np.nan_to_num(centroids * self.projection.sd + self.projection.mean)


class Gatherer(ABC):
    """A topic's part in the one pass. It is shown each run that has a successful evaluation."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject

    @abstractmethod
    def add(self, run: RunView) -> None: ...


def summarise(subject: Subject, gatherers: Sequence[Gatherer] = ()) -> Summaries:
    low, high = subject.encoding.low, subject.encoding.high
    facts, runs = [], []
    for run in subject.runs:
        spent = len(run.fitness) if run.evaluations is None else int(run.evaluations[-1])
        spent = max(spent, run.budget or 0)
        facts.append(
            RunFacts(
                run.number,
                run.generations,
                spent,
                run.failed,
                run.violation is not None,
                run.stop,
                run.budget,
            )
        )
        if timeline := Timeline.of(run, subject.maximise, subject.length):
            view = RunView(run, timeline, subject.encoding)
            low, high = np.fmin(low, view.low), np.fmax(high, view.high)
            runs.append(_summary(run, facts[-1], view, subject))
            for gatherer in gatherers:
                gatherer.add(view)
    return Summaries(low, high, tuple(facts), tuple(runs))


def _summary(run: Run, facts: RunFacts, view: RunView, subject: Subject) -> RunSummary:
    best_cost = np.where(view.best_rows >= 0, view.timeline.cost[view.best_rows], np.inf)
    if subject.space:
        best_cost = subject.space.progress(run, subject.length)
    crossed = crossings(best_cost, subject.settings.thresholds)
    last_rows = np.searchsorted(run.generation, np.arange(subject.length), side="right") - 1
    spent = last_rows + 1 if run.evaluations is None else run.evaluations[last_rows]
    best_x, tied = view.best_path[-1].copy(), view.timeline.feasible_cost == best_cost[-1]
    if not subject.has_time and tied.any():
        x = view.timeline.x[tied].astype(np.float64)
        best_x = x[by_merit(x, view.timeline.cost[tied])[0]]
    return RunSummary(
        facts=facts,
        first_cost=float(view.timeline.feasible_cost[np.isfinite(view.timeline.feasible_cost).argmax()]),
        best_cost=best_cost,
        evaluations=spent.astype(float),
        best_x=best_x if view.is_feasible else None,
        crossings=crossed,
        milestones=None if crossed is None else view.best_path[crossed],
    )


def _extent(timeline: Timeline, encoding: Encoding) -> tuple[Floats, Floats]:
    if np.isfinite(encoding.high - encoding.low).all():
        return encoding.low, encoding.high
    low, high = encoding.scaled(np.array([np.fmin.reduce(timeline.x), np.fmax.reduce(timeline.x)]))
    return np.fmin(low, encoding.low), np.fmax(high, encoding.high)
