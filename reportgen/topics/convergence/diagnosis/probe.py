"""A cheap local search from a run's best solution."""

from contextlib import suppress

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.objective import OutOfBudget
from reportgen.numerics.local import descend, feasible
from reportgen.numerics.response import MOST_VARIABLES
from reportgen.topics.solution import settling
from reportgen.topics.solution.limits.averaged import searched
from reportgen.topics.solution.limits.compute import MOST_POLISHED
from reportgen.topics.solution.limits.steps import neighbours
from reportgen.topics.topic import Inputs

STEPS = np.outer([-1, 1], [3e-2, 1e-2, 1e-3, 1e-4, 1e-5]).ravel()  # of the range
FURTHER = np.array([[0.25], [0.5], [1], [2]])


def probe_size(inputs: Inputs) -> int:
    """The most evaluations that `probed` spends."""
    sizes = (len(STEPS) if v.is_continuous else len(v.choices) or 2 for v in inputs.subject.variables)
    return sum(sizes) + len(FURTHER)


def probed(x: Floats, cost: float, inputs: Inputs) -> float:
    """The lowest cost from moving each variable alone, and then all the real ones that helped together."""
    assert inputs.meter
    encoding, summaries, (low, high) = inputs.subject.encoding, inputs.summaries, inputs.shared.range
    is_real = np.array([variable.is_continuous for variable in encoding.variables])
    real, scaled = np.flatnonzero(is_real & (high > low) & ~np.isnan(x)), encoding.scaled(x)

    def costs(moves: Floats) -> Floats:
        assert inputs.meter
        moved = np.clip(encoding.unscaled(scaled + moves * summaries.width), low, high)
        return inputs.meter.feasible_cost(np.where(moves != 0, moved, x))

    alone = costs((np.eye(len(x))[real, None] * STEPS[:, None]).reshape(-1, len(x))).reshape(-1, len(STEPS))
    together = np.zeros(len(x))
    together[real] = np.where(alone.min(axis=1) < cost, STEPS[alone.argmin(axis=1)], 0)
    found = [alone.ravel(), inputs.meter.feasible_cost(neighbours(x, inputs))]
    found += [costs(FURTHER * together)] if together.any() else []
    return float(np.concatenate(found).min(initial=cost))


def gain_on_average(x: Floats, cost: float, tolerance: float, inputs: Inputs) -> float | None:
    """What a local search gains on a noisy objective; None if it cannot tell."""
    assert inputs.meter
    # The tolerance is far above the noise in the cost, so single calls do where the constraints are exact.
    if not any(inputs.result(settling.TOPIC).constraint_noise) and probe_size(inputs) <= inputs.meter.left:
        gain = cost - probed(x, cost, inputs)
        if gain > tolerance or not 0 < len(inputs.patch(x).free) <= MOST_VARIABLES:
            return gain
    search = searched(x, tolerance, inputs)
    return search.gain if search and (search.descent.has_arrived or search.gain > tolerance) else None


def polished(x: Floats, cost: float, tolerance: float, inputs: Inputs) -> float:
    """Follows slopes, and so valleys and constraints too."""
    patch = inputs.patch(x)
    if inputs.subject.is_cheap or not 0 < len(patch.free) <= MOST_POLISHED:
        return cost
    with suppress(OutOfBudget):
        ceilings = feasible(len(patch.at(patch.origin).values))
        found = descend(patch, patch.origin, ceilings, tolerance, iterations=30)
        return min(cost, found.cost) if found else cost
    return cost
