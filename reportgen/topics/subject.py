"""The runs of a pair, and what an analysis must know about them."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from reportgen.core.constraints import numbered
from reportgen.core.goals import Goal
from reportgen.core.objective import Memo, Objective
from reportgen.core.outputs import OutputLimit
from reportgen.core.runs import Benchmark, Data, Run
from reportgen.core.study import AnalysisSettings
from reportgen.core.variables import Variable, is_permutation
from reportgen.numerics.encoding import Encoding
from reportgen.numerics.magnitude import overflowed
from reportgen.topics.objective_space import ObjectiveSpace
from reportgen.topics.ordering import Ordering

# One objective, several, a permutation, or no variables at all.
Shape = Literal["plain", "front", "order", "curve"]


@dataclass(frozen=True)
class _WithoutOverflows:
    """The runs, in which a fitness that stands for infinity has failed, as infinity has."""

    runs: Iterable[Run]

    def __iter__(self) -> Iterator[Run]:
        for run in self.runs:
            values = run.fitness[:, None] if run.objectives is None else run.objectives
            lost = overflowed(values).any(axis=1) & np.isfinite(run.fitness)
            if not lost.any():
                yield run
                continue
            # An infeasible solution needs no fitness.
            failed = lost if run.violation is None else lost & ~(run.violation > 0)
            yield replace(
                run,
                fitness=np.where(lost, np.nan, run.fitness),
                objectives=None if run.objectives is None else np.where(lost[:, None], np.nan, values),
                failed=run.failed + int(failed.sum()),
            )


@dataclass(frozen=True)
class Subject:
    runs: Iterable[Run]  # can be walked more than once
    count: int
    length: int  # in generations: the planned length, or else the longest run's
    variables: tuple[Variable, ...]
    maximise: bool = False
    has_populations: bool = True
    objective: Objective | None = None
    is_cheap: bool = False  # a benchmark function, whose evaluations need no default cap
    misses_objective: bool = False  # it has one, which is not at hand
    by_trial: bool = False  # its generations are only groups of rows
    direction_assumed: bool = False
    is_unordered: bool = False  # the rows were sorted by fitness, so their order in time is lost
    data: Data | None = None  # where it is not known, the analysis tests it
    result_names: tuple[str, ...] = ()  # of the runs' `results`
    contexts: tuple[str, ...] = ()  # the variables that nobody can choose, such as a dataset
    folds: tuple[str, ...] = ()  # the results that hold the fitness on each fold, the same for every trial
    cost: str | None = None  # the result that says what a trial cost, such as its duration
    baseline: tuple[int, int] | None = None  # the run and the trial that tuning had to beat
    settings_known: bool = False  # else a variable may really be a result
    settings: AnalysisSettings = AnalysisSettings()  # noqa: RUF009 (it is frozen)
    constraint_names: tuple[str, ...] = ()
    limits: tuple[OutputLimit, ...] = ()  # those of the constraints that are limits on outputs
    units: Mapping[str, str] = field(default_factory=dict)  # of the fitness, objectives and results
    is_slow: bool = False
    memo: Memo | None = None  # of the problem
    optimum: float | None = None  # the best possible fitness, where it is known
    benchmark: Benchmark | None = None
    fitness_name: str = "fitness"
    only_improvements: bool = False  # so its last row is not its end
    objectives: tuple[Goal, ...] = ()  # if there are several
    space: ObjectiveSpace | None = (
        None  # for those; the runs' fitness is then a cost for the middle of the front
    )

    ordering: Ordering | None = None  # for a permutation; the variables are then some of its links, as bits

    def __post_init__(self) -> None:
        if not isinstance(self.runs, _WithoutOverflows):
            object.__setattr__(self, "runs", _WithoutOverflows(self.runs))

    @property
    def shape(self) -> Shape:
        if self.objectives:
            return "front"
        if self.ordering or is_permutation(self.variables):
            return "order"
        return "plain" if self.variables else "curve"

    @property
    def has_time(self) -> bool:
        """The order of its rows tells how a search went."""
        return self.data not in ("design", "final_set", "final_results")

    @property
    def is_varied(self) -> bool:
        """Some variable has a variation as built."""
        return any(any(variable.deviation) for variable in self.variables)

    @functools.cached_property
    def encoding(self) -> Encoding:
        return Encoding(self.variables)

    @property
    def sign(self) -> float:
        """Turns a cost into the user's fitness, and back."""
        return -1.0 if self.maximise else 1.0

    @functools.cached_property
    def labels(self) -> "np.typing.NDArray[np.object_]":
        """The variables' names, for indexing and broadcasting."""
        return np.array([variable.name for variable in self.variables], object)

    def names(self, indices: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.variables[index].name for index in indices)

    def output_limit(self, constraint: str) -> OutputLimit | None:
        """What a constraint stands for, if it is a limit on an output."""
        return next((limit for limit in self.limits if limit.name == constraint), None)

    def limit_names(self, count: int) -> tuple[str, ...]:
        """The names of that many constraints: the user's, the function's own, or numbers."""
        offered = (self.constraint_names, self.objective.constraint_names if self.objective else ())
        return next((names for names in offered if len(names) == count), numbered(count))
