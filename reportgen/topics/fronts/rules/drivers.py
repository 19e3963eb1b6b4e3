"""What each objective goes with: along the front, and over the designs that were tried."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.fronts import evenly
from reportgen.numerics.sampling import first_of_each
from reportgen.numerics.tendencies import (
    Tendency,
    agreement,
    leading_columns,
    strongest_correlations,
    turns_back,
)
from reportgen.topics.finding import Finding
from reportgen.topics.objective_space import Front, feasible_rows
from reportgen.topics.subject import Subject
from reportgen.topics.summary import Gatherer, RunView
from reportgen.topics.topic import Inputs

MOST_ROWS = 400
LEAST_OF_A_RUN = 40  # rows
MOSTLY_FRONT = 0.8  # of a table's rows; its variables then move together, and hide each other's effects
STATIONS = 120


@dataclass(frozen=True, kw_only=True)
class Trend(Finding):
    """Its `variables` rise or fall along a front of two objectives, as the first one rises."""

    topic = "trend"

    kind: Literal["always", "mostly"]
    rising: tuple[str, ...]
    falling: tuple[str, ...]
    share: float  # of the pairs of designs that agree, for the least steady variable


@dataclass(frozen=True, kw_only=True)
class Drivers(Finding):
    """Its `variables` explain most of one objective, and the first of them the most."""

    topic = "drivers"

    # Among the front's designs, a table's, or a search's first. Where nothing explains most on a front,
    # one variable may still be correlated with the objective there.
    kind: Literal["front", "design", "search", "correlated"]
    objective: str
    tendencies: tuple[Tendency, ...]
    explained: float  # the share of the variance of its ranks, in designs that were left out; or rho squared
    designs: int


class Tried(Gatherer):
    """A search's first designs, which are still spread out; or an even sample of a table."""

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.parts: list[Floats] = []

    def add(self, view: RunView) -> None:
        run, rows = view.run, feasible_rows(view.run)
        most = max(LEAST_OF_A_RUN, MOST_ROWS // self.subject.count)
        if self.subject.data == "final_set" or not len(rows) or sum(map(len, self.parts)) >= MOST_ROWS:
            return
        assert run.objectives is not None
        rows = rows[:most] if self.subject.has_time else rows
        self.parts.append(_sample(np.column_stack([run.x[rows], run.objectives[rows]]), most))


def _sample(rows: Floats, most: int) -> Floats:
    """The same whatever their order."""
    rows = rows[np.lexsort(rows.T)]
    return rows[np.sort(np.random.default_rng(0).permutation(len(rows))[:most])]


def over_all(inputs: Inputs, front: Front, idle: Sequence[int]) -> Iterator[Drivers]:
    subject, parts = inputs.subject, inputs.gathered(Tried).parts
    if parts and subject.variables:
        x, values = np.hsplit(np.concatenate(parts), [len(subject.variables)])
        known = {row.tobytes() for row in front.values}
        if np.mean([row.tobytes() in known for row in values]) < MOSTLY_FRONT:
            kind: Literal["search", "design"] = "search" if subject.has_time else "design"
            yield from _drivers(kind, x, values, [j for j in range(x.shape[1]) if j not in idle], subject)


def on_surface(front: Front, candidates: Sequence[int], subject: Subject) -> Iterator[Drivers]:
    if subject.variables:
        rows = _sample(np.column_stack([front.x, front.values]), MOST_ROWS)
        x, values = np.hsplit(rows, [front.x.shape[1]])
        found = list(_drivers("front", x, values, candidates, subject))
        yield from found or _correlated(x, values, candidates, subject)


def _correlated(x: Floats, values: Floats, candidates: Sequence[int], subject: Subject) -> Iterator[Drivers]:
    rows, columns = first_of_each(x + 0.0), [j for j in candidates if not subject.encoding.is_choice[j]]
    found = strongest_correlations(x[rows][:, columns], values[rows])
    for k, (j, rho) in sorted(found.items(), key=lambda item: -abs(item[1][1])):
        yield Drivers(
            kind="correlated",
            objective=subject.objectives[k].name,
            variables=subject.names([columns[j]]),
            tendencies=("rises" if rho > 0 else "falls",),
            explained=rho**2,
            designs=len(rows),
        )


def _drivers(
    kind: Literal["front", "design", "search"],
    x: Floats,
    values: Floats,
    candidates: Sequence[int],
    subject: Subject,
) -> Iterator[Drivers]:
    rows, columns = first_of_each(x + 0.0), list(candidates)
    is_choice = subject.encoding.is_choice[columns]
    for goal, own in zip(subject.objectives, values[rows].T, strict=True):
        tendencies, explained = leading_columns(x[rows][:, columns], own, is_choice)
        if tendencies:
            yield Drivers(
                kind=kind,
                objective=goal.name,
                variables=subject.names(columns[j] for j in tendencies),
                tendencies=tuple(tendencies.values()),
                explained=explained,
                designs=len(rows),
            )


def along_curve(front: Front, candidates: Sequence[int], subject: Subject) -> Iterator[Trend]:
    """Designs crowd where a search found them easily, so a trend must also hold evenly along the front."""
    even, shares = front.only(evenly(front.values, STATIONS)), {}
    for j in (j for j in candidates if subject.variables[j].kind in ("real", "integer")):
        share = agreement(front.values[:, 0], front.x[:, j], len(subject.variables))
        if share and not turns_back(np.sign(share) * even.x[:, j]):
            shares[j] = share
    if shares:
        order, least = sorted(shares, key=lambda j: -abs(shares[j])), min(map(abs, shares.values()))
        yield Trend(
            kind="always" if least == 1 else "mostly",
            variables=subject.names(order),
            rising=subject.names(j for j in order if shares[j] > 0),
            falling=subject.names(j for j in order if shares[j] < 0),
            share=least,
        )
