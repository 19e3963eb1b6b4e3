"""What the engines and the analyses need from an objective."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Floats, Ints

Cost = Callable[[Floats], Floats]  # (rows, variables) to (rows,), lower is better, NaN where it failed


class OutOfBudget(RuntimeError):
    """An analysis asked for more evaluations than it has left."""


class Evaluation(NamedTuple):
    fitness: Floats  # (rows,) in the user's sign; NaN where it failed
    violation: Floats | None = None  # (rows,) 0 where feasible
    constraints: Floats | None = None  # (rows, constraints) each at most 0 where it holds

    @classmethod
    def constrained(cls, fitness: Floats, constraints: Floats) -> "Evaluation":
        return cls(fitness, np.maximum(constraints, 0).sum(axis=1), constraints)

    def columns(self) -> Floats:
        """(rows, 1) the fitness alone; or (rows, 2 + constraints), with the violation second."""
        return np.column_stack([part for part in self if part is not None])

    @classmethod
    def of_columns(cls, columns: Floats) -> "Evaluation":
        width = columns.shape[1]
        return cls(columns[:, 0], columns[:, 1] if width > 1 else None, columns[:, 2:] if width > 2 else None)


class Objective(ABC):
    optimum: float | None = None
    constraint_names: tuple[str, ...] = ()  # where the function itself names them, once it has been called
    precision: type[np.generic] = np.float64  # the type in which it sees x, and x is stored

    def __call__(self, x: Floats, slots: Ints | None = None) -> Evaluation:
        """Evaluate the rows of `x`.

        `slots` gives each row a fixed place in its block of runs, for objectives whose last digit depends
        on the shape of the batch.
        """
        fitness, violation, constraints = self._evaluate(x, slots)
        usable = np.isfinite(fitness) if violation is None else np.isfinite(fitness) & np.isfinite(violation)
        return Evaluation(np.where(usable, fitness, np.nan), violation, constraints)

    @abstractmethod
    def _evaluate(self, x: Floats, slots: Ints | None) -> Evaluation: ...
