"""The populations of many runs, and the interface of a batched algorithm."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.optimise.streams import Streams


def pick(values: NDArray[Any], members: Ints) -> NDArray[Any]:
    """values[run, members[run, ...]] for every run; much faster than `take_along_axis` on rows."""
    runs, size = values.shape[:2]
    offsets = np.arange(0, runs * size, size).reshape(-1, *[1] * (members.ndim - 1))
    return values.reshape(runs * size, *values.shape[2:]).take(members + offsets, axis=0)


@dataclass(frozen=True)
class Population:
    x: NDArray[Any]  # (runs, size, variables) in the unit cube, or bits
    cost: Floats  # (runs, size) lower is better, whatever the problem's direction and constraints
    outcome: Floats  # (runs, size, 2) the fitness and the violation behind that cost

    def survivors(self, offspring: "Population", chosen: Ints) -> "Population":
        """The chosen members, counting through this population and on through the offspring."""
        return Population(
            pick(np.concatenate([self.x, offspring.x], axis=1), chosen),
            pick(np.concatenate([self.cost, offspring.cost], axis=1), chosen),
            pick(np.concatenate([self.outcome, offspring.outcome], axis=1), chosen),
        )

    def only(self, runs: Ints) -> "Population":
        return Population(self.x[runs], self.cost[runs], self.outcome[runs])


@dataclass(frozen=True)
class Setup:
    size: int
    dimension: int
    options: Mapping[str, Any]
    start_box: tuple[float, float] = (0.0, 1.0)  # where a local search may begin


class Algorithm(ABC):
    """Advances many runs together. No run may depend on which others are in the batch."""

    def __init__(self, setup: Setup, streams: Streams) -> None:
        self.size, self.dimension, self.options = setup.size, setup.dimension, setup.options
        self.streams = streams

    def start(self) -> NDArray[Any]:
        """Generation 0, as (runs, size, variables)."""
        return self.streams.uniform(self.size, self.dimension)

    @abstractmethod
    def ask(self, population: Population) -> NDArray[Any]:
        """The solutions to evaluate next."""

    def tell(self, population: Population, offspring: Population) -> Population:
        """The next population."""
        return offspring

    def drop_finished(self, population: Population) -> Bools | None:
        """Forget the runs that meet a stopping rule, and say which those are."""
        return None
