"""Copies a population, however the optimiser holds it, into a matrix of numbers."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.core.variables import Variable, is_permutation
from reportgen.read.arrays import as_floats, check_names
from reportgen.read.formats.recorder_trials import label
from reportgen.read.limits import check_variables
from reportgen.read.orders import fault
from reportgen.record.calls import leaves


def to_matrix(
    x: Any, solutions: int, names: tuple[str, ...] | None, declared: Sequence[Variable] | None
) -> tuple[Floats, tuple[str, ...]]:
    """One row for each solution, and the variables' names. `solutions` is how many have a fitness."""
    if hasattr(x, "to_dict") and hasattr(x, "iloc"):
        labelled = all(isinstance(name, str) for name in x.keys())  # noqa: SIM118  (a Series iterates values)
        x = (x.to_dict("records") if x.ndim == 2 else x.to_dict()) if labelled else x.to_numpy()
    if isinstance(x, Mapping):
        x = [x]
    if getattr(x, "ndim", 1) == 0 or isinstance(x, str) or not hasattr(x, "__getitem__") or not len(x):
        raise InputError("record() needs a population with a row for each solution, or one solution.")
    if isinstance(x[0], Mapping) and is_permutation(declared or ()) and len(x[0]) == 1:
        x = [order for solution in x for order in solution.values()]
    elif isinstance(x[0], Mapping):
        names = names or tuple(map(str, x[0]))
        x = [_in_order(solution, names) for solution in x]
    elif isinstance(x[0], str) or not np.iterable(x[0]):
        x = [x] if solutions == 1 else [[value] for value in x]
    if declared and is_permutation(declared):
        x = _orders(x, declared[0])
    elif declared and any(variable.kind == "choice" for variable in declared):
        x = [_encoded(solution, declared) for solution in x]
    try:
        matrix = as_floats(x, "x")
    except InputError as error:
        raise InputError(
            f'{error} Declare a variable with labels as Variable(name, "choice", choices=(...)).'
        ) from None
    if matrix.ndim != 2 or not matrix.size:
        raise InputError(
            f"x has shape {matrix.shape}. record() takes one generation, with a row for each solution."
        )
    width = matrix.shape[1]
    check_variables("x", width)
    return matrix, check_names(names or [f"x{number}" for number in range(1, width + 1)], width)


def _in_order(solution: Mapping[Any, object], names: tuple[str, ...]) -> list[object]:
    values = {str(name): value for name, value in solution.items()}
    if unknown := [name for name in values if name not in names]:
        raise InputError(f"A solution has the unknown variable {unknown[0]!r}. List them all in variables=.")
    return [values.get(name) for name in names]


def is_by_index(value: Any, declared: Sequence[Variable] | None) -> bool:
    """Whether these solutions give a permutation's items by their indices, though they have names."""
    if not declared or not is_permutation(declared):
        return False
    first = next((leaf for _, leaf in leaves(value.to_numpy() if hasattr(value, "iloc") else value)), None)
    return isinstance(first, Real) and not any(map(str.isdecimal, declared[0].choices))


def _orders(x: Any, place: Variable) -> list[list[float]]:
    known = {item: index for index, item in enumerate(place.choices)}
    if not any(map(str.isdecimal, place.choices)):
        known |= {str(index): index for index in range(len(place.choices))}
    orders: list[list[float]] = []
    for row, solution in enumerate(x):
        labels = [label(item) for item in solution]
        order = [place.choices[known[text]] if text in known else text for text in labels]
        if len(order) != len(place.choices) or set(order) != set(place.choices):
            raise InputError(
                f"record(): solution {row} (counting from 0) {fault(order, place.choices)}. A permutation "
                "holds each of its items once; repair the order before it is evaluated."
            )
        orders.append([known[text] for text in labels])
    return orders


def _encoded(solution: Sequence[object], declared: Sequence[Variable]) -> list[object]:
    check_names([variable.name for variable in declared], len(solution))
    return [
        _choice_index(value, variable) if variable.kind == "choice" else value
        for value, variable in zip(solution, declared, strict=True)
    ]


def choice_label(value: object, variable: Variable) -> str:
    if str(value) in variable.choices:
        return str(value)
    index = _choice_index(value, variable)
    if np.isnan(index):
        raise InputError(f"{variable.name} is {value!r}. Add that to its choices.")
    return variable.choices[int(index)]


def _choice_index(value: object, variable: Variable) -> float:
    """A label is looked up first; failing that, a whole number is taken as an index."""
    spellings = [str(value)]
    number = float(value) if isinstance(value, int | float | np.number) else None
    if number is not None and number.is_integer():
        spellings.append(str(int(number)))
    for spelling in spellings:
        if spelling in variable.choices:
            return variable.choices.index(spelling)
    if value is None or (number is not None and np.isnan(number)):
        return np.nan
    # Among labels that are numbers, an index could not be told from a label.
    if (
        number is not None
        and number in range(len(variable.choices))
        and not any(map(str.isdecimal, variable.choices))
    ):
        return number
    raise InputError(
        f"{variable.name} is {value!r}, which is not among its choices: {', '.join(variable.choices)}."
    )
