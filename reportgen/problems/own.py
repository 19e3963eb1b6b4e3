"""An objective that the user wrote as a Python function."""

from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Floats, Ints
from reportgen.core.errors import ObjectiveError
from reportgen.core.objective import Evaluation, Objective
from reportgen.core.variables import Variable
from reportgen.problems.code import blamed

Function = Callable[[Any], Any]


class OwnObjective(Objective):
    """Hands the function one 1-D array, or all rows at once. A choice arrives as its value."""

    def __init__(
        self,
        function: Function,
        variables: Sequence[Variable],
        *,
        vectorised: bool = False,
        constraints: Function | None = None,
        choice_values: Mapping[str, Sequence[Any]] | None = None,
    ) -> None:
        self._function = function
        self._constraints = constraints
        self._vectorised = vectorised
        self._choices = {
            column: list((choice_values or {}).get(variable.name, variable.choices))
            for column, variable in enumerate(variables)
            if variable.kind == "choice"
        }
        self._whole = [c for c, variable in enumerate(variables) if variable.kind in ("integer", "binary")]
        self._has_words = any(
            not isinstance(value, Real) for values in self._choices.values() for value in values
        )

    def _evaluate(self, x: Floats, slots: Ints | None) -> Evaluation:
        fitness = self._call(self._function, x, "the objective")
        if fitness.shape[1] != 1:
            raise ObjectiveError(
                f"{_place(self._function)}the objective returned {fitness.shape[1]} numbers for one "
                "solution. Return exactly one."
            )
        if self._constraints is None:
            return Evaluation(fitness[:, 0])
        return Evaluation.constrained(
            fitness[:, 0], self._call(self._constraints, x, "the constraint function")
        )

    def _arguments(self, x: Floats) -> NDArray[Any]:
        """A fresh array, since the function may change what it is given."""
        arguments = np.array(x, np.float64).astype(object if self._has_words else np.float64)
        if self._has_words:
            for column in self._whole:
                arguments[:, column] = [value if np.isnan(value) else int(value) for value in x[:, column]]
        for column, values in self._choices.items():
            arguments[:, column] = [
                np.nan if np.isnan(index) else values[int(index)] for index in x[:, column]
            ]
        return arguments

    def _call(self, function: Function, x: Floats, what: str) -> Floats:
        """The function's results as (solutions, values)."""
        arguments = self._arguments(x)
        with blamed(f"{what} failed"), np.errstate(all="ignore"):
            results = function(arguments) if self._vectorised else [function(row) for row in arguments]
        try:
            values = np.asarray(results)
            if values.dtype.kind in "USc" or (values.dtype == object and any(v is None for v in values.flat)):
                raise TypeError
            values = values.astype(np.float64)
        except (TypeError, ValueError):
            sample = results if self._vectorised else next((r for r in results if r is None), results[0])
            raise ObjectiveError(
                f"{_place(function)}{what} must return real numbers, as many each time, but returned "
                f"{repr(sample)[:80]}. For a failed evaluation return float('nan')."
            ) from None
        if values.shape[:1] != (len(x),):
            raise ObjectiveError(
                f"{_place(function)}{what} returned shape {values.shape} for {len(x)} solutions. "
                "A vectorised function takes a row per solution and returns a value per row."
            )
        return values.reshape(len(x), -1)


def _place(function: Function) -> str:
    code = getattr(function, "__code__", None)
    return f"{code.co_filename}, line {code.co_firstlineno}: " if code else ""
