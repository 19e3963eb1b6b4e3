"""The populations of many runs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Floats, Ints


def pick(values: NDArray[Any], members: Ints) -> NDArray[Any]:
    """values[run, members[run, ...]] for every run; much faster than `take_along_axis` on rows."""
    runs, size = values.shape[:2]
    offsets = np.arange(0, runs * size, size).reshape(-1, *[1] * (members.ndim - 1))
    return values.reshape(runs * size, *values.shape[2:]).take(members + offsets, axis=0)


def for_each_member(points: Floats, size: int) -> Floats:
    """(runs, variables) as (runs, size, variables). Broadcasting over short rows is slower."""
    return np.repeat(points, size, axis=0).reshape(len(points), size, -1)


@dataclass(frozen=True)
class Population:
    x: NDArray[Any]  # (runs, size, variables) in the unit cube, or bits
    cost: Floats  # (runs, size), and perhaps objectives: lower is better, with the constraints folded in
    outcome: Floats  # (runs, size, columns) the evaluation behind that cost

    def survivors(self, offspring: "Population", chosen: Ints) -> "Population":
        """The chosen members, counting through this population and on through the offspring."""
        return Population(
            pick(np.concatenate([self.x, offspring.x], axis=1), chosen),
            pick(np.concatenate([self.cost, offspring.cost], axis=1), chosen),
            pick(np.concatenate([self.outcome, offspring.outcome], axis=1), chosen),
        )

    def replaced(self, offspring: "Population", places: Ints) -> "Population":
        """With the offspring at these places, counted through all the runs."""
        parts = []
        for own, new in zip(vars(self).values(), vars(offspring).values(), strict=True):
            rows = own.reshape(-1, *own.shape[2:]).copy()
            rows[places] = new.reshape(rows.shape).take(places, axis=0)
            parts.append(rows.reshape(own.shape))
        return Population(*parts)

    def only(self, runs: Ints) -> "Population":
        return Population(self.x[runs], self.cost[runs], self.outcome[runs])
