"""The objective as one topic may use it: as a cost, counted, and within its allowance."""

import math
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.objective import Evaluation, Memo, Objective, OutOfBudget
from reportgen.numerics.magnitude import overflowed, units_of

REPEATS = 8


class Averages(NamedTuple):
    """Each is (solutions, 1 + constraints), with the cost first, and NaN where under two calls succeeded."""

    mean: Floats
    sd: Floats  # of one call
    error: Floats  # of the mean

    @classmethod
    def of(cls, calls: Floats) -> "Averages":
        """From (repeats, solutions, 1 + constraints)."""
        known = np.isfinite(calls).all(axis=2, keepdims=True)
        count = np.where(known.sum(axis=0) > 1, known.sum(axis=0), np.nan)
        # From one of the calls, so that equal calls have exactly their value as a mean, and no spread.
        first = np.fmin.reduce(np.where(known, calls, np.nan))
        offsets = np.where(known, calls - first, 0)
        unit = units_of(offsets)[0]
        mean = (offsets / unit).sum(axis=0) / count
        sd = unit * np.sqrt((known * (offsets / unit - mean) ** 2).sum(axis=0) / (count - 1))
        return cls(first + unit * mean, sd, sd / np.sqrt(count))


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
        self.is_noisy: bool | None = None  # its cost; known once `noise` has been measured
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

    def repeated(self, x: Floats, repeats: int) -> Floats:
        """(repeats, solutions, 1 + constraints). The solutions take turns, so a drift favours none."""
        return self.values(np.tile(x, (repeats, 1))).reshape(repeats, len(x), -1)

    def averages(self, x: Floats, repeats: int) -> Averages:
        return Averages.of(self.repeated(x, repeats))

    def mean_cost(self, x: Floats, repeats: int) -> Floats:
        return self.cost(x) if repeats == 1 or not len(x) else self.averages(x, repeats).mean[:, 0]

    def noise(self, x: Floats) -> float | None:
        """The standard deviation of one solution's cost; None if the budget does not cover that."""
        found = self.noises(x, of_constraints=False)
        return None if found is None else float(found[0])

    def noises(self, x: Floats, of_constraints: bool = True) -> Floats | None:
        """That of its cost, and then of each constraint."""
        if self.left < REPEATS:
            return None
        calls = self.repeated(x[None], REPEATS)
        mean, sd, _ = (part[0] for part in Averages.of(calls))
        if np.isnan(sd[0]):
            return None
        # The last digits may depend on a solution's place in the batch, which is no noise.
        digits = np.finfo(np.float32 if self._objective.precision is np.float32 else np.float64)
        sd = np.where(sd <= 8 * digits.eps * np.abs(mean), 0, sd)
        self.is_noisy = bool(self.is_noisy or sd[0])
        if not of_constraints:
            return sd[:1]
        # At its limit a constraint is 0, with no size to judge digits by. But unlike noise, they recur.
        if sd[1:].any() and self.left >= REPEATS:
            sd[1:] *= (self.repeated(x[None], REPEATS) != calls).any(axis=0)[0, 1:]
        return sd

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
