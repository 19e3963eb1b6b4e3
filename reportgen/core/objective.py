"""What the engines and the analyses need from an objective."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from reportgen.core.arrays import Floats, Ints

Cost = Callable[[Floats], Floats]  # (rows, variables) to (rows,), lower is better, NaN where it failed
Memo = Callable[[Floats, Cost], Floats]  # gives the costs that it has kept, or else works them out


class OutOfBudget(RuntimeError):
    """An analysis asked for more evaluations than it has left."""


class Evaluation(NamedTuple):
    fitness: Floats  # (rows,) or (rows, objectives), in the user's sign; NaN where it failed
    violation: Floats | None = None  # (rows,) 0 where feasible
    constraints: Floats | None = None  # (rows, constraints) each at most 0 where it holds

    @classmethod
    def constrained(cls, fitness: Floats, constraints: Floats) -> "Evaluation":
        return cls(fitness, np.maximum(constraints, 0).sum(axis=1), constraints)

    def columns(self) -> Floats:
        """The objectives; then, if there are constraints, the violation and each of them."""
        return np.column_stack([part for part in self if part is not None])

    @classmethod
    def of_columns(cls, columns: Floats, objectives: int = 1) -> "Evaluation":
        fitness, rest = columns[:, 0] if objectives == 1 else columns[:, :objectives], columns[:, objectives:]
        return cls(fitness, rest[:, 0] if rest.shape[1] else None, rest[:, 1:] if rest.shape[1] > 1 else None)

    def recorded(self) -> dict[str, Any]:
        """As the fields of a `Run`."""
        is_several = self.fitness.ndim > 1
        return {
            "fitness": self.fitness[:, 0] if is_several else self.fitness,
            "objectives": self.fitness if is_several else None,
            "violation": self.violation,
            "constraints": self.constraints,
        }


class Objective(ABC):
    optimum: float | None = None
    objectives = 1
    constraint_names: tuple[str, ...] = ()  # where the function itself names them, once it has been called
    precision: type[np.generic] = np.float64  # the type in which it sees x, and x is stored

    def __call__(self, x: Floats, slots: Ints | None = None) -> Evaluation:
        """Evaluate the rows of `x`.

        `slots` gives each row a fixed place in its block of runs, for objectives whose last digit depends
        on the shape of the batch.
        """
        fitness, violation, constraints = self._evaluate(x, slots)
        usable = np.isfinite(fitness) if fitness.ndim == 1 else np.isfinite(fitness).all(axis=1)
        if violation is not None:
            usable &= np.isfinite(violation)
        return Evaluation(np.where(usable, fitness.T, np.nan).T, violation, constraints)

    @abstractmethod
    def _evaluate(self, x: Floats, slots: Ints | None) -> Evaluation: ...
