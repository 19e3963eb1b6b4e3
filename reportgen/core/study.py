"""A study once it has been read and checked."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from reportgen.core.goals import Goal
from reportgen.core.outputs import OutputLimit
from reportgen.core.read_options import ReadOptions
from reportgen.core.variables import Variable

Suite = Literal["bbobtorch", "bbob", "bits", "permutations", "objective", "pymoo"]
Engine = Literal["batched", "pymoo", "own"]
BBOB_PRECISION = 1e-8  # the benchmark counts a smaller gap as solved
PAPER_THRESHOLDS = (0.25, 0.5, 0.75, 0.99)


@dataclass(frozen=True)
class Code:
    """A name in the user's code, with the files that define it, so that it can travel to a worker."""

    reference: str  # "file.py:name" or "package.module:name"
    folder: str
    files: dict[str, bytes]  # by path relative to `folder`; empty for an installed module


@dataclass(frozen=True)
class Command:
    """An external program. Its problem's `Code` holds fingerprints of its files, not their contents."""

    words: tuple[str, ...]  # as format strings, with the paths of the study's files made absolute
    out: str | None = None  # the output folder, in which its calls are made


@dataclass(frozen=True)
class ProblemSpec:
    name: str
    suite: Suite
    function: str
    variables: tuple[Variable, ...]
    maximise: bool = False
    instance: int = 0
    options: dict[str, Any] = field(default_factory=dict)
    code: Code | None = None
    description: str = ""
    fitness_name: str = "fitness"
    constraint_names: tuple[str, ...] = ()
    time_limit: float | None = None  # seconds an evaluation
    on_error: Literal["stop", "skip"] = "stop"
    objectives: tuple[Goal, ...] = ()  # if there are several; `maximise` and `fitness_name` are the first's
    revision: int = 0  # tells apart objectives that have one source, but return other values
    limits: tuple[OutputLimit, ...] = ()  # on its outputs; they are its first constraints
    units: dict[str, str] = field(default_factory=dict)  # of the fitness, objectives and other outputs
    command: Command | None = None


@dataclass(frozen=True)
class AlgorithmSpec:
    name: str
    kind: str
    options: dict[str, Any] = field(default_factory=dict)
    code: Code | None = None
    population: int | None = None  # these two overrule the study's
    generations: int | None = None
    starts: int = 1  # independent searches, which share a run's generations
    fixed: dict[str, Any] = field(
        default_factory=dict
    )  # variables that it does not search, with their values
    grid: str | None = None  # the name of the entry that was expanded into it
    cell: dict[str, Any] = field(default_factory=dict)  # its settings in that grid


@dataclass(frozen=True)
class AnalysisSettings:
    thresholds: tuple[float, ...] = PAPER_THRESHOLDS
    tolerance: float | None = None
    extra_evaluations: int | None = None
    precision: float | None = None
    pass_rate: float | None = None  # wanted of a robust design


@dataclass(frozen=True)
class Pair:
    """One algorithm on one problem."""

    algorithm: AlgorithmSpec
    problem: ProblemSpec
    runs: int
    generations: int
    population: int
    seed: int
    engine: Engine

    @property
    def names(self) -> tuple[str, str]:
        return self.algorithm.name, self.problem.name


@dataclass(frozen=True)
class RecordedSource:
    paths: tuple[Path, ...]
    options: ReadOptions


@dataclass(frozen=True)
class Study:
    title: str
    source: str  # the preset or the file, as the command named it
    text: str
    pairs: tuple[Pair, ...]
    recorded: tuple[RecordedSource, ...]
    analysis: AnalysisSettings
    notices: tuple[str, ...]
    advised: tuple[tuple[str, str], ...] = ()  # the pairs whose advice is to be tested
    tests_bias: bool = False
    against: str | None = None
