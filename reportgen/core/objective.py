"""What the engines and the analyses need from an objective."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Floats, Ints

Cost = Callable[[Floats], Floats]  # (rows, variables) to (rows,), lower is better, NaN where it failed


class Evaluation(NamedTuple):
    fitness: Floats  # (rows,) in the user's sign; NaN where it failed
    violation: Floats | None = None  # (rows,) 0 where feasible


class Objective(ABC):
    optimum: float | None = None
    precision: type[np.generic] = np.float64  # the type in which it sees x, and x is stored

    def __call__(self, x: Floats, slots: Ints | None = None) -> Evaluation:
        """Evaluate the rows of `x`.

        `slots` gives each row a fixed place in its block of runs, for objectives whose last digit depends
        on the shape of the batch.
        """
        fitness, violation = self._evaluate(x, slots)
        usable = np.isfinite(fitness) if violation is None else np.isfinite(fitness) & np.isfinite(violation)
        return Evaluation(np.where(usable, fitness, np.nan), violation)

    @abstractmethod
    def _evaluate(self, x: Floats, slots: Ints | None) -> Evaluation: ...
