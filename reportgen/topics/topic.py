"""What a topic declares, and what it is given to work with."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from reportgen.core.arrays import Floats
from reportgen.numerics.local import Patch
from reportgen.numerics.posterior import Posterior
from reportgen.numerics.resampling import Estimate
from reportgen.numerics.surrogate import Surrogate
from reportgen.topics.budget import WEIGHTS
from reportgen.topics.designs import Designs
from reportgen.topics.finding import Finding
from reportgen.topics.meter import Meter
from reportgen.topics.sampling import SamplingPattern, sampling_pattern
from reportgen.topics.subject import Shape, Subject
from reportgen.topics.summary import Gatherer, Summaries
from reportgen.warehouse.connection import Connection, Row, fetch
from reportgen.warehouse.schema import Table, read_schema

R = TypeVar("R")
G = TypeVar("G", bound=Gatherer)
EVERY_SHAPE: tuple[Shape, ...] = ("plain", "front", "order", "curve")
MIN_DEFAULT_BUDGET = 20_000
SLOW_BUDGET = 0.25  # of the search's evaluations


@dataclass(frozen=True)
class Rows:
    """A table's rows. Columns that no row has are NULL."""

    table: str
    rows: Iterable[Row]


@dataclass(frozen=True)
class Grid:
    """A table's columns as arrays that broadcast against each other, with a row for each cell."""

    table: str
    columns: Mapping[str, Any]


Tables = Iterable[Rows | Grid]


def shape_of(pair: Row) -> Shape:
    if pair["objectives"]:
        return "front"
    return "order" if pair["permutation"] else "curve" if pair["dimension"] == 0 else "plain"


def interval(name: str, estimate: Estimate) -> Row:
    return {name: estimate.value, "low": estimate.low, "high": estimate.high}


def nothing(*arguments: object) -> tuple[()]:
    return ()


def has_runs(inputs: "Inputs") -> bool:
    return bool(inputs.summaries.runs)


def has_solution(inputs: "Inputs") -> bool:
    return bool(inputs.summaries.feasible)


@dataclass(frozen=True, eq=False, kw_only=True)
class Topic:
    """Its folder holds `tables.toml` and `figures.py` if it has any, and `templates/topics/` its wording."""

    package: str
    stored_as: str = ""  # its name in users' folders, where that is not its package's
    version: int  # raised whenever its stored results change, so that users' folders are brought up to date
    finding_types: tuple[type[Finding], ...] = ()
    shapes: tuple[Shape, ...] = ("plain",)  # of the pairs that it is about

    @property
    def name(self) -> str:
        return self.stored_as or self.package.rpartition(".")[2]

    @property
    def folder(self) -> Path:
        return Path(str(files(self.package)))

    @functools.cached_property
    def schema(self) -> dict[str, Table]:
        path = self.folder / "tables.toml"
        return read_schema(path) if path.exists() else {}


@dataclass(frozen=True, eq=False, kw_only=True)
class PairTopic(Topic, Generic[R]):
    """A question that is answered from one pair's trajectories."""

    compute: Callable[["Inputs"], R]
    tables: Callable[[R, "Inputs"], Tables] = nothing
    findings: Callable[[R, "Inputs"], Iterable[Finding]] = nothing
    applies: Callable[["Inputs"], bool] = has_runs
    needs: "tuple[PairTopic[Any], ...]" = ()
    gatherer: type[Gatherer] | None = None
    # Its columns in others' tables, after the column that identifies a row.
    fills: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def calls_objective(self) -> bool:
        return self.name in WEIGHTS


class Shared:
    """What is worked out once for all the topics of a pair."""

    def __init__(self, subject: Subject, summaries: Summaries) -> None:
        self.subject, self.summaries = subject, summaries
        self._noises: list[Floats | None] = []

    def noises(self, meter: Meter) -> Floats | None:
        """Of the best solution's cost and constraints. The first topic to ask pays for the calls."""
        if not self._noises and (best_x := self.summaries.best.best_x) is not None:
            self._noises.append(meter.noises(best_x))
        return self._noises[0]

    @functools.cached_property
    def surrogate(self) -> Surrogate:
        return Surrogate(self.subject.runs, self.subject.count, self.subject.encoding, self.subject.maximise)

    @functools.cached_property
    def designs(self) -> Designs:
        """It needs a feasible solution."""
        return Designs(self.subject, self.summaries)

    @functools.cached_property
    def posterior(self) -> Posterior | None:
        """Of the cost, given `designs`."""
        return self.designs.model()

    @functools.cached_property
    def range(self) -> tuple[Floats, Floats]:
        """In the variables' own units: the bounds, or else the extremes that were seen."""
        return self.subject.encoding.plain_range(self.summaries.low, self.summaries.high)

    @functools.cached_property
    def sampling_pattern(self) -> SamplingPattern:
        return sampling_pattern(self.subject)

    @property
    def budget(self) -> int | None:
        """The cap on all the topics' evaluations together."""
        subject, cap = self.subject, self.subject.settings.extra_evaluations
        if cap is None and (subject.objective or subject.misses_objective) and not subject.is_cheap:
            searched = sum(run.evaluations for run in self.summaries.facts)
            return int(SLOW_BUDGET * searched) if subject.is_slow else max(MIN_DEFAULT_BUDGET, searched)
        return cap


@dataclass(frozen=True)
class Inputs:
    """All that one topic sees."""

    shared: Shared
    results: Mapping[str, Any]  # of the topics that it needs
    gatherer: Gatherer | None
    meter: Meter | None  # None without an objective, or without a share of the budget

    @property
    def subject(self) -> Subject:
        return self.shared.subject

    @property
    def summaries(self) -> Summaries:
        return self.shared.summaries

    def result(self, topic: PairTopic[R]) -> R:
        return cast(R, self.results[topic.name])

    def patch(self, x: Floats) -> Patch:
        """The objective around `x`, on this topic's meter."""
        assert self.meter
        return Patch(self.meter.values, x, *self.shared.range, self.subject.encoding)

    def gathered(self, kind: type[G]) -> G:
        assert isinstance(self.gatherer, kind)
        return self.gatherer


@dataclass(frozen=True)
class ProblemInputs:
    """The pairs of one problem, as the warehouse holds them."""

    connection: Connection
    pairs: Sequence[Row]  # all of them
    rivals: Sequence[Row]  # those on one definition of the problem, which can be compared
    where: str  # the SQL condition for the rivals' rows
    findings: Mapping[str, Mapping[int, Finding]]  # by algorithm, then position

    def rows(self, query: str) -> list[Row]:
        return fetch(self.connection, query)

    def by_algorithm(self, query: str) -> dict[str, list[Row]]:
        grouped: dict[str, list[Row]] = {pair["algorithm"]: [] for pair in self.pairs}
        for row in self.rows(query):
            grouped[row["algorithm"]].append(row)
        return grouped


@dataclass(frozen=True, eq=False, kw_only=True)
class ProblemTopic(Topic, Generic[R]):
    """A question that is answered from the stored results of a problem's pairs, and of earlier topics."""

    compute: Callable[[ProblemInputs], R]
    tables: Callable[[R, ProblemInputs], Tables] = nothing
    findings: Callable[[R, ProblemInputs], Iterable[Finding]] = nothing
