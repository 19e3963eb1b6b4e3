"""What mattered, and where the good values lie."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.numerics.resampling import Estimate
from reportgen.topics.attribution.importance.compute import Importance
from reportgen.topics.attribution.importance.next_space import beyond
from reportgen.topics.attribution.importance.weighing import Reason, Standing
from reportgen.topics.convergence import trials
from reportgen.topics.finding import Finding
from reportgen.topics.topic import Inputs

MOST_RANKED = 6
MOSTLY_EXPLAINED = 0.7
CLEAR_LEAD = 1.25  # times the next share
OPENING_RANGES = 3


@dataclass(frozen=True)
class Parent:
    child: str
    name: str
    values: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class ImportanceFinding(Finding):
    topic = "importance"

    kind: Literal["ranked", "spread"] | Reason
    shares: tuple[Estimate, ...]
    minor: tuple[str, ...]
    idle: tuple[str, ...]
    unknown: tuple[str, ...]
    failing: tuple[str, ...]
    parents: tuple[Parent, ...]
    method: Literal["objective", "model"] | None
    explained: float | None
    fit: float | None
    solutions: int  # distinct
    early: int
    good: int
    varying: int

    @property
    def leaders(self) -> int:
        """How many of the first variables are too close to rank."""
        if not self.shares:
            return 0
        top = self.shares[0]
        return (
            sum(
                top.value < CLEAR_LEAD * share.value or (top.low is not None and top.low < share.value)
                for share in self.shares[1:]
            )
            + 1
        )

    @property
    def runners_up(self) -> tuple[str, ...]:
        return self.variables[self.leaders :]

    @property
    def is_partial(self) -> bool:
        return self.explained is not None and self.explained < MOSTLY_EXPLAINED


@dataclass(frozen=True, kw_only=True)
class LikelyResults(Finding):
    topic = "likely_results"

    flag: str


@dataclass(frozen=True, kw_only=True)
class Together(Finding):
    topic = "together"

    strength: float


@dataclass(frozen=True)
class Range:
    variable: str
    low: float | None
    high: float | None
    choices: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class GoodRanges(Finding):
    topic = "good_ranges"

    ranges: tuple[Range, ...]
    inside: int  # of all these ranges at once
    among: int


@dataclass(frozen=True, kw_only=True)
class Edges(Finding):
    topic = "edges"

    lower: tuple[str, ...]
    upper: tuple[str, ...]


def findings(importance: Importance, inputs: Inputs) -> Iterator[Finding]:
    subject, weights, sample = inputs.subject, importance.weights, inputs.result(trials.TOPIC).sample
    names, named = subject.names, weights.named

    def standing(wanted: Standing) -> tuple[str, ...]:
        return names(j for j, own in importance.standings.items() if own == wanted)

    yield ImportanceFinding(
        kind=weights.reason
        or (
            "ranked"
            if len(named) <= MOST_RANKED and sum(weights.shares[j].value for j in named) > 0.5
            else "spread"
        ),
        variables=names(named),
        shares=tuple(weights.shares[j] for j in named),
        minor=standing("minor"),
        idle=standing("idle"),
        unknown=standing("unknown"),
        failing=names(importance.failing),
        parents=tuple(
            Parent(subject.labels[j], subject.labels[c.parent], c.values)
            for j, c in importance.conditions.items()
        ),
        method=weights.method,
        explained=weights.explained,
        fit=weights.fit,
        solutions=len(sample.x),
        early=len(sample.early),
        good=len(sample.good),
        varying=len(importance.standings),
    )
    if results := standing("result"):
        yield LikelyResults(kind="found", variables=results, flag=shlex.join(["--ignore", ",".join(results)]))
    if importance.pair:
        yield Together(kind="found", variables=names(importance.pair[:2]), strength=importance.pair[2])
    good, shown, inside = sample.x[sample.good], list[Range](), np.ones(len(sample.good), bool)
    for j, found in importance.ranges.items():
        holds = np.isin(good[:, j], found.choices)
        if found.low is not None and found.high is not None:
            holds = (good[:, j] >= found.low) & (good[:, j] <= found.high)
        if len(shown) < OPENING_RANGES and (inside & holds).mean() > 0.5:
            inside &= holds
            shown.append(Range(subject.labels[j], found.low, found.high, found.choices))
    if shown:
        variables = tuple(found.variable for found in shown)
        yield GoodRanges(
            kind="found", variables=variables, ranges=tuple(shown), inside=int(inside.sum()), among=len(good)
        )
    edges = {
        j: found.edge
        for j, found in importance.ranges.items()
        if found.edge
        and beyond(subject.variables[j], sample.x[~np.isnan(sample.x[:, j]), j], found.edge) is not None
    }
    if edges:
        lower, upper = (names(j for j, own in edges.items() if own == edge) for edge in ("lower", "upper"))
        yield Edges(kind="found", variables=names(edges), lower=lower, upper=upper)
