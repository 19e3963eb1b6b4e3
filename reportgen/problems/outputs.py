"""From the dictionaries that a simulation returns to fitness, constraints and other results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import ObjectiveError
from reportgen.core.outputs import OutputLimit
from reportgen.core.study import ProblemSpec
from reportgen.core.words import listing
from reportgen.problems.failures import EvaluationFailed, OutputMissing

MOST_LISTED = 20
Columns = dict[str, Floats]  # by output, with a value for each solution


@dataclass(frozen=True)
class Outputs:
    """Which outputs are the fitness or the objectives, and which have limits."""

    goals: tuple[str, ...] = ("fitness",)
    limits: tuple[OutputLimit, ...] = ()
    is_stated: bool = False  # the user named outputs, so nothing but a dictionary will do

    @classmethod
    def of(cls, problem: ProblemSpec) -> "Outputs":
        named = problem.options.get("outputs")
        labels = [goal.name for goal in problem.objectives] or [problem.fitness_name]
        return cls(tuple(named or labels), problem.limits, bool(named))

    @property
    def needed(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.goals, *(limit.output for limit in self.limits)]))

    def of_one(self, returned: Any, where: str = "") -> dict[str, float]:
        """The numbers among one call's outputs. Raises EvaluationFailed unless it has all that are needed.

        `where` starts each message. A NaN, in place of the dictionary or as a goal, is a failed evaluation.
        """
        if not isinstance(returned, Mapping):
            if (lone := _number(returned)) is not None and lone != lone:
                return {}
            raise self._no_dictionary(returned, where)
        numbers = {
            str(name): number
            for name, value in returned.items()
            if (number := value if type(value) is float else _number(value)) is not None
        }
        if not all(name in numbers for name in self.needed):
            if any(np.isnan(numbers.get(goal, 0)) for goal in self.goals):
                return {}
            raise self._lacking(returned, numbers, where, "a number")
        return numbers

    def of_many(self, returned: Any, rows: int, where: str = "") -> Columns:
        """Likewise for a vectorised call, which returns an array under each name."""
        if not isinstance(returned, Mapping):
            raise self._no_dictionary(returned, where)
        columns = {
            str(name): column
            for name, value in returned.items()
            if (column := _column(value, rows)) is not None
        }
        if not all(name in columns for name in self.needed):
            raise self._lacking(returned, columns, where, "an array with a number for each solution")
        return columns

    def stacked(self, calls: Sequence[Mapping[str, float]]) -> Columns:
        names = dict.fromkeys([*(name for call in calls for name in call), *self.needed])
        return {name: np.array([call.get(name, np.nan) for call in calls], np.float64) for name in names}

    def fitness(self, columns: Columns) -> Floats:
        """(solutions, goals)"""
        return np.column_stack([columns[goal] for goal in self.goals])

    def excesses(self, columns: Columns) -> Floats:
        """(solutions, limits)"""
        return np.column_stack([limit.excess(columns[limit.output]) for limit in self.limits])

    def others(self, columns: Columns) -> Columns:
        return {name: column for name, column in columns.items() if name not in self.goals}

    def _no_dictionary(self, returned: Any, where: str) -> ObjectiveError:
        return EvaluationFailed(
            f"{where}the objective returned {repr(returned)[:80]}, which names no outputs. Return a "
            f"dictionary with {_listed(self.needed)}, or float('nan') for a failed evaluation."
        )

    def _lacking(
        self, returned: Mapping[Any, Any], usable: Mapping[str, Any], where: str, expected: str
    ) -> ObjectiveError:
        given = {str(name): value for name, value in returned.items()}
        came = _listed(list(given)) or "an empty dictionary"
        if self.goals == ("fitness",) and "fitness" not in given and not self.is_stated:
            # No input is at fault, so there is nothing to skip.
            return ObjectiveError(
                f"{where}the objective returned {came}, and none is named as the fitness. Say which, as in "
                f"fitness = \"{next(iter(usable), 'mass')}\", or name several in 'objectives'."
            )
        if missing := [name for name in self.needed if name not in given]:
            return OutputMissing(
                f"{where}the objective returned {came}, but not {_listed(missing)}. "
                "Correct the name in the study's 'fitness', 'objectives' or 'limits', or return that output."
            )
        name = next(name for name in self.needed if name not in usable)
        return EvaluationFailed(
            f"{where}the objective returned {came}, but {name!r} is {repr(given[name])[:80]}. "
            f"Make it {expected}, with float('nan') where it failed."
        )


def _listed(names: Sequence[str]) -> str:
    return listing([repr(name) for name in names], most=MOST_LISTED)


def _number(value: Any) -> float | None:
    column = _column(value, 1)
    return None if column is None else float(column[0])


def _column(value: Any, rows: int) -> Floats | None:
    try:
        values = np.asarray(value)
        is_real = values.dtype.kind in "biuf" or all(isinstance(each, Real) for each in values.flat)
        return values.astype(np.float64).ravel() if is_real and values.size == rows else None
    except (TypeError, ValueError, OverflowError):
        return None
