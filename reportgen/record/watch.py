"""Wraps an objective so that every call of it is recorded."""

import functools
import inspect
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from typing import Any, Self

from reportgen.core.errors import InputError
from reportgen.read.arrays import check_names
from reportgen.read.limits import check_variables
from reportgen.record.calls import (
    Call,
    Form,
    form_of,
    leaves,
    names_no_fitness,
    outputs,
    parse,
    plain,
    scores,
    solutions,
)
from reportgen.record.journal import Journal
from reportgen.record.population import choice_label


class Watched:
    """An object and not a closure, so that it can be sent to another process."""

    def __init__(self, function: Callable[..., Any], journal: Journal) -> None:
        functools.update_wrapper(self, function, updated=())
        self.function, self.journal = function, journal
        self.example: tuple[Call, Form] | None = None  # the latest call that returned
        self.labelled: dict[tuple[str, str], Any] = {}  # the value behind a variable's label
        self._parameters: list[str] = []
        with suppress(TypeError, ValueError):  # some built-in functions have no signature
            found = inspect.signature(function).parameters.values()
            self._parameters = [each.name for each in found if each.kind <= each.POSITIONAL_OR_KEYWORD]

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        call, guard = None, self.journal.guard
        with guard():
            call = parse(args, kwargs, self._parameters)
        if call is None:
            return self.function(*args, **kwargs)
        try:
            result = self.function(*args, **kwargs)
        except Exception:
            with guard():
                self._record_failure(call)
            raise
        with guard():
            self._record_result(call, result)
        return result

    @property
    def _last_form(self) -> Form | None:
        return self.example[1] if self.example else None

    def _record_failure(self, call: Call) -> None:
        self._record(call, form_of(call, None, self._last_form), None)

    def _record_result(self, call: Call, result: Any) -> None:
        values: list[Any] | None = None
        last, objectives, measured = self._last_form, self.journal.setup.objectives, outputs(result)
        extras: list[dict[str, Any]] = [
            {"outputs": {name: value for name, value in row.items() if name not in objectives}}
            for row in measured
        ]
        if measured and not objectives and names_no_fitness(result):  # which is said when it is explained
            values, extras = [None] * len(measured), [extra | {"unnamed": True} for extra in extras]
        else:
            with self.journal.guard():
                values = scores(result, objectives)
        if values is None:
            self._record_failure(call)
        elif values:
            form = form_of(call, len(values), last)
            self._record(call, form, values, extras if len(extras) == len(values) else ())
            # A lone solution among batches says nothing of their orientation.
            if form != "one" or last in (None, "one"):
                self.example = call, form

    def _record(
        self, call: Call, form: Form, values: list[Any] | None, extras: Sequence[dict[str, Any]] = ()
    ) -> None:
        if call.before and self.journal.setup.maximise is None:  # PyGAD always maximises
            self.journal.setup = replace(self.journal.setup, maximise=True)
        self.journal.setup = self.journal.setup.seeing(call.x)
        rows = [self._named(solution) for solution in solutions(call.x, form)]
        if values is None:
            self.journal.append([{"x": x, "fitness": None, "form": form, "raised": True} for x in rows])
        else:
            trials = zip(rows, values, extras or [{}] * len(rows), strict=True)
            self.journal.append(
                [{"x": x, "fitness": value, "form": form, **more} for x, value, more in trials]
            )

    def names_in(self, solution: Any) -> list[str]:
        """The variable that each leaf of a solution stands for."""
        own, stated = [name for name, _ in leaves(solution)], self.journal.setup.names
        check_variables("watch(): x", len(own))
        if stated is None or own == list(stated) or (isinstance(solution, dict) and set(own) <= set(stated)):
            return own
        if isinstance(solution, dict) and (set(own) & set(stated) or len(own) != len(stated)):
            unknown = next(name for name in own if name not in stated)
            raise InputError(
                f"watch(): a solution has the unknown variable {unknown!r}. List them all in variables=."
            )
        return list(check_names(stated, len(own)))

    def _named(self, solution: Any) -> dict[str, float | str]:
        declared = {variable.name: variable for variable in self.journal.setup.declared or ()}
        named = {}
        for name, (_, value) in zip(self.names_in(solution), leaves(solution), strict=True):
            stored = plain(value)
            if name in declared and declared[name].choices:
                stored = choice_label(value, declared[name])
            elif declared and isinstance(stored, str):
                raise InputError(
                    f"watch(): {name} is {value!r}, but is declared as a number. Declare it as "
                    f'Variable("{name}", "choice", choices=(...)).'
                )
            if isinstance(stored, str):
                self.labelled[name, stored] = value
            named[name] = stored
        return named

    def __getattr__(self, name: str) -> Any:
        # Libraries read a function's `__code__`, and users their objective's own attributes.
        if name == "function":
            raise AttributeError(name)
        return getattr(self.function, name)

    def __deepcopy__(self, memo: object) -> Self:
        return self  # a copy would miss new_run()

    def __reduce__(self) -> tuple[Any, ...]:
        module, name = getattr(self, "__module__", ""), getattr(self, "__qualname__", "")
        # As a decorator, this object has taken the name under which pickle looks for the function.
        if getattr(sys.modules.get(module), name, None) is self:
            return _by_name, (module, name, self.journal)
        return type(self), (self.function, self.journal)


class WatchedOfThree(Watched):
    """PyGAD counts the parameters of a callable object's `__call__`, and insists on three."""

    def __call__(
        self, first: Any = ..., second: Any = ..., third: Any = ..., /, *args: Any, **kwargs: Any
    ) -> Any:
        given = [value for value in (first, second, third) if value is not ...]
        return super().__call__(*given, *args, **kwargs)


def watched(function: Callable[..., Any], journal: Journal) -> Watched:
    if not callable(function):
        raise InputError(f"watch() needs the objective itself, not {repr(function)[:80]}. Do not call it.")
    plainly = Watched(function.function if isinstance(function, Watched) else function, journal)
    return WatchedOfThree(plainly.function, journal) if len(plainly._parameters) == 3 else plainly


def _by_name(module: str, name: str, journal: Journal) -> Watched:
    return watched(getattr(import_module(module), name), journal)
