"""A local search where single calls cannot be trusted: by a fitted surface, and checked on fresh calls."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.numerics.local import Patch
from reportgen.numerics.response import Descent, descend_on_average
from reportgen.numerics.rounding import place, rounded
from reportgen.topics.meter import Averages
from reportgen.topics.solution.limits.steps import neighbours
from reportgen.topics.topic import Inputs

CHECKS = 24  # calls, for the solution before and for the one after
STEP_CHECKS = 8  # for each neighbour
SURE = 3  # standard errors


@dataclass(frozen=True)
class Search:
    patch: Patch
    descent: Descent
    before: Floats  # the mean cost and constraints of the solution that it began from
    x: Floats  # where it ended, in short digits
    cost: float  # there, from fresh calls
    gain: float  # 0 unless it is beyond chance, and `x` is feasible on average
    blocks: Bools  # (constraints,) a whole step in an integer or a choice may gain, but breaks it


def searched(x: Floats, unit: float, inputs: Inputs) -> Search | None:
    """None where the evaluations, or a quadratic, do not suffice. `unit` is a change of cost that matters."""
    meter, patch = inputs.meter, inputs.patch(x)
    assert meter
    checks = 2 * CHECKS + STEP_CHECKS * len(neighbours(x, inputs))
    if (descent := descend_on_average(patch, meter.values, meter.left - checks, unit)) is None:
        return None
    end = _short(patch, descent)
    nearby = np.vstack([end, neighbours(end, inputs)])
    blocks: Bools = np.zeros(len(descent.optimum.prices), bool)
    if len(nearby) > 1:
        around = meter.averages(nearby[1:], STEP_CHECKS)
        is_cheaper = around.mean[:, 0] - SURE * around.error[:, 0] < descent.optimum.values[0]
        blocks = np.asarray((around.mean[is_cheaper, 1:] > 0).any(axis=0))
        costs = np.where(_holds(around, 0), around.mean[:, 0] + SURE * around.error[:, 0], np.inf)
        end = nearby[np.append(descent.optimum.values[0], costs).argmin()]
    both = meter.averages(np.array([x, end]), CHECKS)
    if np.isnan(both.mean).any():
        return None
    gain = float(both.mean[0, 0] - both.mean[1, 0])
    is_sure = gain > SURE * np.hypot(*both.error[:, 0]) and _holds(both, SURE)[1]
    return Search(patch, descent, both.mean[0], end, float(both.mean[1, 0]), gain if is_sure else 0.0, blocks)


def _holds(found: Averages, errors: float) -> Bools:
    return np.asarray((found.mean <= errors * found.error)[:, 1:].all(axis=1) & ~np.isnan(found.mean[:, 0]))


def _short(patch: Patch, descent: Descent) -> Floats:
    """The optimum, moved inside each constraint by what the fit and the rounding may miss."""
    surface, u = descent.surface, descent.optimum.u
    x, width = patch.solution(u), (surface.high - surface.low) * patch.stretch(u)
    powers = [place(each, 4) for each in width]
    rounding = np.abs(surface.slopes(u)) @ (10.0 ** np.array(powers) / patch.stretch(u))
    misfit = np.where(surface.noise > 0, 0, 2 * surface.scatter)
    x = patch.solution(surface.optimum(u, (2 * surface.error(u) + misfit + rounding)[1:]).u)
    low, high = (patch.solution(end)[patch.free] for end in (patch.low, patch.high))
    x[patch.free] = np.clip(list(map(rounded, x[patch.free], powers)), low, high)
    return x
