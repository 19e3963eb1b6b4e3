"""What mattered, and where the good values lie."""

import itertools
import math
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.numerics.resampling import Estimate
from reportgen.topics.attribution.importance.compute import Importance
from reportgen.topics.attribution.importance.conditions import Condition
from reportgen.topics.attribution.importance.effects import GoodRange
from reportgen.topics.attribution.importance.model import MODEL_ROWS
from reportgen.topics.attribution.importance.penalised import Side
from reportgen.topics.attribution.importance.weighing import Reason, Standing
from reportgen.topics.convergence import trials
from reportgen.topics.convergence.trials.sample import Sample
from reportgen.topics.finding import Finding
from reportgen.topics.subject import Subject
from reportgen.topics.topic import Inputs

MOST_RANKED = 6
MOSTLY_EXPLAINED = 0.7
PLAIN_SUM = 1.05
CLEAR_LEAD = 1.25  # times the next share
MOST_RANGES = MOST_LEVELS = 3


@dataclass(frozen=True)
class Parent:
    child: str
    name: str
    values: tuple[float, ...]
    reach: Literal["listed", "upwards", "downwards"] = "listed"  # from one value to the end of those tried


@dataclass(frozen=True)
class Penalised:
    """Trials that are far worse than all the rest, and where they lie if one variable tells."""

    count: int
    among: int  # the distinct feasible trials that were examined
    fitness: float  # the best of theirs
    is_constant: bool
    is_left_out: bool  # of the shares
    variable: str | None = None
    side: Side | None = None
    values: tuple[float, ...] = ()
    inside: int = 0  # trials in that region
    penalised_inside: int = 0


@dataclass(frozen=True, kw_only=True)
class ImportanceFinding(Finding):
    topic = "importance"

    kind: Literal["ranked", "spread"] | Reason
    shares: tuple[Estimate, ...]
    minor: tuple[str, ...]
    idle: tuple[str, ...]
    failing: tuple[str, ...]
    parents: tuple[Parent, ...]
    method: Literal["objective", "model"] | None
    explained: float | None
    fit: float | None
    solutions: int  # distinct
    varying: int
    penalised: Penalised | None = None
    is_averaged: bool = False  # the solutions are designs, each with the mean of its repeats
    is_noisy: bool = False  # the objective is, so the effects are a model's
    untold: tuple[str, ...] = ()  # a large effect is neither shown nor ruled out
    trials_to_tell: int | None = None  # in all, for most of those; None if more than a model takes in

    @property
    def model_rows(self) -> int:
        return MODEL_ROWS

    @property
    def leaders(self) -> int:
        """How many of the first variables are too close to rank."""
        top = self.shares[0] if self.shares else Estimate(0, None, None)
        close = (
            s is top
            or ((s.low is None or s.low > 0) and min(top.value / CLEAR_LEAD, top.low or top.value) < s.value)
            for s in self.shares
        )
        return len(list(itertools.takewhile(bool, close)))

    @property
    def runners_up(self) -> tuple[str, ...]:
        return self.variables[self.leaders :]

    @property
    def ranks_runners_up(self) -> bool:
        """Each has a share that is well enough known to be called the smaller."""
        least = (self.shares[0].low or 0) if self.shares else 0
        return all(s.low is None or s.low > 0 or (s.high or 0) < least for s in self.shares[self.leaders :])

    @property
    def has_plain_shares(self) -> bool:
        """No loss elsewhere has raised them above the whole."""
        return sum(share.value for share in self.shares) < PLAIN_SUM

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
    choices: tuple[int | float, ...]  # or the few numbers that were tried in it
    edge: Literal["lower", "upper"] | None = None


@dataclass(frozen=True, kw_only=True)
class GoodRanges(Finding):
    topic = "good_ranges"

    ranges: tuple[Range, ...]
    inside: int  # of all these ranges at once
    among: int


def _parent(child: int, condition: Condition, sample: Sample, subject: Subject) -> Parent:
    values, column = condition.values, sample.x[:, condition.parent]
    parent = Parent(subject.labels[child], subject.labels[condition.parent], values)
    others = column[~np.isin(column, values) & ~np.isnan(column)]
    if subject.variables[condition.parent].choices or len(values) == 1 or not len(others):
        return parent
    if others.max() < values[0]:
        return replace(parent, reach="upwards")
    return replace(parent, reach="downwards") if others.min() > values[-1] else parent


def _range(good: GoodRange, sample: Sample, subject: Subject) -> Range:
    """On a grid it names the values that the trials have, and not the ground between them."""
    column, name = sample.x[:, good.variable], subject.labels[good.variable]
    if good.low is None or good.high is None:
        return Range(name, None, None, good.choices)
    levels = np.unique(column[(column >= good.low) & (column <= good.high)])
    if len(levels) <= MOST_LEVELS and len(np.unique(column)) < len(column) / 2:
        return Range(name, None, None, tuple(levels.tolist()), good.edge)
    return Range(name, good.low, good.high, (), good.edge)


def _penalised(importance: Importance, inputs: Inputs) -> Penalised | None:
    subject, tried = inputs.subject, inputs.result(trials.TOPIC)
    if not (penalty := tried.penalty):
        return None
    count, fitness = len(penalty.x), subject.sign * penalty.least
    among = count + len(penalty.others)
    found = Penalised(count, among, fitness, penalty.is_constant, importance.leaves_out_penalised)
    if not (region := importance.region):
        return found
    return replace(
        found,
        variable=subject.labels[region.variable],
        side=region.side,
        values=region.values,
        inside=region.inside,
        penalised_inside=region.penalised,
    )


def findings(importance: Importance, inputs: Inputs) -> Iterator[Finding]:
    subject, weights, sample = inputs.subject, importance.weights, importance.sample
    names, named = subject.names, weights.named

    def standing(wanted: Standing) -> tuple[str, ...]:
        return names(j for j, own in importance.standings.items() if own == wanted)

    untold = sorted(j for j in weights.trials_to_tell if importance.standings[j] == "unknown")
    needed = np.median([weights.trials_to_tell[j] for j in untold] or np.inf)
    is_ranked = len(named) <= MOST_RANKED and sum(weights.shares[j].value for j in named) > 0.5
    yield ImportanceFinding(
        kind=weights.reason or ("ranked" if is_ranked else "spread"),
        variables=names(named),
        shares=tuple(weights.shares[j] for j in named),
        minor=standing("minor"),
        idle=standing("idle"),
        failing=names(importance.failing),
        parents=tuple(_parent(j, c, sample, subject) for j, c in importance.conditions.items()),
        method=weights.method,
        explained=weights.explained,
        fit=weights.fit,
        solutions=len(sample.x),
        varying=len(importance.standings) - len(standing("context")),
        penalised=_penalised(importance, inputs),
        is_averaged=sample.tests is not None,
        is_noisy=weights.is_noisy,
        untold=names(untold),
        trials_to_tell=10 * math.ceil(needed / 10) if needed <= MODEL_ROWS else None,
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
        if len(shown) < MOST_RANGES and (inside & holds).mean() > 0.5:
            inside &= holds
            shown.append(_range(found, sample, subject))
    if shown:
        variables = tuple(found.variable for found in shown)
        yield GoodRanges(
            kind="found", variables=variables, ranges=tuple(shown), inside=int(inside.sum()), among=len(good)
        )
