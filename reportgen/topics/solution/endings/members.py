"""What the members of a last population share."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

from reportgen.core.arrays import Floats
from reportgen.core.variables import Variable
from reportgen.numerics.sampling import first_of_each
from reportgen.topics.finding import Finding
from reportgen.topics.objective_space import feasible_rows
from reportgen.topics.subject import Subject

NEARLY_ALL = 0.9  # of the members
NARROW = 0.1  # of a variable's bounds, or else of its size
LEAST_MEMBERS = 5
FALSE_ALARM = 0.04  # for all the variables together


@dataclass(frozen=True)
class Common:
    variable: str
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Members(Finding):
    topic = "members"

    kind: Literal["found", "too_few"]
    count: int  # the distinct feasible designs
    best: float
    worst: float
    shared: tuple[Common, ...]  # each by nearly all of them


def members(subject: Subject) -> Members:
    feasible = [(run.x[rows], run.fitness[rows]) for run in subject.runs for rows in [feasible_rows(run)]]
    x, fitness = (np.concatenate(part).astype(np.float64) for part in zip(*feasible, strict=True))
    x = x[first_of_each(x + 0.0)]  # which makes -0.0 the same as 0.0
    found = (_common(variable, x[:, j], x.shape[1]) for j, variable in enumerate(subject.variables))
    shared = tuple(filter(None, found)) if len(x) >= LEAST_MEMBERS else ()
    return Members(
        kind="found" if len(x) >= LEAST_MEMBERS else "too_few",
        variables=tuple(each.variable for each in shared),
        count=len(x),
        best=subject.sign * float((subject.sign * fitness).min()),
        worst=subject.sign * float((subject.sign * fitness).max()),
        shared=shared,
    )


def _common(variable: Variable, column: Floats, tests: int) -> Common | None:
    """The narrowest range that holds nearly all members, if it is narrow, and more so than by chance."""
    values, needed = np.sort(column[~np.isnan(column)]), int(np.ceil(NEARLY_ALL * len(column)))
    if len(values) < needed:
        return None
    first = int((values[needed - 1 :] - values[: len(values) - needed + 1]).argmin())
    low, high = float(values[first]), float(values[first + needed - 1])
    size = min(abs(low), abs(high))
    if variable.low is not None and variable.high is not None and not variable.log:
        size = variable.high - variable.low
    if high - low > NARROW * size * (not variable.choices):
        return None
    covered = (high - low) / size if size else 0.0  # of the values that it might have had
    if variable.choices:
        covered = 1 / max(len(variable.choices), 2)
    elif variable.kind != "real" or (low == high and low.is_integer()):
        covered = min((high - low + 1) / (size + 1), 0.5)
    # Were they scattered evenly: one member fixes the range, and enough of the others fall into it.
    starts = len(column) if low < high else len(column) / needed
    chance = starts * scipy.special.bdtrc(needed - 2, len(column) - 1, covered)
    return Common(variable.name, low, high) if chance < FALSE_ALARM / tests else None
