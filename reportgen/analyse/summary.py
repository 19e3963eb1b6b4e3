"""What is kept of each run. One pass makes these, so a pair's solutions need not fit in memory."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from reportgen.analyse.encoding import Encoding
from reportgen.analyse.learning import learning_curves
from reportgen.analyse.probe import probe
from reportgen.analyse.projection import Projection, align, project
from reportgen.analyse.timeline import Timeline
from reportgen.analyse.windows import crossings
from reportgen.core.arrays import Floats, Ints
from reportgen.core.runs import Run

SETTLED = 0.05  # of a variable's range
EARLY_SOLUTIONS = 256
CLOUD_SOLUTIONS = 600
PROBED_REAL_RUNS = 20


@dataclass(frozen=True)
class RunFacts:
    number: int
    generations: int
    evaluations: int
    failed: int
    constrained: bool


@dataclass(frozen=True)
class RunSummary:
    facts: RunFacts
    best_cost: Floats  # (generations,) so far; infinite before a feasible solution
    evaluations: Floats  # (generations,) spent so far
    best_x: Floats | None  # None if no solution was feasible
    settled_at: Ints | None  # (variables,)
    crossings: Ints | None  # (thresholds + 2,) None if the run gained nothing
    milestones: Floats | None  # (thresholds + 2, variables) the best solution at each crossing
    ratios: Floats
    components: Floats  # (3, columns)
    centroids: Floats  # (generations, columns) standardised
    mean: Floats
    sd: Floats
    alignment: Floats  # (generations, 3, 2)
    chance: Floats  # (3, 2)
    learning: Floats  # (generations, 5)
    probe: Floats | None
    early_x: Floats

    def positions(self, generations: Ints | int) -> Floats:
        """The centroids in the encoding's own units."""
        return np.asarray(self.centroids[generations] * self.sd + self.mean)


@dataclass(frozen=True)
class Sample:
    """Solutions of the first run, spread over its time, with their scores on its components."""

    run: int
    generation: Ints
    x: Floats
    cost: Floats
    scores: Floats


@dataclass
class Summaries:
    low: Floats  # (variables,) scaled: the bounds, or else the extremes that were seen
    high: Floats
    facts: list[RunFacts] = field(default_factory=list)
    runs: list[RunSummary] = field(default_factory=list)  # those with any successful evaluation
    aligned_sum: Floats | float = 0.0  # (generations, 3, variables)
    aligned_count: Ints | int = 0
    sample: Sample | None = None

    @property
    def width(self) -> Floats:
        return np.nan_to_num(self.high - self.low)


def spread_over(count: int, most: int) -> Ints:
    """At most about `most` of range(count), dense at the start, where most happens."""
    if count <= most:
        return np.arange(count)
    even, dense = np.linspace(0, count - 1, most // 2), np.geomspace(1, count, most * 3 // 5) - 1
    return np.unique(np.round(np.concatenate([even, dense])).astype(np.intp))


def first_of_each(x: Floats) -> Ints:
    """The rows at which each distinct solution first appears."""
    rows = np.ascontiguousarray(x).view(np.dtype((np.void, x.itemsize * x.shape[1]))).ravel()
    return np.sort(np.unique(rows, return_index=True)[1])


def summarise(
    runs: Iterable[Run],
    count: int,
    encoding: Encoding,
    maximise: bool,
    length: int,
    thresholds: Sequence[float],
) -> Summaries:
    result = Summaries(encoding.low, encoding.high)
    for run in runs:
        spent = len(run.fitness) if run.evaluations is None else int(run.evaluations[-1])
        facts = RunFacts(run.number, run.generations, spent, run.failed, run.violation is not None)
        result.facts.append(facts)
        timeline = Timeline.of(run, maximise, length)
        if timeline is None:
            continue
        low, high = _extent(timeline, encoding)
        result.low, result.high = np.fmin(result.low, low), np.fmax(result.high, high)
        projection = project(timeline, encoding)
        alignment = align(timeline, projection, encoding)
        result.aligned_sum += np.nan_to_num(alignment.by_variable)
        result.aligned_count += np.isfinite(alignment.by_variable[0]).astype(np.intp)
        result.sample = result.sample or _sample(run.number, timeline, projection)
        best_rows = timeline.best_rows()
        best_cost = np.where(best_rows >= 0, timeline.cost[best_rows], np.inf)
        best_path = timeline.x[best_rows].astype(np.float64)
        crossed = crossings(best_cost, thresholds)
        is_feasible = best_rows[-1] >= 0
        is_probed = encoding.is_binary.all() or len(result.runs) < PROBED_REAL_RUNS
        last_rows = np.searchsorted(run.generation, np.arange(length), side="right") - 1
        early = max(timeline.sizes[0], min(30, len(timeline.cost) // 3))
        summary = RunSummary(
            facts=facts,
            best_cost=best_cost,
            evaluations=(last_rows + 1 if run.evaluations is None else run.evaluations[last_rows]).astype(
                float
            ),
            best_x=best_path[-1].copy() if is_feasible else None,
            settled_at=_settled_at(best_path, best_rows, high - low, encoding) if is_feasible else None,
            crossings=crossed,
            milestones=None if crossed is None else best_path[crossed],
            ratios=projection.ratios,
            components=projection.components,
            centroids=projection.centroids[timeline.population_at],
            mean=projection.mean,
            sd=projection.sd,
            alignment=alignment.overall,
            chance=alignment.chance,
            learning=learning_curves(timeline, projection, encoding),
            probe=probe(timeline, encoding) if is_probed else None,
            early_x=timeline.x[: min(early, -(-EARLY_SOLUTIONS // count))].astype(np.float64),
        )
        result.runs.append(summary)
    return result


def _extent(timeline: Timeline, encoding: Encoding) -> tuple[Floats, Floats]:
    if np.isfinite(encoding.high - encoding.low).all():
        return encoding.low, encoding.high
    low, high = encoding.scaled(np.array([np.fmin.reduce(timeline.x), np.fmax.reduce(timeline.x)]))
    return np.fmin(low, encoding.low), np.fmax(high, encoding.high)


def _settled_at(best_path: Floats, best_rows: Ints, width: Floats, encoding: Encoding) -> Ints:
    """The generation from which each variable of the best solution stayed near its final value."""
    away = (encoding.distance(best_path, best_path[-1], width) > SETTLED) | (best_rows < 0)[:, None]
    return np.where(away.any(axis=0), len(away) - away[::-1].argmax(axis=0), 0)


def _sample(number: int, timeline: Timeline, projection: Projection) -> Sample:
    rows = spread_over(len(timeline.cost), CLOUD_SOLUTIONS)
    generation = timeline.generation[np.searchsorted(timeline.starts, rows, side="right") - 1]
    scores = (projection.components @ projection.z[:, rows]).T
    return Sample(number, generation, timeline.x[rows].astype(np.float64), timeline.cost[rows], scores)


def mean_of_known(values: Floats) -> Floats:
    """The mean over the first axis that skips NaN, and is NaN where nothing is known."""
    known = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.where(known, values, 0).sum(axis=0) / known.sum(axis=0))
