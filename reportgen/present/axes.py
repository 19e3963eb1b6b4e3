"""How a page's charts show fitness, and which variables they have room for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.core.study import BBOB_PRECISION
from reportgen.present.notation import Notation
from reportgen.present.style import variable_colours
from reportgen.present.text import MAX_DIGITS, digits_to_show, upper_first
from reportgen.warehouse.connection import Row
from reportgen.warehouse.schema import literal

LOG_RANGE = 100
MOST_BARS = 20
BBOB_GROUP_ENDS = (5, 9, 14, 19, 24)
BBOB_SUITES = ("bbobtorch", "bbob")


def least_gap(pair: Row) -> float:
    """The smallest gap to a BBOB function's optimum that its arithmetic can tell from none."""
    step = abs(float(np.spacing(np.float32(pair["optimum"])))) if pair["suite"] == "bbobtorch" else 0
    return float(f"{max(step / 2, BBOB_PRECISION):.0e}")


@dataclass(frozen=True)
class FitnessAxis:
    title: str
    scale: str
    falls: bool
    optimum: float | None = None  # subtracted, where the axis shows the gap
    floor: float = 0.0  # where a gap of zero is drawn
    reaches_floor: bool = False
    digits: int = MAX_DIGITS

    @classmethod
    def choose(cls, pair: Row, low: float | None, high: float | None) -> "FitnessAxis":
        """`low` and `high` are the extremes of the fitness to be shown."""
        if pair["suite"] in BBOB_SUITES:
            floor = least_gap(pair)
            reaches_floor = low is not None and low - pair["optimum"] <= floor
            return cls(
                "Gap to the optimum (logarithmic scale)", "log", True, pair["optimum"], floor, reaches_floor
            )
        title = (
            upper_first(pair["fitness_name"]) if pair["fitness_name"] == "fitness" else pair["fitness_name"]
        )
        if low is not None and high is not None and low > 0 and high > LOG_RANGE * low:
            return cls(f"{title} (logarithmic scale)", "log", not pair["maximise"])
        digits = 0 if low is None or high is None else digits_to_show(high, high - low) + 1
        return cls(title, "linear", not pair["maximise"], digits=max(MAX_DIGITS, digits))

    def of(self, column: str) -> str:
        """The SQL for a fitness on this axis."""
        if self.optimum is None:
            return column
        return f"greatest({column} {'-' if self.optimum >= 0 else '+'} {abs(self.optimum)!r}, {self.floor!r})"

    @property
    def slots(self) -> dict[str, Any]:
        number_format = ".3~g" if self.scale == "log" else f",.{self.digits}~g"
        return {
            "fitness_title": self.title,
            "fitness_is_gap": self.optimum is not None,
            "fitness_scale": self.scale,
            "fitness_falls": self.falls,
            "fitness_zero": None if self.scale == "log" else False,
            "fitness_format": number_format,
        }


@dataclass(frozen=True)
class VariableAxis:
    notation: Notation
    names: list[str]

    @classmethod
    def largest(cls, notation: Notation, sizes: Mapping[str, float], most: int = MOST_BARS) -> "VariableAxis":
        """The variables of greatest size, in the problem's order."""
        names = [variable["variable"] for variable in notation.variables]
        kept = set(sorted(names, key=lambda name: -sizes.get(name, 0))[:most])
        return cls(notation, [name for name in names if name in kept])

    @property
    def is_partial(self) -> bool:
        return len(self.names) < len(self.notation.variables)

    @property
    def is_unbroken(self) -> bool:
        """Whether a reader can tell a variable without a label from its neighbours."""
        return self.names == [variable["variable"] for variable in self.notation.variables[: len(self.names)]]

    @property
    def condition(self) -> str:
        return f"AND variable IN ({sql_list(self.names)})" if self.is_partial else ""

    @property
    def slots(self) -> dict[str, Any]:
        colours = dict(
            zip(
                (v["variable"] for v in self.notation.variables),
                variable_colours(len(self.notation.variables)),
                strict=True,
            )
        )
        return {
            "variables": self.names,
            "variable_colours": [colours[name] for name in self.names],
            "label_angle": 0 if self.is_level else -55,
            "thin_labels": len(self.names) > MOST_BARS and self.is_unbroken,
        }

    @property
    def is_level(self) -> bool:
        """Its labels need no slant, so each row of a chart can repeat them."""
        width = len(self.names) * (max(map(len, self.names)) + 1)
        return width <= 44 or (len(self.names) > MOST_BARS and self.notation.is_numbered and self.is_unbroken)


def sql_list(names: Sequence[str]) -> str:
    return ", ".join(map(literal, names))
