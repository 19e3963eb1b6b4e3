"""What a tool's module declares, as `TOOL`."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from reportgen.core.arrays import Bools, Floats
from reportgen.core.learning_curves import Curve
from reportgen.core.read_options import ReadOptions

Bounds = Mapping[str, tuple[float, float]]


@dataclass(frozen=True)
class Failures:
    """The column that tells how a trial ended, and its words in lower case."""

    column: str
    failed: frozenset[str]  # counted as failed evaluations
    unfinished: frozenset[str] = frozenset()  # left out


class Amendable(Protocol):
    """What a tool may do to a filled table. A table asks the tools about its columns, so it is above them."""

    rows: int
    notes: list[str]
    stated: "Stated"

    @property
    def titles(self) -> list[str]: ...
    def filled(self, title: str) -> Bools: ...
    def numbers_in(self, title: str) -> Floats: ...
    def texts_in(self, title: str) -> list[str | None]: ...
    def set_numbers(self, title: str, numbers: Floats) -> None: ...
    def read_words(self, number_in: Callable[[str], float]) -> None: ...
    def drop(self, title: str) -> None: ...
    def keep_rows(self, kept: Bools) -> None: ...


@dataclass(frozen=True)
class Stated:
    """What a tool says of a table's columns. The user's options overrule it; what it omits is inferred."""

    tool: str | None = None  # its name, as its users write it
    fitness: tuple[str, ...] = ()  # among several, the user must choose
    objectives: tuple[str, ...] = ()  # optimised together: a column for each, or one of lists
    settings: tuple[str, ...] = ()  # if any are given, no other column is a variable
    results: tuple[str, ...] = ()  # never variables
    constraints: tuple[str, ...] = ()  # met at or below 0
    order: str | None = None  # a column of dates, or of numbers that rise with time
    maximise: bool | None = None
    bounds: Bounds = field(default_factory=dict)  # by the variable's name, which has no marker
    failures: Failures | None = None
    optional: tuple[str, ...] = ()  # written even when empty, which then needs no note
    kept_marker: re.Pattern[str] | None = None  # one that stays in its variables' names
    blank_choice: str | None = None  # a note on what else a blank among choices may mean
    baseline: int | None = None  # the row that holds the default
    is_design: bool = False  # the rows are planned or listed, and have no order of time
    curves: Mapping[str, Sequence[Curve]] = field(default_factory=dict)  # for a column, each row's curve
    pruned: frozenset[int] = frozenset()  # the rows of trials that were stopped early
    has_estimates: bool = False  # those rows hold estimates of a full result, and so stay
    amend: Callable[[Amendable, ReadOptions], None] | None = None  # it may drop rows that are no trials


@dataclass(frozen=True)
class Tool:
    states: Callable[[Sequence[str]], Stated | None]  # from the column names; None for another tool's
    marker: re.Pattern[str] | None = None  # what the tool adds to a setting's name
