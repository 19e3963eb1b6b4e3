"""An objective that the user wrote as a Python function."""

import functools
import re
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Floats, Ints
from reportgen.core.constraints import numbered, violation
from reportgen.core.errors import ObjectiveError
from reportgen.core.grids import on_grid
from reportgen.core.objective import Evaluation, Objective
from reportgen.core.threads import users_threads
from reportgen.core.variables import Variable, is_permutation
from reportgen.core.words import count, listing
from reportgen.problems.code import blamed, defined_at
from reportgen.problems.failures import EvaluationFailed
from reportgen.problems.measured import Measured, OutputLog
from reportgen.problems.outputs import Columns, Outputs

Function = Callable[[Any], Any]


class UsersObjective(Objective):
    """One that runs the user's code."""

    vectorised = False  # that code is handed whole batches
    width: int | None = None  # of an evaluation's columns, where that is known before the first
    latest: Measured | None = None  # the other outputs of the last batch
    log: OutputLog | None = None  # is given those of every batch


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
        outputs: Outputs | None = None,
    ) -> None:
        self._variables, self._given_names = variables, given_names
        self.objectives, self._count = objectives, len(given_names)  # of the constraints, once that is known
        self._function, self._constraints, self._outputs = function, constraints, outputs or Outputs()
        self._own_names: tuple[str, ...] = ()  # that the constraint function gives
        self.width = self._width()
        if constraints is None:
            self.constraint_names = tuple(limit.name for limit in self._outputs.limits)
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
        returned = self._results(self._function, x, "the objective", self._read)
        columns, limits = self._named(returned, x), self._outputs.limits
        fitness = self._unnamed(returned, x) if columns is None else self._outputs.fitness(columns)
        parts = [self._outputs.excesses(columns)] if columns and limits else []
        if self._constraints is not None:
            parts.append(self._constraint_values(self._constraints, x))
        self.latest = (
            None if columns is None else Measured.of(x, fitness[:, 0], self._outputs.others(columns))
        )
        if self.latest and self.log is not None:
            self.log.add(self.latest)
        fitness = fitness[:, 0] if self.objectives == 1 else fitness
        if not parts:
            return Evaluation(fitness)
        if limits and self._constraints is not None and not self._count:  # how many is not yet known
            return Evaluation.constrained(np.full_like(fitness, np.nan), np.full((len(x), 1), np.nan))
        values = np.hstack(parts)
        return Evaluation(fitness, violation(limits, values), values)

    def outputs_at(self, x: Floats) -> Columns:
        """All that a function of named outputs returns."""
        return self._named(self._results(self._function, x, "the objective", self._read), x) or {}

    def _named(self, returned: Any, x: Floats) -> Columns | None:
        """None if the function returns bare numbers."""
        outputs = self._outputs
        if self.vectorised:
            is_named = outputs.is_stated or isinstance(returned, Mapping)
            return outputs.of_many(returned, len(x), self._where) if is_named else None
        if not outputs.is_stated and not any(issubclass(kind, Mapping) for kind in set(map(type, returned))):
            return None
        return outputs.stacked(
            [r if isinstance(r, dict) else outputs.of_one(r, self._where) for r in returned]
        )

    def _unnamed(self, returned: Any, x: Floats) -> Floats:
        fitness = self._numbers(self._function, returned, x, "the objective")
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
        return fitness

    def _constraint_values(self, function: Function, x: Floats) -> Floats:
        what = "the constraint function"
        values = self._numbers(function, self._results(function, x, what), x, what, has_many=True)
        if values.shape[1] == 1 and np.isnan(values).all():  # one NaN stands for them all
            return np.full((len(x), self._count or 1), np.nan)
        if self._given_names and len(self._given_names) != values.shape[1]:
            raise ObjectiveError(
                f"{defined_at(function)}the constraint function returned "
                f"{count(values.shape[1], 'value')}, but 'constraint_names' has "
                f"{count(len(self._given_names), 'name')}. Give one name for each value, in their order."
            )
        self._count = values.shape[1]
        self.width, self.constraint_names = self._width(), self._own_names
        if limited := tuple(limit.name for limit in self._outputs.limits):
            own = self._own_names or tuple(self._given_names) or numbered(self._count)
            if shared := [name for name in own if name in limited]:
                raise ObjectiveError(
                    f"{defined_at(function)}{shared[0]!r} is both a limit and one of the constraint "
                    "function's values. Remove one, or rename it."
                )
            self.constraint_names = limited + own
        return values

    def _width(self) -> int | None:
        if self._constraints is not None and not self._count:
            return None
        constraints = len(self._outputs.limits) + (self._count if self._constraints else 0)
        return self.objectives + (1 + constraints if constraints else 0)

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

    @functools.cached_property
    def _where(self) -> str:
        return defined_at(self._function)

    def _read(self, result: Any) -> Any:
        """At once, so that a missing output costs no further calls."""
        if self._outputs.is_stated or isinstance(result, Mapping):
            return self._outputs.of_one(result, self._where)
        return _copied(result)

    def _results(self, function: Function, x: Floats, what: str, read: Function | None = None) -> Any:
        arguments, results, read = self._arguments(x), [], read or _copied
        keeps_floats = not (self._outputs.is_stated and read == self._read)
        try:
            with blamed(f"{what} failed", EvaluationFailed), np.errstate(all="ignore"), users_threads():
                if self.vectorised:
                    return function(arguments)
                for row in arguments:
                    result = function(row)
                    results.append(result if keeps_floats and isinstance(result, float) else read(result))
        except EvaluationFailed as error:
            if self.vectorised and len(x) > 1:
                raise
            raise error.at(x[len(results)], self._variables) from None
        return results

    def _in_order(self, function: Function, named: Mapping[Any, Any]) -> list[Any]:
        by_name = {str(name): value for name, value in named.items()}
        names = self._own_names = self._own_names or tuple(by_name)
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
            names = self._own_names = tuple(self._given_names)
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

    def _numbers(
        self, function: Function, results: Any, x: Floats, what: str, has_many: bool = False
    ) -> Floats:
        """The function's results as (solutions, values)."""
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
