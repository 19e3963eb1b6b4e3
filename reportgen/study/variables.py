"""The `variables` table of a user's problem."""

import math
from dataclasses import replace
from typing import Any, cast

from reportgen.core.errors import InputError
from reportgen.core.fields import Fields, is_number
from reportgen.core.variables import (
    LEAST_ITEMS,
    MAX_ITEMS,
    MAX_VARIABLES,
    Kind,
    Variable,
    check_variation,
    places,
)


def read_variables(table: Fields) -> tuple[tuple[Variable, ...], dict[str, list[Any]]]:
    """The variables, and for each choice the values that the objective is handed."""
    if not 1 <= len(table.values) <= MAX_VARIABLES:
        raise table.error(
            f"list 1 to {MAX_VARIABLES:,} variables, as in variables = {{ width = [0.1, 2.0] }}."
        )
    if permutation := _permutation(table):
        return _read_places(*permutation), {}
    variables, choice_values = [], {}
    for name, value in table.values.items():
        if not name.strip():
            raise table.error("a variable has an empty name. Give it one.")
        entry = Fields(_spelled_out(value), f"{table.place}, {name!r}")
        variables.append(_with_variation(_read_variable(name, entry), entry))
        if variables[-1].kind == "choice":
            choice_values[name] = entry.items("choices")
    return tuple(variables), choice_values


def _permutation(table: Fields) -> tuple[str, Fields] | None:
    names = [
        name for name, value in table.values.items() if isinstance(value, dict) and "permutation" in value
    ]
    if names and len(table.values) > 1:
        raise table.error(
            f"the permutation {names[0]!r} cannot be searched together with other variables. "
            "Make it the only one, and fix the others in the objective."
        )
    return (names[0], Fields(table.values[names[0]], f"{table.place}, {names[0]!r}")) if names else None


def _read_places(name: str, entry: Fields) -> tuple[Variable, ...]:
    entry.allow(["permutation", "coordinates"])
    if isinstance(entry.values["permutation"], list):
        items = [str(item) for item in entry.items("permutation")]
    else:
        items = [str(index) for index in range(entry.integer("permutation", None, LEAST_ITEMS, MAX_ITEMS))]
    try:
        return places(name, items)
    except InputError as error:
        raise entry.error(str(error)) from None


def read_coordinates(table: Fields, count: int) -> list[list[float]] | None:
    """Where a permutation's items lie on a map."""
    if not (permutation := _permutation(table)) or "coordinates" not in (entry := permutation[1]):
        return None
    points = entry.items("coordinates")
    if len(points) != count or not all(
        isinstance(p, list) and len(p) == 2 and all(map(is_number, p)) for p in points
    ):
        raise entry.error(f"'coordinates' must hold [x, y] for each of the {count} items, in their order.")
    return points


def _spelled_out(value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    if isinstance(value, str):
        return {"kind": value}
    is_words = isinstance(value, list) and all(isinstance(item, str) for item in value)
    return {"choices" if is_words else "bounds": value}


def _with_variation(variable: Variable, entry: Fields) -> Variable:
    varied = replace(variable, variation=entry.values.get("variation"))
    try:
        check_variation(varied)
    except InputError as error:
        raise entry.error(str(error)) from None
    return varied


def _read_variable(name: str, entry: Fields) -> Variable:
    entry.allow(["kind", "bounds", "choices", "log", "unit", "variation"])
    kinds = ["real", "integer", "binary", "choice"]
    kind = cast(Kind, entry.choice("kind", kinds, "choice" if "choices" in entry else "real"))
    unit = entry.text("unit", "")
    if kind == "binary":
        entry.allow(["kind", "unit", "variation"])
        return Variable(name, kind, 0, 1, unit=unit)
    if kind == "choice":
        entry.allow(["kind", "choices", "unit", "variation"])
        values = entry.items("choices")
        labels = tuple(str(value) for value in values)
        if len(set(labels)) < len(labels) or not all(isinstance(v, str | int | float) for v in values):
            raise entry.error("the choices must be distinct words or numbers.")
        return Variable(name, kind, choices=labels, unit=unit)
    entry.allow(["kind", "bounds", "log", "unit", "variation"])
    bounds = entry.items("bounds")
    if len(bounds) != 2 or not all(map(is_number, bounds)) or not 0 <= bounds[1] - bounds[0] < math.inf:
        raise entry.error(
            f"the bounds must be two finite numbers, [lowest, highest], not {bounds}. "
            "For a choice among numbers write { choices = [...] }."
        )
    if kind == "integer" and any(bound != int(bound) for bound in bounds):
        raise entry.error(f"an integer's bounds must be whole numbers, not {bounds}.")
    if entry.flag("log") and bounds[0] <= 0:
        raise entry.error("a log-scaled variable needs bounds above zero.")
    return Variable(name, kind, float(bounds[0]), float(bounds[1]), log=entry.flag("log"), unit=unit)
