"""Runs with several objectives, in which a design may have been tested more than once."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.arrays import Ints
from reportgen.core.runs import Run
from reportgen.numerics.design_means import DesignMeans
from reportgen.numerics.sampling import spread_over

EXAMINED_RUNS, EXAMINED_ROWS = 5, 4_000  # of each
MOST_POOLED = 200_000  # rows


def _tests(run: Run) -> DesignMeans:
    assert run.objectives is not None
    known = np.isfinite(run.fitness)
    return DesignMeans(run.x[known], run.objectives[known])


def averaged(run: Run) -> Run:
    """Every test has its design's mean, and is infeasible if most of that design's are."""
    assert run.objectives is not None
    known = np.flatnonzero(np.isfinite(run.fitness))
    if not len(known):
        return run
    tests, objectives = _tests(run), run.objectives.astype(np.float64)
    objectives[known] = tests.means[tests.design]
    run = replace(run, objectives=objectives)
    if run.violation is None:
        return run
    violation, is_feasible = run.violation.copy(), tests.mostly(~(run.violation[known] > 0))
    missed = tests.mean_of(np.where(violation[known] > 0, np.nan_to_num(violation[known]), 0)[:, None])[:, 0]
    violation[known] = np.where(is_feasible, 0, missed)[tests.design]
    return replace(run, violation=violation)


@dataclass(frozen=True)
class Averaged:
    """Each run by itself, so that runs stay independent evidence of how their algorithm does."""

    runs: Iterable[Run]

    def __iter__(self) -> Iterator[Run]:
        return map(averaged, self.runs)


@dataclass(frozen=True)
class Pool:
    """The tests of several runs as one."""

    run: Run
    numbers: Ints  # (rows,) of the runs that they came from
    is_whole: bool

    @classmethod
    def of(cls, runs: Iterable[Run], each: int = MOST_POOLED) -> "Pool":
        parts, left, is_whole = [], MOST_POOLED, True
        for run in runs:
            assert run.objectives is not None
            known = np.flatnonzero(np.isfinite(run.fitness))
            rows = known[spread_over(len(known), each)]
            missed = np.zeros(len(rows)) if run.violation is None else run.violation[rows]
            parts.append((run.x[rows], run.objectives[rows], missed, np.full(len(rows), run.number)))
            left, is_whole = left - len(rows), is_whole and len(rows) == len(known) <= left
            if left < 0:
                break
        x, values, violation, numbers = map(np.concatenate, zip(*parts, strict=True))
        run = Run(0, np.zeros(len(x), np.intp), x, values[:, 0], violation, objectives=values)
        return cls(run, numbers, is_whole)

    @functools.cached_property
    def tests(self) -> DesignMeans:
        return _tests(self.run)


def noisy_pool(runs: Iterable[Run]) -> Pool | None:
    """None unless some design's tests differ."""
    examined = Pool.of(itertools.islice(runs, EXAMINED_RUNS), EXAMINED_ROWS)
    return Pool.of(runs) if examined.tests.are_noisy else None
