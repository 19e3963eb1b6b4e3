"""The interface of an algorithm: what a study needs to know of it, and its steps in the batched engine."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Floats
from reportgen.core.study import ProblemSpec
from reportgen.core.variables import is_permutation
from reportgen.optimise.population import Population
from reportgen.optimise.streams import Streams

OptionsT = TypeVar("OptionsT")
Stops = NDArray[np.str_]  # (runs,) the reason for which each stops; empty if it goes on


@dataclass(frozen=True)
class Setup(Generic[OptionsT]):
    size: int
    dimension: int
    options: OptionsT
    start_box: tuple[float, float] = (0.0, 1.0)  # where a local search may begin


@dataclass(frozen=True)
class Trouble:
    """What a pair's analysis found, as far as it bears on an algorithm's settings."""

    state: str  # of most of its runs
    dimension: int
    is_separable: bool | None  # None where the variables act neither clearly apart nor clearly together


class Algorithm(ABC, Generic[OptionsT]):
    """Advances many runs together. No run may depend on which others are in the batch."""

    name: ClassVar[str]
    description: ClassVar[str]  # for the pages, without a full stop
    options_type: ClassVar[type[Any]]  # a frozen dataclass, with fields made by `optimise.options`
    needs: ClassVar[str] = (
        "a problem with one objective and no permutation, outside the suite 'bits'"  # `suits` in words
    )
    default_generations: ClassVar[int] = 300
    default_population: ClassVar[int] = 50
    draws_ahead: ClassVar[bool] = False  # faster, with the same numbers, but rules out `streams.normal`

    @classmethod
    def suits(cls, problem: ProblemSpec) -> bool:
        return problem.suite != "bits" and not problem.objectives and not is_permutation(problem.variables)

    @classmethod
    def default_name(cls, options: OptionsT) -> str:
        return cls.name

    @classmethod
    def remedies(cls, options: OptionsT, trouble: Trouble) -> Iterable[dict[str, Any]]:
        """Changes of its options that are worth testing, the likeliest first."""
        return ()

    @classmethod
    def in_pymoo(cls, options: OptionsT, size: int, start: Floats) -> Any:
        """pymoo's counterpart, if it has one. Import pymoo in here: it is slow to load."""
        raise NotImplementedError

    @classmethod
    def is_in_pymoo(cls) -> bool:
        return any("in_pymoo" in vars(base) for base in cls.__mro__ if base is not Algorithm)

    def __init__(self, setup: Setup[OptionsT], streams: Streams) -> None:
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

    def drop_finished(self, population: Population) -> Stops | None:
        """Forget the runs that meet a stopping rule, and say which rule that is."""
        return None


class BitAlgorithm(Algorithm[OptionsT]):
    """Searches bit strings, with the bit-string paper's budget."""

    needs = "only binary variables, and one objective"
    default_generations = 100
    default_population = 100

    @classmethod
    def suits(cls, problem: ProblemSpec) -> bool:
        return not problem.objectives and all(variable.kind == "binary" for variable in problem.variables)


class OwnAlgorithm(Algorithm[None]):
    """Stands for the user's code, which `optimise.own` runs."""

    description = "Your own algorithm, named by the study"

    @classmethod
    def suits(cls, problem: ProblemSpec) -> bool:
        return True
