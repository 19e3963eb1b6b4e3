"""The solutions that importance rests on: typical early ones, good ones, and a table to fit a model to."""

import itertools
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.core.runs import Run
from reportgen.numerics.sampling import by_merit, first_of_each, spread_over
from reportgen.topics.sampling import EARLY_TRIALS
from reportgen.topics.subject import Subject

MOST_RUNS = 20
MOST_ROWS = 6000
LEAST_GOOD = 3
FENCE = 3  # interquartile ranges beyond the quartile


@dataclass(frozen=True)
class Sample:
    x: Floats  # (rows, variables) without repeats, in the order of runs and of time
    cost: Floats
    run: Ints
    is_feasible: Bools
    early: Ints  # rows
    good: Ints  # the best tenth of each run, best first
    failed_x: Floats
    cap: float  # a worse cost counts as this, so that one diverged trial is not the whole story
    floor: float

    def tamed(self, cost: Floats) -> Floats:
        return np.clip(cost, self.floor, self.cap)

    def is_far_ahead(self, cost: float) -> bool:
        """Further ahead of every other solution than those lie apart."""
        others = self.cost[(self.cost > cost) & self.is_feasible]
        is_alone = len(others) >= EARLY_TRIALS and (self.cost == cost).sum() == 1
        return bool(is_alone and others.min() - cost > FENCE * np.ptp(self.tamed(others)) > 0)

    @property
    def gain(self) -> float:
        tamed = self.tamed(self.cost)
        return float(tamed[self.early].mean() - tamed[self.good].mean())


def draw_sample(subject: Subject, best: Run, is_steered: bool) -> Sample:
    """Where nothing steered the trials, all of them are typical of the start."""
    count = min(subject.count, MOST_RUNS)
    runs = itertools.chain([best], (run for run in subject.runs if run.number != best.number))
    parts = [_part(run, subject, MOST_ROWS // count, is_steered) for run in itertools.islice(runs, count)]
    x, cost, is_feasible, is_early, is_good, failed_x = map(np.concatenate, zip(*parts, strict=True))
    run = np.repeat(np.arange(count), [len(part[0]) for part in parts])
    good = np.flatnonzero(is_good)
    good = good[np.argsort(cost[good], kind="stable")]
    return Sample(
        x, cost, run, is_feasible, np.flatnonzero(is_early), good, failed_x, *fences(cost, is_early)
    )


def _part(run: Run, subject: Subject, most: int, is_steered: bool) -> tuple[np.ndarray, ...]:
    usable = np.isfinite(run.fitness)
    allowed = usable if run.violation is None else usable & ~(run.violation > 0)
    rows = np.flatnonzero(usable)
    cost = subject.sign * run.fitness
    if not is_steered:  # one order, however the table was sorted
        rows = np.random.default_rng(0).permutation(rows[by_merit(run.x[rows], cost[rows])])
    best = np.flatnonzero(allowed[rows])
    best = best[np.argsort(cost[rows[best]], kind="stable")[:1]]
    rows = rows[np.union1d(spread_over(len(rows), most), best)]
    rows = rows[first_of_each(np.column_stack([run.x[rows], cost[rows]]))] if len(rows) else rows
    first = max(EARLY_TRIALS, 0 if subject.by_trial else int((run.generation[rows] == 0).sum()))
    is_early, is_good = early_and_good(cost[rows], allowed[rows], is_steered, first)
    failed = np.flatnonzero(~usable & (True if run.violation is None else ~(run.violation > 0)))[:most]
    x, failed_x = run.x[rows].astype(np.float64), run.x[failed].astype(np.float64)
    return x, cost[rows], allowed[rows], is_early, is_good, failed_x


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
