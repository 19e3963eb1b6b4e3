"""Failures in disguise: a constant, or a cluster, far worse than all the other trials."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.core.runs import Run
from reportgen.numerics.sampling import first_of_each
from reportgen.topics.convergence.trials.sample import Sample, draw_sample
from reportgen.topics.subject import Subject

LEAST_PENALISED = 3
LEAST_VALUES = 10  # distinct, among the rest
LEAST_EARLY = 2  # among the rest, which else may be only the point to which a search converged
CONSTANT_GAP, CLUSTER_GAP = 3, 100  # times the whole range of the rest
MOSTLY = 0.8
FEW_LEVELS = 12


@dataclass(frozen=True)
class Penalty:
    x: Floats  # of the penalised trials
    others: Floats  # of the other feasible ones in the same sample
    least: float  # of the penalised costs
    is_constant: bool
    rest: Sample  # in which they have failed


@dataclass(frozen=True)
class _Failing:
    runs: Iterable[Run]
    sign: float
    least: float

    def of(self, run: Run) -> Run:
        return replace(run, fitness=np.where(self.sign * run.fitness >= self.least, np.nan, run.fitness))

    def __iter__(self) -> Iterator[Run]:
        return map(self.of, self.runs)


def find_penalty(sample: Sample, subject: Subject, best: Run) -> Penalty | None:
    sample = sample.tests or sample  # a mean would blur a penalty that only some repeats met
    least = least_penalty(sample)
    if least is None:
        return None
    penalised = sample.is_feasible & (sample.cost >= least)
    runs = _Failing(subject.runs, subject.sign, least)
    rest = draw_sample(replace(subject, runs=runs), runs.of(best), subject.data == "search")
    is_constant = not np.ptp(sample.cost[penalised])
    x, others = sample.x[penalised], sample.x[sample.is_feasible & ~penalised]
    if rest.tests:
        x, others = x[first_of_each(x)], others[first_of_each(others)]
    return Penalty(x, others, least, is_constant, rest)


def least_penalty(sample: Sample) -> float | None:
    x, cost = sample.x[sample.is_feasible], sample.cost[sample.is_feasible]
    values = np.unique(cost)
    gaps, ranges = np.diff(values), values[:-1] - values[:1]
    for below in np.flatnonzero(gaps / CONSTANT_GAP > ranges):
        least, gap = float(values[below + 1]), gaps[below]
        beyond = cost >= least
        if (
            below + 1 < LEAST_VALUES
            or len(np.unique(np.nan_to_num(x[beyond]), axis=0)) < LEAST_PENALISED
            or (sample.cost[sample.early] < least).sum() < LEAST_EARLY
        ):
            continue
        if np.mean(cost[beyond] == least) >= MOSTLY:
            return least
        is_cluster = gap / CLUSTER_GAP > ranges[below] and np.quantile(cost[beyond], MOSTLY) - least < gap
        if is_cluster and not any(_separates(column, beyond) for column in x.T):
            return least
    return None


def _separates(column: Floats, beyond: Bools) -> bool:
    """Where some levels of a variable give other results, which still vary, that is its effect."""
    column = np.nan_to_num(column, nan=np.inf)
    return len(np.unique(column)) <= FEW_LEVELS and not np.isin(column[beyond], column[~beyond]).any()
