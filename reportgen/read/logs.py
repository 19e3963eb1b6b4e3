"""What every format is read into, before direction, generations and kinds are settled for a pair."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.core.errors import InputError
from reportgen.core.learning_curves import LearningCurves
from reportgen.core.reading import LogColumn
from reportgen.core.runs import Benchmark, Coverage, Data, Stop
from reportgen.core.variables import Variable


class NotALogError(InputError):
    """A file that shows no sign of being a log: an error if it was named, skipped if it was in a folder."""


@dataclass
class Trace:
    """One run as it was logged, in the order of time."""

    x: Floats
    fitness: Floats
    number: int | None = None
    generation: Floats | None = None  # the log's own numbers, never falling
    evaluations: Floats | None = None
    violation: Floats | None = None
    trials: Floats | None = None
    is_ordered: bool = True  # false where only the order of a table's rows stands for time
    constraints: dict[str, Floats] = field(default_factory=dict)  # by name; at most 0 where they hold
    objectives: Floats | None = None  # (rows, several); `fitness` is then the first
    place: Callable[[int], str] | None = None  # where in a table a row stood, until `keep` is used
    names: list[str] | None = None  # of the trials
    results: Floats | None = None  # (rows, results) what else was measured
    is_baseline: Bools | None = None  # the rows that the tool or a label marks as the default
    seeds: Ints | None = None  # a code for the label that tells repeats apart; -1 for a blank
    curves: LearningCurves | None = None  # by the numbers in `trials`
    stop: Stop | None = None
    budget: int | None = None  # the evaluations that it spent, where a log of improvements says

    @classmethod
    def of(cls, x: Floats, scores: Floats) -> "Trace":
        trace = cls(x, scores)
        trace.set_scores(scores)
        return trace

    def set_scores(self, scores: Floats) -> None:
        """From a value for each row, or a column for each objective."""
        self.fitness = scores if scores.ndim == 1 else scores[:, 0].copy()
        self.objectives = scores if scores.ndim == 2 and scores.shape[1] > 1 else None

    def keep(self, rows: Bools) -> None:
        for name in (
            "x",
            "fitness",
            "generation",
            "evaluations",
            "violation",
            "trials",
            "objectives",
            "results",
            "is_baseline",
            "seeds",
        ):
            if (values := getattr(self, name)) is not None:
                setattr(self, name, values[rows])
        self.names = self.names and list(compress(self.names, rows))
        self.constraints = {name: values[rows] for name, values in self.constraints.items()}


@dataclass
class Log:
    """The runs of one algorithm on one problem from one source. None means that the source does not say."""

    source: str  # for notes and messages: a file's name, or "the data frame"
    names: tuple[str, ...]
    traces: list[Trace]
    path: Path | None = None
    algorithm: str | None = None
    problem: str | None = None
    maximise: bool | None = None
    coverage: Coverage | None = None
    fitness_name: str = "fitness"
    choices: dict[str, tuple[str, ...]] = field(default_factory=dict)  # x holds indices into these
    booleans: set[str] = field(default_factory=set)  # the variables that were written as True and False
    declared: tuple[Variable, ...] | None = None
    bounds: dict[str, tuple[float, float]] = field(default_factory=dict)  # where nothing is declared
    blank_choice: str | None = None  # a note on what else a blank among choices may mean
    failures_are_plain: bool = True  # else a run without any fitness may come from the wrong column
    tool: str | None = None
    conditional: bool = False  # a variable that never came up has no column
    notes: list[str] = field(default_factory=list)
    given: str | None = None  # the path that led here, as the user wrote it
    file: Path | None = None  # that it was read from, resolved; for a member of an archive, the archive
    objectives: tuple[str, ...] = ()  # if there are several
    directions: tuple[bool | None, ...] = ()  # whether each of those is maximised
    lists: dict[str, list[str]] = field(default_factory=dict)  # the variables in each column of lists
    columns: dict[str, str] = field(default_factory=dict)  # the column behind each other variable
    ordered: tuple[str, ...] = ()  # the variables in the columns that --permutation names
    variable_notes: list[str] = field(default_factory=list)  # those notes that a permutation makes untrue
    data: Data | None = None
    benchmark: Benchmark | None = None
    result_names: tuple[str, ...] = ()  # of the traces' `results`
    contexts: tuple[str, ...] = ()  # the variables that nobody can choose
    folds: tuple[str, ...] = ()  # the results that hold the fitness on each fold, the same for every trial
    repeats: tuple[str, ...] = ()  # what told repeats apart, in a source whose layout is fixed
    sorted_as: int = (
        0  # 1 if the file was sorted by rising fitness, and -1 by falling, out of its order in time
    )
    read_as: Sequence[LogColumn] = ()  # a table's columns
    is_minimised_by_default: bool = False  # as arrays and recorders are
    measure: tuple[str, bool] | None = None  # a column that names the measure, and whether that is maximised
