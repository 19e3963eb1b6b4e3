"""The limits that hold integers and bits, which have no slopes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.grids import on_grid
from reportgen.numerics.local import descend, feasible
from reportgen.topics.solution.limits.limit import Limit
from reportgen.topics.topic import Inputs

MOST_BOUNDS = 10


def neighbours(x: Floats, inputs: Inputs) -> Floats:
    """The solutions one step away in one variable that is not continuous."""
    (low, high), found = inputs.shared.range, []
    for j, variable in enumerate(inputs.subject.variables):
        if not variable.is_continuous and not np.isnan(x[j]):
            beside = on_grid(variable, x[j] + np.array([-1, 1]) * (variable.step or 1))
            near = [value for value in beside if low[j] <= value <= high[j] and value != x[j]]
            others = [index for index in range(len(variable.choices)) if index != x[j]]
            found += [np.where(np.arange(len(x)) == j, value, x) for value in others or near]
    return np.array(found).reshape(-1, len(x))


def with_integer_bounds(
    limits: Sequence[Limit], x: Floats, cost: float, worthwhile: float, inputs: Inputs
) -> list[Limit]:
    """A step beyond the bound is judged from two steps within it, with the real variables refitted."""
    result, (low, high) = list(limits), inputs.shared.range
    reached = [
        (n, limit)
        for n, limit in enumerate(limits)
        if limit.kind != "constraint"
        and limit.slack == 0
        and not inputs.subject.variables[limit.index].is_continuous
    ]
    for count, (n, limit) in enumerate(reached):
        losses, stride = [float("nan")] * 2, inputs.subject.variables[limit.index].step or 1.0
        for steps in (
            (1, 2) if count < MOST_BOUNDS and high[limit.index] - low[limit.index] >= 2 * stride else ()
        ):
            moved = x.copy()
            moved[limit.index] += stride * (steps if limit.kind == "lower bound" else -steps)
            patch = inputs.patch(moved)
            ceilings = feasible(len(patch.at(patch.origin).values))
            if found := descend(patch, patch.origin, ceilings, worthwhile, iterations=30):
                losses[steps - 1] = found.cost - cost
        saving = 3 * losses[0] - losses[1]  # on the parabola through the three
        if np.isnan(saving):
            result[n] = replace(limit, binding=None)
        elif losses[0] > 0 and saving > losses[0] / 2:
            result[n] = replace(limit, binding=True, price=saving / stride, step=stride, saving=saving)
    return result
