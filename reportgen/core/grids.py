"""Variables whose only values lie at whole steps from their lower bound."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.variables import Kind, Variable

_LAST_STEP = 1e-8  # how much of the last step a range may lack
_ROUNDING = 1e-13  # the relative error in a tool's own sum of steps


def stated_step(kind: Kind, step: float | None) -> float | None:
    """An integer's step of 1 goes without saying."""
    return float(step) if step and step > 0 and (kind, step) != ("integer", 1) else None


def finer_step(one: Variable, other: Variable) -> float | None:
    """For a range that joins two. `with_step_checked` then tells whether both lie on that grid."""
    return min(filter(None, (one.step, other.step)), default=None)


def on_grid(variable: Variable, values: Floats) -> Floats:
    """The nearest values that its step allows. Those that are allowed keep every digit."""
    low, step = variable.low, variable.step
    if not step or low is None:
        return values
    last = np.inf if variable.high is None else np.floor((variable.high - low) / step + _LAST_STEP)
    nearest = low + np.clip(np.round((values - low) / step), 0, last) * step
    error = _ROUNDING * (abs(low) + np.abs(nearest))
    short = np.round(nearest, 9 - int(np.floor(np.log10(step))))  # 0.1 + 2 * 0.1 is not quite 0.3
    short = np.clip(np.where(np.abs(short - nearest) <= error, short, nearest), low, variable.high)
    return np.where(np.abs(nearest - values) <= error, values, short)


def with_step_checked(variable: Variable, columns: Iterable[Floats]) -> Variable:
    """Without its step if any trial was off the grid, as one that a user enqueued may be."""
    holds = variable.step and all(np.array_equal(on_grid(variable, x), x, equal_nan=True) for x in columns)
    return variable if holds and variable.low is not None else replace(variable, step=None)
