"""Groups of runs that ended in the same place."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.numerics.encoding import Encoding
from reportgen.topics.attribution import credit, importance
from reportgen.topics.meter import Meter
from reportgen.topics.solution import settling
from reportgen.topics.summary import SETTLED, RunSummary
from reportgen.topics.topic import Inputs, Rows, Tables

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


@dataclass(frozen=True)
class Endings:
    groups: tuple[Ending, ...]
    matters: Bools  # the variables that set endings apart


def compute(inputs: Inputs) -> Endings:
    encoding, summaries = inputs.subject.encoding, inputs.summaries
    settled, weighed = inputs.result(settling.TOPIC), inputs.result(importance.TOPIC)
    is_exact = inputs.meter and inputs.result(credit.TOPIC).objective_matches and not settled.is_noisy
    # A variable with next to no effect drifts, and would set every run apart.
    if settled.leeway:
        matters = np.array([not room.is_free for room in settled.leeway])
    else:
        shares = weighed.sizes(len(settled.best_x))
        matters = shares > (0 if is_exact else 0.01) * shares.max()
    if encoding.is_binary.all() or not matters.any() or settled.unseen_constraints:
        matters[:] = True
    # Under unseen constraints, infeasible ground would be taken for feasible.
    meter = inputs.meter if is_exact and not settled.unseen_constraints else None
    return Endings(tuple(_groups(summaries.feasible, matters, encoding, summaries.width, meter)), matters)


def tables(endings: Endings, inputs: Inputs) -> Tables:
    sign, numbered = inputs.subject.sign, list(enumerate(endings.groups, 1))
    yield Rows("runs", ({"run": run, "ending": n} for n, group in numbered for run in group.runs))
    yield Rows(
        "endings",
        (
            {"ending": n, "runs": len(g.runs), "behind_barrier": g.behind_barrier}
            | {"median_fitness": sign * g.median_cost, "best_fitness": sign * g.best_cost}
            for n, g in numbered
        ),
    )


def _groups(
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
    is_continuous = all(variable.is_continuous for variable in encoding.variables) and not np.isnan(x).any()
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
