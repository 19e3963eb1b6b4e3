"""A user's constraint function by itself, or beside an objective that knows nothing of it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.constraints import numbered, summed
from reportgen.core.objective import Evaluation, Objective
from reportgen.core.variables import Variable
from reportgen.problems.own import Function, OwnObjective


def constraints_alone(
    function: Function,
    variables: Sequence[Variable],
    vectorised: bool,
    choice_values: Mapping[str, Sequence[Any]] | None = None,
) -> Objective:
    """Its fitness is always 0."""
    return OwnObjective(
        _nothing, variables, vectorised=vectorised, constraints=function, choice_values=choice_values
    )


def _nothing(x: Any) -> Floats:
    return np.zeros(x.shape[:-1])


class Constrained(Objective):
    """The fitness of one objective under its own limits and the constraints of another."""

    def __init__(self, objective: Objective, limits: Objective) -> None:
        self._objective, self._limits, self.objectives = objective, limits, objective.objectives

    def _evaluate(self, x: Floats, slots: Ints | None) -> Evaluation:
        added, own = self._limits(x, slots), self._objective(x, slots)
        self.constraint_names = self._limits.constraint_names
        if own.violation is None or own.constraints is None or added.constraints is None:
            return added._replace(fitness=own.fitness)
        names = self.constraint_names or numbered(added.constraints.shape[1])
        self.constraint_names = self._objective.constraint_names + names
        total = own.violation + summed(added.constraints)
        return Evaluation(own.fitness, total, np.hstack([own.constraints, added.constraints]))
