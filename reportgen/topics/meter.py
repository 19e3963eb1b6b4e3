"""The objective as one topic may use it: as a cost, counted, and within its allowance."""

import math

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.objective import Objective

REPEATS = 8


class Meter:
    def __init__(self, objective: Objective, maximise: bool, budget: float | None) -> None:
        self._objective = objective
        self._sign = -1.0 if maximise else 1.0
        self._budget = math.inf if budget is None else budget
        self.spent = 0
        self.infeasible = 0
        self.sees_constraints = False  # known from the first evaluation on

    @property
    def left(self) -> float:
        return self._budget - self.spent

    def cost(self, x: Floats) -> Floats:
        """The cost, whether or not the solution is feasible."""
        return self._evaluate(x)[0]

    def feasible_cost(self, x: Floats) -> Floats:
        """The cost, but infinite for a solution that is infeasible or fails."""
        cost, violation = self._evaluate(x)
        return np.where((violation > 0) | np.isnan(cost), np.inf, cost)

    def noise(self, x: Floats) -> float | None:
        """The standard deviation of one solution's cost; None if the budget does not cover that."""
        if self.left < REPEATS:
            return None
        costs = self.cost(np.tile(x, (REPEATS, 1)))
        known = costs[~np.isnan(costs)]
        if len(known) < 2:
            return None
        # The last digits may depend on a solution's place in the batch, which is no noise.
        digits = np.finfo(np.float32 if self._objective.precision is np.float32 else np.float64)
        is_steady = np.ptp(known) <= 16 * digits.eps * abs(known[0])
        return 0.0 if is_steady else float(known.std(ddof=1))

    def _evaluate(self, x: Floats) -> tuple[Floats, Floats]:
        if len(x) > self.left:
            raise RuntimeError("An analysis planned more evaluations than its budget holds.")
        if not len(x):
            return np.empty(0), np.empty(0)
        self.spent += len(x)
        fitness, violation = self._objective(x)
        self.sees_constraints = violation is not None
        violation = np.zeros(len(x)) if violation is None else violation
        self.infeasible += int((violation > 0).sum())
        return self._sign * fitness, violation
