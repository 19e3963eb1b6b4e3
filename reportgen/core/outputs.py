"""The named outputs of a simulation: their limits and their units."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from reportgen.core.errors import InputError
from reportgen.core.fields import Fields, is_number

if TYPE_CHECKING:  # the command line reads its flags before NumPy is loaded
    from reportgen.core.arrays import Floats

Side = Literal["min", "max"]
SIDES: tuple[Side, ...] = ("min", "max")
_LIMIT = re.compile(r"(.*\S)\s*(<=|>=)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?![\d.])\s*(.*)")


@dataclass(frozen=True)
class OutputLimit:
    """One side of a limit. It is also a constraint, whose value is `excess`, in the output's own unit."""

    name: str  # of that constraint: the output's, or "stress (max)" where it has both sides
    output: str
    side: Side
    value: float
    unit: str = ""

    @property
    def outwards(self) -> float:
        """The sign of a change that relaxes it."""
        return 1.0 if self.side == "max" else -1.0

    def excess(self, output: "Floats") -> "Floats":
        return self.outwards * (output - self.value)

    def leaves_room(self, slack: float) -> bool:
        """Enough to show in three digits."""
        return slack > 1e-3 * abs(self.value)

    def output_at(self, excess: float) -> float:
        return self.value + self.outwards * excess


def read_outputs(entry: Fields) -> tuple[tuple[OutputLimit, ...], dict[str, str]]:
    """The keys `limits` and `units`. The units returned include those that the limits give."""
    given, table = entry.table("units"), entry.table("limits")
    units = {name: given.name(name) for name in given.values}
    limits: list[OutputLimit] = []
    for output, stated in table.values.items():
        if not isinstance(output, str) or not output.strip():
            raise table.error(f"{output!r} is no name for an output. Give it one.")
        if not isinstance(stated, Mapping) or not stated.keys() & set(SIDES):
            raise table.error(
                f"{output!r} needs a max, a min or both, as in {{ max = 160 }}, but has {stated!r}."
            )
        fields = Fields({key: _plain(value) for key, value in stated.items()}, f"{table.place}, {output!r}")
        fields.allow([*SIDES, "unit"])
        if (unit := fields.text("unit", "")) and units.setdefault(output, unit) != unit:
            raise fields.error(f"its unit is {unit!r} here and {units[output]!r} in 'units'. Give one.")
        limits += _sides(output, fields, units.get(output, ""))
    return tuple(limits), units


def as_texts(limits: Any, units: Any) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Either key as a flag spells it, whether it came as a table or as such texts."""
    found, named = from_texts(limits, units)
    sides = (f"{limit.output}{'<=' if limit.side == 'max' else '>='}{limit.value!r}" for limit in found)
    return tuple(sides), tuple(f"{name}={unit}" for name, unit in named.items())


def from_texts(limits: Any, units: Any) -> tuple[tuple[OutputLimit, ...], dict[str, str]]:
    return read_outputs(Fields({"limits": _limits_in(limits), "units": _units_in(units)}, "explain"))


def _texts(given: Any) -> list[str]:
    return [str(each) for each in (given if isinstance(given, list | tuple) else [given] if given else [])]


def _limits_in(given: Any) -> dict[str, Any]:
    if isinstance(given, Mapping):
        return dict(given)
    table: dict[str, dict[str, Any]] = {}
    for text in _texts(given):
        if not (found := _LIMIT.fullmatch(text.strip())):
            raise InputError(
                f'--limits cannot read {text!r}. Write each as in "stress<=160 MPa" or "frequency>=40", in '
                "quotes, with commas between them."
            )
        output, sign, value, unit = found.groups()
        stated, side = table.setdefault(output, {}), "max" if sign == "<=" else "min"
        if side in stated or (unit and stated.setdefault("unit", unit) != unit):
            raise InputError(f"--limits gives {output!r} two values for one side, or two units. Give one.")
        stated[side] = float(value)
    return table


def _units_in(given: Any) -> dict[str, Any]:
    if isinstance(given, Mapping):
        return dict(given)
    parts = [text.rpartition("=") for text in _texts(given)]
    if wrong := [part for part in parts if not part[0].strip() or not part[2].strip()]:
        raise InputError(f"--units cannot read {''.join(wrong[0])!r}. Write each as in mass=g.")
    return {name.strip(): unit for name, _, unit in parts}


def _plain(value: Any) -> Any:
    return value.item() if getattr(value, "ndim", None) == 0 else value


def _sides(output: str, fields: Fields, unit: str) -> Iterable[OutputLimit]:
    values = {side: fields.values[side] for side in SIDES if side in fields}
    for side, value in values.items():
        if not is_number(value):
            raise fields.error(f"{side!r} must be a finite number, not {value!r}. A unit goes in 'unit'.")
    if len(values) == 2 and values["min"] >= values["max"]:
        remedy = "Swap them." if values["min"] > values["max"] else "Leave some room between them."
        raise fields.error(f"min = {values['min']} must be below max = {values['max']}. {remedy}")
    for side, value in values.items():
        yield OutputLimit(
            f"{output} ({side})" if len(values) == 2 else output, output, side, float(value), unit
        )


def with_unit(printed: str, unit: str | None) -> str:
    """As in "12 g", "5%" and "$1.72"."""
    if unit in ("$", "£", "€", "¥"):
        digits = printed.lstrip("-−")
        return f"{printed.removesuffix(digits)}{unit}{digits}"
    return f"{printed}{'' if unit in ('%', '°') else ' '}{unit}" if unit else printed
