"""Whether the runs ended in one place or in several."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analyse.encoding import Encoding
from reportgen.analyse.meter import Meter
from reportgen.analyse.summary import SETTLED, RunSummary
from reportgen.core.arrays import Bools, Floats

TESTED_GROUPS = 5
TIGHT = SETTLED / 20
MIN_TIGHT_RUNS = 3
CROSSING = np.array([0.1, 0.3, 0.5, 0.7, 0.9])


@dataclass(frozen=True)
class Ending:
    runs: tuple[int, ...]  # their numbers, best first
    median_cost: float
    best_cost: float
    is_tight: bool  # its runs meet in a point, unlike runs strung along a valley
    behind_barrier: bool | None  # from the best group; None where that was not tested


def endings(
    runs: Sequence[RunSummary], matters: Bools, encoding: Encoding, width: Floats, meter: Meter | None
) -> list[Ending]:
    """Groups of runs, the best first. Each gathers around its best run, on the variables that matter."""
    ranked = sorted(runs, key=lambda run: run.best_cost[-1])
    x, costs = np.array([run.best_x for run in ranked]), np.array([run.best_cost[-1] for run in ranked])
    free = np.arange(len(ranked))
    groups = []
    while len(free):
        near = (encoding.distance(x[free], x[free[0]], width)[:, matters] <= SETTLED).all(axis=1)
        groups.append(free[near])
        free = free[~near]
    largest = sorted(range(1, len(groups)), key=lambda n: -len(groups[n]))[:TESTED_GROUPS]
    is_continuous = all(variable.kind == "real" for variable in encoding.variables) and not np.isnan(x).any()
    result = []
    for n, group in enumerate(groups):
        barrier = None
        if meter and is_continuous and n in largest and meter.left >= len(CROSSING):
            between = meter.feasible_cost(x[0] + CROSSING[:, None] * (x[group[0]] - x[0]))
            barrier = bool(between.max() > costs[group[0]] + 1e-6 * abs(costs[group[0]]))
        numbers = tuple(ranked[member].facts.number for member in group)
        apart = encoding.distance(x[group[1:]], x[group[0]], width)[:, matters].max(axis=1, initial=0)
        is_tight = is_continuous and len(group) >= MIN_TIGHT_RUNS and bool(np.median(apart) <= TIGHT)
        result.append(
            Ending(numbers, float(np.median(costs[group])), float(costs[group[0]]), is_tight, barrier)
        )
    return result
