"""The variables of a problem."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, get_args

from reportgen.core.errors import InputError

Kind = Literal["real", "integer", "binary", "choice", "permutation"]
MAX_VARIABLES = 1000
LEAST_ITEMS, MAX_ITEMS = 3, 200  # of a permutation
TRUTH_LABELS = {"0": "False", "1": "True"}
_NUMERAL = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?(e[-+]?[0-9]{1,2})?")
_SHARE = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+) ?%")
_LATER_FIELDS = ("step", "literals", "variation", "pass_rate")


@dataclass(frozen=True)
class Variable:
    """One variable. In arrays a choice is its index in `choices`, and a blank is NaN."""

    name: str
    kind: Kind = "real"
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()
    log: bool = False
    unit: str = ""
    step: float | None = None  # if its only values lie at whole steps from `low`
    literals: tuple[str, ...] = ()  # as JSON, the choices whose labels would be misread, as the text "2" is
    variation: float | str | None = None  # as built: a standard deviation, or a share of the value, as "2%"

    @property
    def is_continuous(self) -> bool:
        return self.kind == "real" and not self.step

    @property
    def deviation(self) -> tuple[float, float]:
        """Its variation as an amount and as a share of the value. At least one of them is 0."""
        if isinstance(self.variation, str):
            return 0.0, float(self.variation.rstrip("% ")) / 100
        return float(self.variation or 0), 0.0


def as_stored(fields: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A `dict_factory` for `asdict`. It omits later fields if blank, which keeps earlier releases' keys."""
    return {name: value for name, value in fields if value or name not in _LATER_FIELDS}


def read_variable(fields: Mapping[str, Any]) -> Variable:
    lists: dict[str, Any] = {name: tuple(fields.get(name) or ()) for name in ("choices", "literals")}
    return Variable(**{**fields, **lists})


def read_label(label: str) -> Any:
    """The value that a choice's label most likely stands for."""
    if _NUMERAL.fullmatch(label):
        return json.loads(label)
    return {"True": True, "False": False, "None": None}.get(label, label)


def literals_of(values: Iterable[object]) -> tuple[str, ...]:
    """For `Variable.literals`: text that reads as something else, and whole numbers that are floats."""
    return tuple(
        json.dumps(value)
        for value in values
        if (isinstance(value, str) and read_label(value) != value)
        or (isinstance(value, float) and value.is_integer())
    )


def check_declared(variable: Variable) -> None:
    """For what a user declares. `Variable` itself accepts anything, so that stored folders still open."""
    name, low, high = variable.name, variable.low, variable.high
    if variable.kind not in get_args(Kind):
        raise InputError(
            f"{name} has the unknown kind {variable.kind!r}. Use one of {', '.join(get_args(Kind))}, and "
            "give bounds as low= and high=."
        )
    if variable.kind == "permutation" and not variable.choices:
        raise InputError(f"{name} is a permutation, and needs its items as choices=(...).")
    if variable.kind != "permutation" and (variable.kind == "choice") != bool(variable.choices):
        raise InputError(f'{name} needs both kind="choice" and choices=(...), or neither.')
    if isinstance(variable.choices, str) or len(set(map(str, variable.choices))) < len(variable.choices):
        raise InputError(f"{name} has the choices {variable.choices!r}. Give a tuple that names each once.")
    if any(
        end is not None and not isinstance(end, Real) and not hasattr(end, "dtype") for end in (low, high)
    ):
        raise InputError(f"{name} has the bounds {low!r} and {high!r}. Give a number or None for each.")
    if low is not None and high is not None and low > high:
        raise InputError(f"{name} has low={low} above high={high}. Swap them.")
    if variable.log and any(end is not None and end <= 0 for end in (low, high)):
        raise InputError(
            f"{name} has log=True, but its range reaches 0, which has no logarithm. Give bounds above 0, or "
            "leave log= out."
        )
    if (step := variable.step) is not None:
        is_ranged = variable.kind in ("real", "integer") and low is not None
        is_positive = isinstance(step, Real) and 0 < float(step) < math.inf
        if not (is_ranged and is_positive) or (variable.kind == "integer" and step % 1):
            raise InputError(
                f"{name} has step={step!r}. A step is a number above 0, and whole for an integer. It needs "
                "a real or integer variable with low=, from which the steps count."
            )
    check_variation(variable)


def check_variation(variable: Variable) -> None:
    name, variation = variable.name, variable.variation
    if variation is None:
        return
    if isinstance(variation, str):
        is_valid = bool(_SHARE.fullmatch(variation)) and variable.deviation[1] <= 1
    else:
        is_number = isinstance(variation, Real) and not isinstance(variation, bool)
        is_valid = is_number and 0 <= float(variation) < math.inf
    if not is_valid:
        raise InputError(
            f"{name} has the variation {variation!r}. Give a standard deviation in the variable's unit, "
            'such as 0.05, or a share of its value up to 100%, such as "2%".'
        )
    if variable.kind not in ("real", "integer"):
        raise InputError(f"{name} is not an amount, so it cannot vary as built. Leave its variation out.")


def read_variations(stated: Iterable[str]) -> dict[str, float | str]:
    """From items such as "wall=0.05" and "length=2%"."""
    found: dict[str, float | str] = {}
    for item in stated:
        name, _, value = (part.strip() for part in item.rpartition("="))
        if not name:
            raise InputError(
                f"--variation takes a name and a standard deviation, as in wall=0.05, not {item!r}."
            )
        try:
            found[name] = float(value)
        except ValueError:
            found[name] = value
        check_variation(Variable(name, variation=found[name]))
    return found


def numbered(count: int, kind: Kind, low: float | None, high: float | None) -> tuple[Variable, ...]:
    """Variables x1, x2, ... of one kind."""
    return tuple(Variable(f"x{number}", kind, low, high) for number in range(1, count + 1))


def places(name: str, items: Sequence[str]) -> tuple[Variable, ...]:
    """A permutation is a variable for each place, whose value is the index of the item there."""
    if not LEAST_ITEMS <= len(items) <= MAX_ITEMS:
        raise InputError(
            f"the permutation {name} has {len(items):,} items. Give it {LEAST_ITEMS} to {MAX_ITEMS}."
        )
    for item, count in Counter(items).most_common(1):
        if count > 1:
            raise InputError(f"the permutation {name} lists {item!r} {count} times. Name each item once.")
    return tuple(
        Variable(f"{name} {place + 1}", "permutation", choices=tuple(items)) for place in range(len(items))
    )


def short_label(label: str) -> str:
    """A class or function that Python printed goes by its own name."""
    found = re.fullmatch(r"<(?:class '|function )(?:[\w<>]+\.)*(\w+)(?:'| at 0x\w+)>", label)
    return found[1] if found else label


def is_permutation(variables: Sequence[Variable]) -> bool:
    return any(variable.kind == "permutation" for variable in variables)
