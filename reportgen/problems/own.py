"""An objective that the user wrote as a Python function."""

import re
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Floats, Ints
from reportgen.core.errors import ObjectiveError
from reportgen.core.grids import on_grid
from reportgen.core.objective import Evaluation, Objective
from reportgen.core.variables import Variable, is_permutation
from reportgen.core.words import count, listing
from reportgen.problems.code import blamed, defined_at
from reportgen.problems.failures import EvaluationFailed

Function = Callable[[Any], Any]


class UsersObjective(Objective):
    """One that runs the user's code."""

    vectorised = False  # that code is handed whole batches
    width: int | None = None  # of an evaluation's columns, where that is known before the first


class OwnObjective(UsersObjective):
    """Hands the function one 1-D array, or all rows at once. A choice arrives as its value."""

    def __init__(
        self,
        function: Function,
        variables: Sequence[Variable],
        *,
        vectorised: bool = False,
        constraints: Function | None = None,
        choice_values: Mapping[str, Sequence[Any]] | None = None,
        given_names: Sequence[str] = (),
        objectives: int = 1,
    ) -> None:
        self._variables, self._given_names = variables, given_names
        self.objectives, self._count = objectives, len(given_names)  # of the constraints, once that is known
        self.width = objectives if constraints is None else self._width()
        self._function = function
        self._constraints = constraints
        self.vectorised = vectorised
        self._choices = {
            column: list((choice_values or {}).get(variable.name, variable.choices))
            for column, variable in enumerate(variables)
            if variable.kind == "choice"
        }
        self._items = _as_given(variables[0].choices) if is_permutation(variables) else None
        self._whole = [c for c, variable in enumerate(variables) if variable.kind in ("integer", "binary")]
        self._stepped = [column for column, variable in enumerate(variables) if variable.step]
        self._has_words = any(
            not isinstance(value, Real) for values in self._choices.values() for value in values
        )

    def _evaluate(self, x: Floats, slots: Ints | None) -> Evaluation:
        fitness = self._call(self._function, x, "the objective")
        if fitness.shape[1] == 1 and np.isnan(fitness).all():
            fitness = np.full((len(x), self.objectives), np.nan)
        if fitness.shape[1] != self.objectives:
            remedy = f"Return one for each of the {self.objectives} objectives."
            if self.objectives == 1:
                remedy = "Return exactly one, or name them all in 'objectives'."
            raise ObjectiveError(
                f"{defined_at(self._function)}the objective returned {count(fitness.shape[1], 'number')} "
                f"for one solution. {remedy}"
            )
        fitness = fitness[:, 0] if self.objectives == 1 else fitness
        if self._constraints is None:
            return Evaluation(fitness)
        values = self._call(self._constraints, x, "the constraint function", has_many=True)
        if values.shape[1] == 1 and np.isnan(values).all():  # one NaN stands for them all
            return Evaluation.constrained(fitness, np.full((len(x), self._count or 1), np.nan))
        if self._given_names and len(self._given_names) != values.shape[1]:
            raise ObjectiveError(
                f"{defined_at(self._constraints)}the constraint function returned "
                f"{count(values.shape[1], 'value')}, but 'constraint_names' has "
                f"{count(len(self._given_names), 'name')}. Give one name for each value, in their order."
            )
        self._count = values.shape[1]
        self.width = self._width()
        return Evaluation.constrained(fitness, values)

    def _width(self) -> int | None:
        return self.objectives + 1 + self._count if self._count else None

    def _arguments(self, x: Floats) -> NDArray[Any]:
        """A fresh array, since the function may change what it is given."""
        if self._items is not None:
            return self._items[x.astype(np.intp)]
        x = np.array(x, np.float64)
        for column in self._stepped:
            x[:, column] = on_grid(self._variables[column], x[:, column])
        arguments = x.astype(object if self._has_words else np.float64)
        if self._has_words:
            for column in self._whole:
                arguments[:, column] = [value if np.isnan(value) else int(value) for value in x[:, column]]
        for column, values in self._choices.items():
            arguments[:, column] = [
                np.nan if np.isnan(index) else values[int(index)] for index in x[:, column]
            ]
        return arguments

    def _results(self, function: Function, x: Floats, what: str) -> Any:
        arguments, results = self._arguments(x), []
        try:
            with blamed(f"{what} failed", EvaluationFailed), np.errstate(all="ignore"):
                if self.vectorised:
                    return function(arguments)
                for row in arguments:
                    result = function(row)
                    results.append(result if isinstance(result, float) else _copied(result))
        except EvaluationFailed as error:
            if self.vectorised and len(x) > 1:
                raise
            raise error.at(x[len(results)], self._variables) from None
        return results

    def _in_order(self, function: Function, named: Mapping[Any, Any]) -> list[Any]:
        by_name = {str(name): value for name, value in named.items()}
        names = self.constraint_names = self.constraint_names or tuple(by_name)
        if by_name.keys() != set(names):
            raise ObjectiveError(
                f"{defined_at(function)}the constraint function returned {listing(names)} for one solution, "
                f"and {listing(by_name) or 'nothing'} for another. Return the same names each time."
            )
        if any(np.ndim(value) > self.vectorised for value in by_name.values()):
            raise ObjectiveError(
                f"{defined_at(function)}the constraint function returned several values under one name. "
                "Give each constraint a name of its own."
            )
        # The study's names may be these very ones, in another order.
        if set(self._given_names) == set(names):
            names = self.constraint_names = tuple(self._given_names)
        return [by_name[name] for name in names]

    def _as_rows(self, function: Function, results: Any) -> Any:
        """The constraint function's results without their names, and with a lone NaN repeated for each."""
        if self.vectorised:
            if not isinstance(results, Mapping):
                return results
            columns = self._in_order(function, results)
            return np.transpose(columns) if len({np.shape(c) for c in columns}) == 1 else columns
        kinds = set(map(type, results))
        if any(issubclass(kind, Mapping) for kind in kinds):
            results = [self._in_order(function, r) if isinstance(r, Mapping) else r for r in results]
        if len(kinds) > 1:
            width = next((len(r) for r in results if isinstance(r, list | tuple) or np.ndim(r)), 0)
            results = [[r] * width if width and isinstance(r, float) and r != r else r for r in results]
        return results

    def _call(self, function: Function, x: Floats, what: str, has_many: bool = False) -> Floats:
        """The function's results as (solutions, values)."""
        results = self._results(function, x, what)
        if has_many:
            results = self._as_rows(function, results)
        elif self.objectives > 1 and not self.vectorised:
            results = [[r] * self.objectives if isinstance(r, float) and r != r else r for r in results]
        elif self.objectives > 1 and isinstance(results, tuple):  # `return mass, sag`, with a column each
            results = list(zip(*map(np.atleast_1d, results), strict=False))
        try:
            values = np.asarray(results)
            if values.dtype.kind in "USc" or (values.dtype == object and any(v is None for v in values.flat)):
                raise TypeError
            values = values.astype(np.float64)
        except (TypeError, ValueError):
            sample = results if self.vectorised else next((r for r in results if r is None), results[0])
            raise ObjectiveError(
                f"{defined_at(function)}{what} must return real numbers, as many each time, but returned "
                f"{repr(sample)[:80]}. For a failed evaluation return float('nan')."
            ) from None
        if values.shape[:1] != (len(x),):
            raise ObjectiveError(
                f"{defined_at(function)}{what} returned shape {values.shape} for {len(x)} solutions. "
                "A vectorised function takes a row per solution and returns a value per row."
            )
        return values.reshape(len(x), -1)


def _copied(result: Any) -> Any:
    """The function may fill the same array, list or dictionary each time."""
    if isinstance(result, Mapping):
        return {name: _copied(value) for name, value in result.items()}
    if isinstance(result, list | tuple):
        return [value if isinstance(value, float) else _copied(value) for value in result]
    return np.asarray(result).copy() if hasattr(result, "__array__") else result


def _as_given(items: Sequence[str]) -> NDArray[Any]:
    """A permutation's items, as whole numbers where they all are."""
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", item) for item in items):
        return np.array([int(item) for item in items])
    return np.array(items, object)
