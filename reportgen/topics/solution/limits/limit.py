"""One constraint or bound, as it stands at a solution."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.local import sizes
from reportgen.topics.topic import Inputs

AT_LIMIT = 0.005  # as a distance
STEP = 0.01  # the change in a variable that a stated relaxation is worth; a whole step counts as this

Kind = Literal["constraint", "lower bound", "upper bound"]


@dataclass(frozen=True)
class Limit:
    name: str
    kind: Kind
    index: int  # among the constraints, or the variables
    slack: float | None  # negative where it is broken
    distance: float | None = None  # the relative change in one variable that would reach it
    binding: bool | None = None
    price: float | None = None
    step: float | None = None
    saving: float | None = None  # from relaxing it by `step`
    is_declared: bool = True  # else it is only the end of the values tried
    polished_slack: float | None = None  # after the local search

    @property
    def is_reached(self) -> bool:
        return self.slack == 0 or (self.distance is not None and self.distance <= AT_LIMIT)


def units(x: Floats, inputs: Inputs) -> Floats:
    """Each variable's change for a distance of 1."""
    is_real = [variable.is_continuous for variable in inputs.subject.variables]
    strides = np.array([variable.step or 1 for variable in inputs.subject.variables])
    return np.where(is_real, sizes(x, *inputs.shared.range, inputs.subject.encoding), strides / STEP)


def constraints(names: Sequence[str], values: Floats, scales: Floats) -> Iterator[Limit]:
    """`scales` are their changes over a distance of 1; 0 where that is unknown."""
    for index, (name, value, scale) in enumerate(zip(names, values.tolist(), scales.tolist(), strict=True)):
        slack = None if np.isnan(value) else 0.0 - value
        yield Limit(name, "constraint", index, slack, slack / scale if slack is not None and scale else None)


def bounds(x: Floats, inputs: Inputs) -> Iterator[Limit]:
    (low, high), unit = inputs.shared.range, units(x, inputs)
    for j, variable in enumerate(inputs.subject.variables):
        if variable.kind in ("real", "integer") and high[j] > low[j] and not np.isnan(x[j]):
            sides: tuple[tuple[Kind, float, float | None], ...] = (
                ("lower bound", float(x[j] - low[j]), variable.low),
                ("upper bound", float(high[j] - x[j]), variable.high),
            )
            for kind, slack, declared in sides:
                yield Limit(variable.name, kind, j, slack, slack / unit[j], is_declared=declared is not None)
