"""What both engines need to search a problem: a unit cube for its variables, and one cost to minimise."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Floats
from reportgen.core.objective import Evaluation
from reportgen.core.study import ProblemSpec
from reportgen.core.variables import is_permutation
from reportgen.optimise import compiled

INFEASIBLE = 1e200  # beyond any real fitness, so a feasible solution always wins


def _scaled(unit: Floats, low: float, width: float, high: float) -> Floats:
    x = unit * width
    x += low
    return np.asarray(x if x.max() <= high else np.minimum(x, high))


@compiled.kernel
def _scaled_kernel(unit: Floats, low: float, width: float, high: float) -> Floats:
    x = np.empty(len(unit))
    for place in range(len(unit)):
        x[place] = min(unit[place] * width + low, high)
    return x


class Space:
    """Integers, bits and choices each get an equal slice of their axis; log-scaled ones by logarithm."""

    def __init__(self, problem: ProblemSpec) -> None:
        variables = problem.variables
        maximised = [goal.maximise for goal in problem.objectives] or problem.maximise
        self.sign = np.where(maximised, -1.0, 1.0)
        self.low = np.array([0 if v.choices else v.low for v in variables], np.float64)
        self.high = np.array([len(v.choices) - 1 if v.choices else v.high for v in variables], np.float64)
        self._whole = np.array([v.kind != "real" for v in variables])
        self._log = np.array([v.log for v in variables])
        self._origin, end = self.low - self._whole / 2, self.high + self._whole / 2
        self._origin[self._log], end[self._log] = np.log(self._origin[self._log]), np.log(end[self._log])
        self._width = end - self._origin
        # One scale for all columns is several times faster than a row of them.
        self._is_plain = bool(
            not (self._whole | self._log).any() and np.ptp(self.low) == 0 and np.ptp(self.high) == 0
        )
        self.is_order = is_permutation(variables)
        # The BBOB paper's CMA-ES starts in [0, 1] of each variable's [-5, 5].
        self.start_box = (0.5, 0.6) if problem.suite == "bbobtorch" else (0.0, 1.0)

    def decode(self, unit: NDArray[Any]) -> NDArray[Any]:
        if unit.dtype == bool:
            return unit.view(np.uint8)
        if self.is_order:  # an algorithm for real numbers searches keys, by which the items are sorted
            return (unit if unit.dtype.kind == "i" else unit.argsort(axis=-1, kind="stable")).astype(
                np.float64
            )
        if self._is_plain:
            scaled = _scaled_kernel if compiled.is_on() else _scaled
            return scaled(unit.reshape(-1), self._origin[0], self._width[0], self.high[0]).reshape(unit.shape)
        x = self._origin + unit * self._width
        x[..., self._log] = np.exp(x[..., self._log])
        x[..., self._whole] = np.round(x[..., self._whole]) + 0.0  # adding zero turns -0.0 into 0.0
        return np.asarray(np.clip(x, self.low, self.high))

    def snapped(self, x: Floats) -> Floats:
        """A point within the bounds, with its integers, bits and choices rounded."""
        return np.where(self._whole, np.round(x) + 0.0, x)

    def cost(self, evaluation: Evaluation) -> Floats:
        """(rows,) or (rows, objectives). An infeasible solution is worse in each, by its violation."""
        cost = self.sign * evaluation.fitness
        if evaluation.violation is not None:
            cost = np.where(evaluation.violation > 0, INFEASIBLE * (1 + evaluation.violation), cost.T).T
        return np.where(np.isnan(evaluation.fitness), np.inf, cost)
