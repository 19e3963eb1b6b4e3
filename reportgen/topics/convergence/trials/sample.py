"""The solutions that importance rests on: typical early ones, good ones, and a table to fit a model to."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.core.runs import Run
from reportgen.numerics.design_means import DesignMeans
from reportgen.numerics.sampling import by_merit, first_of_each, spread_over
from reportgen.topics.sampling import EARLY_TRIALS
from reportgen.topics.subject import Subject

MOST_RUNS = 20
MOST_ROWS = 6000
MOST_AVERAGED = 200_000  # rows
LEAST_REAL = 0.05  # of the variance among designs, however noisy they are
LEAST_GOOD = 3
FENCE = 3  # interquartile ranges beyond the quartile


@dataclass(frozen=True)
class Sample:
    x: Floats  # (rows, variables) without repeats, in the order of runs and of time
    cost: Floats  # the mean of a design's tests
    run: Ints
    is_feasible: Bools
    early: Ints  # rows
    good: Ints  # the best tenth of each run, best first
    failed_x: Floats
    cap: float  # a worse cost counts as this, so that one diverged trial is not the whole story
    floor: float
    repeats: Ints  # the tests behind each cost
    noise: float = 0.0  # the standard deviation of one test, where repeats show any
    tests: "Sample | None" = None  # the same before averaging, where that changed anything

    def tamed(self, cost: Floats) -> Floats:
        return np.clip(cost, self.floor, self.cap)

    def is_far_ahead(self, cost: float) -> bool:
        """Further ahead of every other solution than those lie apart."""
        others = self.cost[(self.cost > cost) & self.is_feasible]
        is_alone = len(others) >= EARLY_TRIALS and (self.cost == cost).sum() == 1
        return bool(is_alone and others.min() - cost > FENCE * np.ptp(self.tamed(others)) > 0)

    @property
    def gain(self) -> float:
        """From the typical solutions to the good ones, less the luck that their repeats show."""
        tamed = self.tamed(self.cost)
        if self.noise and (width := np.ptp(tamed)):
            unit = (tamed - tamed.mean()) / width
            luck = min(self.noise / float(width), 1e6) ** 2 / self.repeats
            real = max(unit.var() - luck.mean(), LEAST_REAL * unit.var())
            if (shrunk := unit * real / (real + luck))[self.early].mean() > shrunk[self.good].mean():
                tamed = width * shrunk
        return float(tamed[self.early].mean() - tamed[self.good].mean())


@dataclass(frozen=True)
class _Trials:
    """Of one run, without those that failed."""

    x: Floats
    cost: Floats
    is_feasible: Bools
    is_initial: Bools  # of its first population
    repeats: Ints

    def only(self, rows: Ints) -> "_Trials":
        return _Trials(*(column[rows] for column in vars(self).values()))


def _joined(parts: Sequence[_Trials]) -> _Trials:
    return _Trials(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def draw_sample(subject: Subject, best: Run, is_steered: bool) -> Sample:
    """Where nothing steered the trials, all of them are typical of the start."""
    count = min(subject.count, MOST_RUNS)

    def runs() -> Iterator[Run]:
        others = (run for run in subject.runs if run.number != best.number)
        return itertools.islice(itertools.chain([best], others), count)

    most, parts, failed = MOST_ROWS // count, [], []
    for run in runs():
        parts.append(_drawn(_trials(run, subject), most, is_steered))
        has_failed = ~np.isfinite(run.fitness) & (run.violation is None or ~(run.violation > 0))
        failed.append(run.x[np.flatnonzero(has_failed)[:most]].astype(np.float64))
    tests = _sample(parts, np.concatenate(failed), is_steered)
    if not DesignMeans(tests.x, tests.cost[:, None]).are_noisy:
        return tests
    wholes = (_trials(run, subject) for run in runs())
    parts = [whole.only(spread_over(len(whole.x), MOST_AVERAGED // count)) for whole in wholes]
    return replace(_of_designs(parts, tests.failed_x, is_steered), tests=tests)


def _of_designs(parts: Sequence[_Trials], failed_x: Floats, is_steered: bool) -> Sample:
    """Each design stands for all its tests, in whichever run they were made."""
    whole = _joined(parts)
    order = by_merit(whole.x, whole.cost)  # so that no sum depends on how the table was sorted
    designs = DesignMeans(whole.x[order], whole.cost[order, None])
    design, is_feasible = designs.design[np.argsort(order)], designs.mostly(whole.is_feasible[order])
    means, repeats = designs.means[:, 0], designs.counts
    whole = replace(whole, cost=means[design], repeats=repeats[design])
    if is_feasible.any():
        whole = replace(whole, is_feasible=is_feasible[design])
    # Runs that nothing steered are only the seeds of one table.
    runs = np.split(
        np.arange(len(design)), np.cumsum([len(part.x) for part in parts[:-1] if is_steered], dtype=int)
    )
    firsts = (own[np.sort(np.unique(design[own], return_index=True)[1])] for own in runs)
    drawn = [_drawn(whole.only(own), MOST_ROWS // len(runs), is_steered) for own in firsts]
    sample = _sample(drawn, failed_x, is_steered)
    return replace(sample, noise=float(designs.noise(sample.tamed(means) == means)[0]))


def _trials(run: Run, subject: Subject) -> _Trials:
    usable = np.isfinite(run.fitness)
    allowed = usable if run.violation is None else usable & ~(run.violation > 0)
    is_initial = (run.generation == 0) & (not subject.by_trial)
    whole = _Trials(run.x, subject.sign * run.fitness, allowed, is_initial, np.ones(len(usable), np.intp))
    return whole if usable.all() else whole.only(np.flatnonzero(usable))


def _drawn(trials: _Trials, most: int, is_steered: bool) -> _Trials:
    rows, cost = np.arange(len(trials.x)), trials.cost
    if not is_steered:  # one order, however the table was sorted
        rows = np.random.default_rng(0).permutation(by_merit(trials.x, cost))
    best = np.flatnonzero(trials.is_feasible[rows])
    best = best[[cost[rows[best]].argmin()]] if len(best) else best
    rows = rows[np.union1d(spread_over(len(rows), most), best)]
    return trials.only(
        rows[first_of_each(np.column_stack([trials.x[rows], cost[rows]]))] if len(rows) else rows
    )


def _sample(parts: Sequence[_Trials], failed_x: Floats, is_steered: bool) -> Sample:
    marks = (
        early_and_good(own.cost, own.is_feasible, is_steered, max(EARLY_TRIALS, int(own.is_initial.sum())))
        for own in parts
    )
    is_early, is_good = map(np.concatenate, zip(*marks, strict=True))
    whole, good = _joined(parts), np.flatnonzero(is_good)
    return Sample(
        whole.x.astype(np.float64),
        whole.cost,
        np.repeat(np.arange(len(parts)), [len(own.x) for own in parts]),
        whole.is_feasible,
        np.flatnonzero(is_early),
        good[np.argsort(whole.cost[good], kind="stable")],
        failed_x,
        *fences(whole.cost, is_early),
        whole.repeats,
    )


def early_and_good(
    cost: Floats, is_feasible: Bools, is_steered: bool, first: int = EARLY_TRIALS
) -> tuple[Bools, Bools]:
    feasible = np.flatnonzero(is_feasible)
    is_early, is_good = np.zeros((2, len(cost)), bool)
    is_early[feasible[: min(first, -(-len(feasible) // 2))] if is_steered else feasible] = True
    tenth = max(min(LEAST_GOOD, len(feasible) // 2), round(len(feasible) / 10), 1)
    is_good[feasible[np.argsort(cost[feasible], kind="stable")[:tenth]]] = True
    return is_early, is_good


def fences(cost: Floats, is_early: Bools) -> tuple[float, float]:
    """A search crowds round its best, so its early solutions also have a say in what is ordinary."""
    if not is_early.any():
        return np.inf, -np.inf
    distinct = np.unique(cost)
    for parts in ((cost, cost[is_early]), (distinct,)):  # on a wide plateau only the second has any spread
        low, high = np.array([np.quantile(part, [0.25, 0.75], method="nearest") for part in parts]).T
        if reach := FENCE * (high.max() - low.min()):
            # Far below the rest, several solutions are a discovery, and one is an outlier.
            return float(high.max() + reach), float(min(low.min() - reach, np.partition(cost, 1)[1]))
    return np.inf, -np.inf
