"""A run's best value is the luckiest of many, and the more so the longer it stayed near one point."""

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.sampling import mean_of_known
from reportgen.topics.meter import Meter
from reportgen.topics.topic import Inputs, Rows, Tables
from reportgen.warehouse.connection import Row

PROBED_RUNS = 2
MOST_CALLS = 20  # for each run
MOST_SPENT = 1 / 3  # of the evaluations that are left, unless one for each run takes more


def applies(inputs: Inputs) -> bool:
    subject = inputs.subject
    return bool(inputs.meter and not subject.is_cheap and subject.count > 1 and inputs.summaries.feasible)


def _solutions(inputs: Inputs) -> Floats:
    ordering, runs = inputs.subject.ordering, inputs.summaries.feasible
    return np.array([ordering.courses[run.facts.number].found if ordering else run.best_x for run in runs])


def _is_noisy(meter: Meter, x: Floats, recorded: Floats) -> bool:
    """The last digits may depend on a solution's place in a batch, so the same batch is asked for twice."""
    if meter.left < 2 * len(x):
        return False
    first = meter.values(x)
    if not meter.sees_constraints and np.allclose(first[:, 0], recorded, meter.rounding, 0):
        return False
    return not np.allclose(first, meter.values(x), meter.rounding, 0, equal_nan=True)


def compute(inputs: Inputs) -> list[Row]:
    meter, runs, x = inputs.meter, inputs.summaries.feasible, _solutions(inputs)
    assert meter
    recorded = np.array([run.best_cost[-1] for run in runs])
    luckiest = np.argsort(recorded, kind="stable")[:PROBED_RUNS]
    if not _is_noisy(meter, x[luckiest], recorded[luckiest]):
        return []
    affordable = meter.left / len(runs)
    calls = int(min(MOST_CALLS, affordable, max(1, MOST_SPENT * affordable)))
    rows: list[Row] = [{"run": run.facts.number, "calls": calls} for run in runs]
    if calls:
        costs, violations, _ = meter.evaluate(np.tile(x, (calls, 1)))  # in turns, so a drift favours no run
        for n, (row, cost) in enumerate(zip(rows, mean_of_known(costs.reshape(calls, -1)), strict=True)):
            if np.isfinite(cost):
                row["fitness"] = inputs.subject.sign * float(cost)
                if violations is not None:
                    row["violation"] = float(np.nanmedian(violations[n :: len(runs)]))
    return rows


def tables(rows: list[Row], inputs: Inputs) -> Tables:
    yield Rows("retests", rows)
