"""Runs in memory, whether we made them or read them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypedDict

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.goals import Goal
from reportgen.core.learning_curves import LearningCurves
from reportgen.core.outputs import OutputLimit
from reportgen.core.reading import Reading
from reportgen.core.variables import Variable

# "full": whole populations, or every evaluation. The others are thin logs, with one row a generation.
Coverage = Literal["full", "best-of-generation", "improvements"]
# Its budget ran out; it reached the optimum, or its user's target; or its algorithm's own rule ended it, for
# that reason, or for one that it did not give. On a plateau solutions tie though the steps are large.
Stop = Literal[
    "budget", "solved", "target", "plateau", "flat_fitness", "stagnation", "tiny_steps", "huge_steps",
    "ill_conditioned", "own_rule",
]  # fmt: skip
# Rows that an optimiser chose in order; rows with no order of time; a last population or a front; fitness
# over time, with no settings; or a score for each run, and nothing else.
Data = Literal["search", "design", "final_set", "curve", "final_results"]
Names = tuple[str, str]  # of an algorithm and a problem


class Benchmark(TypedDict):
    """What COCO's or IOHprofiler's files state of a problem."""

    dimension: int  # also where they hold no positions
    optimum: float | None
    bbob_function: int | None


def pair_label(names: Names) -> str:
    return f"{names[0]} on {names[1]}"


@dataclass(frozen=True)
class Origin:
    """Where a recorded run came from. It holds the user's paths, so it is never published."""

    file: str = ""  # absolute; empty for a run from memory, or one whose file now holds another experiment
    study: str = ""  # within the file
    run: str = ""  # within the study
    naming: str = ""  # a digest of the options that name pairs, since one file may be read under several
    from_report: str = ""  # the file, relative to the output folder
    from_study: str = ""  # and to the study file that lists it


@dataclass(frozen=True)
class Run:
    """One run, with a row per solution in the order of time."""

    number: int
    generation: Ints  # (rows,) from 0, never falling, without gaps
    x: Floats  # (rows, variables)
    fitness: Floats  # (rows,) in the user's own sign; NaN where the evaluation failed
    violation: Floats | None = None  # (rows,) summed constraint violation; 0 is feasible
    evaluations: Ints | None = None  # (rows,) spent so far; None where each row is one evaluation
    failed: int = 0  # failed evaluations, whether or not they have a row
    trials: Ints | None = None  # (rows,) the log's own numbers for them
    constraints: Floats | None = None  # (rows, constraints) each at most 0 where it holds; NaN if unknown
    stop: Stop | None = None  # why it ended, where that is known
    objectives: Floats | None = None  # (rows, several); `fitness` is then the first, and NaN if any failed
    origin: Origin | None = field(default=None, compare=False)
    trial_names: Sequence[str] | None = None  # (rows,) what the log calls them; empty where it does not
    results: Floats | None = None  # (rows, results) what else was measured
    seeds: Ints | None = None  # (rows,) a code for the label that tells repeats apart; -1 for a blank
    curves: LearningCurves | None = None  # by the numbers in `trials`
    budget: int | None = None  # the evaluations that it spent, where a log of improvements says

    @property
    def generations(self) -> int:
        return int(self.generation[-1]) + 1

    @property
    def trial_numbers(self) -> Ints:
        if self.trials is not None:
            return self.trials
        return np.arange(1, len(self.fitness) + 1) if self.evaluations is None else self.evaluations


@dataclass(frozen=True)
class Recording:
    """The runs of one algorithm on one problem, as read from the user's records."""

    algorithm: str
    problem: str
    variables: tuple[Variable, ...]
    runs: tuple[Run, ...]
    maximise: bool = False
    coverage: Coverage = "full"
    fitness_name: str = "fitness"
    by_trial: bool = False  # the log has no generations, and its rows were grouped
    direction_assumed: bool = False
    is_unordered: bool = False  # the rows were sorted by fitness, so their order in time is lost
    settings_known: bool = False  # else a variable may really be a result
    tool: str | None = None  # that wrote the log
    notes: tuple[str, ...] = ()  # what the reader understood, in whole sentences
    sources: tuple[str, ...] = ()  # the paths, as the user gave them
    constraint_names: tuple[str, ...] = ()  # of the runs' single constraints; numbered if there are none
    objectives: tuple[Goal, ...] = ()  # if there are several; `maximise` and `fitness_name` are the first's
    booleans: tuple[str, ...] = ()  # the variables whose 0 and 1 the log wrote as False and True
    data: Data | None = None  # where the reading cannot tell, the analysis tests it
    result_names: tuple[str, ...] = ()  # of the runs' `results`
    contexts: tuple[str, ...] = ()  # the variables that nobody can choose, such as a dataset
    reading: Reading | None = None  # unknown for runs that were stored before format 3
    folds: tuple[str, ...] = ()  # the results that hold the fitness on each fold, the same for every trial
    cost: str | None = None  # the result that says what a trial cost, such as its duration
    baseline: tuple[int, int] | None = None  # the run and the trial that tuning had to beat
    benchmark: Benchmark | None = None
    limits: tuple[OutputLimit, ...] = ()  # as stated; they join the constraints when the runs are stored
    units: dict[str, str] = field(default_factory=dict)  # of the fitness, objectives and results
