"""What the members of a last population share."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.variables import Variable
from reportgen.topics.finding import Finding
from reportgen.topics.objective_space import feasible_rows
from reportgen.topics.subject import Subject

NEARLY_ALL = 0.9  # of the members
NARROW = 0.1  # of a variable's bounds, or else of its size
LEAST_MEMBERS = 5


@dataclass(frozen=True)
class Common:
    variable: str
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Members(Finding):
    topic = "members"

    kind: Literal["found"]
    count: int  # the feasible ones
    best: float
    worst: float
    shared: tuple[Common, ...]  # each by nearly all of them


def members(subject: Subject) -> Members:
    feasible = [(run.x[rows], run.fitness[rows]) for run in subject.runs for rows in [feasible_rows(run)]]
    x, fitness = (np.concatenate(part).astype(np.float64) for part in zip(*feasible, strict=True))
    found = map(_common, subject.variables, x.T) if len(x) >= LEAST_MEMBERS else ()
    shared = tuple(filter(None, found))
    return Members(
        kind="found",
        variables=tuple(each.variable for each in shared),
        count=len(x),
        best=subject.sign * float((subject.sign * fitness).min()),
        worst=subject.sign * float((subject.sign * fitness).max()),
        shared=shared,
    )


def _common(variable: Variable, column: Floats) -> Common | None:
    """The narrowest range that holds nearly all members, if it is narrow."""
    values, needed = np.sort(column[~np.isnan(column)]), int(np.ceil(NEARLY_ALL * len(column)))
    if len(values) < needed:
        return None
    first = int((values[needed - 1 :] - values[: len(values) - needed + 1]).argmin())
    low, high = float(values[first]), float(values[first + needed - 1])
    size = min(abs(low), abs(high))
    if variable.low is not None and variable.high is not None and not variable.log:
        size = variable.high - variable.low
    return Common(variable.name, low, high) if high - low <= NARROW * size * (not variable.choices) else None
