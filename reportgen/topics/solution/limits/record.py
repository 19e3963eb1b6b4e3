"""What the recorded constraint values show without the functions."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.runs import Run
from reportgen.topics.solution.limits.limit import units
from reportgen.topics.topic import Inputs

NEIGHBOURS = 30
NEIGHBOURHOOD = (1e-3, 0.3)  # as distances; nearer solutions only show how the search slid along a limit
ALIKE = 0.9


@dataclass(frozen=True)
class Row:
    run: Run
    index: int

    @property
    def x(self) -> Floats:
        return np.asarray(self.run.x[self.index], np.float64)

    @property
    def constraints(self) -> Floats:
        return np.empty(0) if self.run.constraints is None else self.run.constraints[self.index]


def _violation(run: Run) -> Floats:
    violation = np.zeros(len(run.fitness)) if run.violation is None else np.nan_to_num(run.violation)
    return np.where(np.isfinite(run.fitness), violation, np.inf)


def best_row(inputs: Inputs) -> Row:
    """The best feasible solution; without any, the one that violates least."""

    def ranked(run: Run) -> tuple[float, float, Row]:
        violation, cost = _violation(run), inputs.subject.sign * run.fitness
        row = int(np.lexsort((cost, violation))[0])
        return violation[row], cost[row], Row(run, row)

    return min(map(ranked, inputs.subject.runs), key=lambda entry: entry[:2])[2]


def recorded_scales(best: Row, inputs: Inputs) -> Floats:
    """How steeply each constraint changes between the best solution and others near it."""
    if best.run.constraints is None:
        return np.empty(0)
    x, unit = best.run.x.astype(np.float64), units(best.x, inputs)
    apart = np.where(inputs.subject.encoding.is_choice, x != best.x, np.abs(x - best.x))
    distance = np.nan_to_num(apart / np.where(unit > 0, unit, 1)).max(axis=1)
    known = np.flatnonzero((distance >= NEIGHBOURHOOD[0]) & np.isfinite(best.run.constraints).all(axis=1))
    if not len(known):
        return np.zeros(len(best.constraints))
    known = known[np.argsort(distance[known], kind="stable")]
    near = known[: max(NEIGHBOURS, int((distance[known] <= NEIGHBOURHOOD[1]).sum()))]
    with np.errstate(over="ignore"):  # a slope beyond the largest number is held to that
        slopes = np.abs(best.run.constraints[near] - best.constraints) / distance[near, None]
    return np.asarray(np.quantile(np.nan_to_num(slopes), 0.9, axis=0))


def hurdles(inputs: Inputs) -> list[int]:
    """The constraints that the runs' least infeasible solutions so far broke for longest."""
    counts = []
    for run in inputs.subject.runs:
        violation = _violation(run)
        if run.constraints is None or run.constraints.shape[1] < 2:
            continue
        least = np.minimum.accumulate(violation)
        holder = np.maximum.accumulate(np.where(violation == least, np.arange(len(least)), 0))
        if not inputs.subject.by_trial:
            holder = holder[np.flatnonzero(np.diff(run.generation, append=run.generations))]
        if len(rows := holder[np.isfinite(violation[holder]) & (violation[holder] > 0)]):
            counts.append((run.constraints[rows] > 0).sum(axis=0))
    if not counts or len({len(each) for each in counts}) > 1:
        return []
    lengths = np.sum(counts, axis=0)
    return [int(index) for index in np.flatnonzero(lengths) if lengths[index] >= ALIKE * lengths.max()]
