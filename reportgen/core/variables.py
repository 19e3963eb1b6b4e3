"""The variables of a problem."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["real", "integer", "binary", "choice"]
MAX_VARIABLES = 1000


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


def numbered(count: int, kind: Kind, low: float | None, high: float | None) -> tuple[Variable, ...]:
    """Variables x1, x2, ... of one kind."""
    return tuple(Variable(f"x{number}", kind, low, high) for number in range(1, count + 1))
