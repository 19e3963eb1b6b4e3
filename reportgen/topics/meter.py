"""The objective as one topic may use it: as a cost, counted, and within its allowance."""

import math

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.objective import Evaluation, Memo, Objective, OutOfBudget
from reportgen.numerics.magnitude import deviation, overflowed

REPEATS = 8


class Meter:
    def __init__(
        self, objective: Objective, maximise: bool, budget: float | None, memo: Memo | None = None
    ) -> None:
        self._memo = memo
        self._objective = objective
        self._sign = -1.0 if maximise else 1.0
        self._budget = math.inf if budget is None else budget
        self.spent = 0
        self.infeasible = 0
        self.sees_constraints = False  # known from the first evaluation on
        self.constraints = 0  # how many `values` gives; likewise
        self._broken: set[int] = set()

    @property
    def left(self) -> float:
        return self._budget - self.spent

    def cost(self, x: Floats) -> Floats:
        """The cost, whether or not the solution is feasible."""
        return self.evaluate(x).fitness

    def shared_cost(self, x: Floats) -> Floats:
        """For solutions that every pair of a problem asks about. They count as spent, whoever asked first."""
        if self._memo is None:
            return self.cost(x)
        spent = self.spent
        costs = self._memo(x, self.cost)
        self.spent = spent + len(x)
        return costs

    @property
    def rounding(self) -> float:
        """The share of a cost that its arithmetic may get wrong."""
        return 1e-6 if self._objective.precision is np.float32 else 1e-11

    def feasible_cost(self, x: Floats) -> Floats:
        """The cost, but infinite for a solution that is infeasible or fails."""
        cost, violation, _ = self.evaluate(x)
        return np.where(np.isnan(cost) | (violation is not None and violation > 0), np.inf, cost)

    def values(self, x: Floats) -> Floats:
        """(rows, 1 + constraints): the cost, then each constraint."""
        cost, violation, constraints = self.evaluate(x)
        single = constraints if constraints is not None else violation
        return np.column_stack([cost] if single is None else [cost, single])

    def was_infeasible(self, x: Floats) -> bool:
        """For one solution that was evaluated before."""
        return hash(x.tobytes()) in self._broken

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
        return 0.0 if is_steady else float(deviation(known, ddof=1))

    def evaluate(self, x: Floats) -> Evaluation:
        """With the cost in place of the fitness."""
        if len(x) > self.left:
            raise OutOfBudget("An analysis planned more evaluations than its budget holds.")
        if not len(x):
            return Evaluation(np.empty(0))
        self.spent += len(x)
        fitness, violation, constraints = self._objective(x)
        self.sees_constraints = violation is not None
        if violation is not None:
            self.constraints = 1 if constraints is None else constraints.shape[1]
            self.infeasible += int((violation > 0).sum())
            self._broken.update(hash(row.tobytes()) for row in x[violation > 0])
        return Evaluation(np.where(overflowed(fitness), np.nan, self._sign * fitness), violation, constraints)
