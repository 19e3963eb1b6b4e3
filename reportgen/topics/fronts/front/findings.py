"""The front's extent, its knee, its jumps, and whether it had stopped moving."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.numerics.rounding import place
from reportgen.numerics.sampling import first_of_each, ranks
from reportgen.topics.finding import Finding
from reportgen.topics.fronts.front.compute import STILL_MOVING, Found
from reportgen.topics.fronts.front.jumps import Change
from reportgen.topics.objective_space import AGREE, LEAST_POINTS, feasible_rows
from reportgen.topics.subject import Subject
from reportgen.topics.topic import Inputs


@dataclass(frozen=True, kw_only=True)
class FrontFinding(Finding):
    topic = "front"
    order = 10

    kind: Literal["front", "point"]
    best: tuple[float, ...]  # for each objective; of a point, its values
    worst: tuple[float, ...]
    runs: int
    constant: tuple[str, ...]
    agreeing: tuple[tuple[str, str], ...]  # objectives that do not conflict with each other
    direction_assumed: bool
    members: int = 0  # the distinct feasible designs of a final set
    noise: tuple[float, ...] = ()  # one test's standard deviation in each objective, if any is noisy
    is_averaged: bool = False  # a design's values are the means of its repeats
    is_uncertain: bool = False  # which designs lie on it


@dataclass(frozen=True, kw_only=True)
class Knee(Finding):
    topic = "knee"

    kind: Literal["found"]
    values: tuple[float, ...]
    rates: tuple[float, ...]  # what each objective loses for a unit gained in the first; empty if unknown
    step: float  # a round amount of the first, small beside the front


@dataclass(frozen=True, kw_only=True)
class Jump(Finding):
    topic = "jump"

    kind: Literal["gap", "switch"]  # no design lies between the two, or only their kind changes
    objective: int  # that best tells where it lies
    before: tuple[float, ...]  # the objectives of the design on either side
    after: tuple[float, ...]
    changes: tuple[Change, ...]

    @property
    def is_major(self) -> bool:
        """More than a constraint's becoming active."""
        return self.kind == "gap" or bool(self.variables)


@dataclass(frozen=True, kw_only=True)
class FrontProgress(Finding):
    topic = "front_progress"

    kind: Literal["moving", "settled"]  # of most runs
    runs: int
    moving: int
    move: float  # the median, as a share of the front's extent


def findings(found: Found, inputs: Inputs) -> Iterator[Finding]:
    space, joint, names = found.space, found.joint, [goal.name for goal in inputs.subject.objectives]
    costs = space.signs * (joint.values[[found.designs[0].row]] if space.is_point else joint.values)
    live = [j for j in range(len(names)) if np.ptp(costs[:, j]) > 0]
    yield FrontFinding(
        kind="point" if space.is_point else "front",
        best=tuple((space.signs * costs.min(axis=0)).tolist()),
        worst=tuple((space.signs * costs.max(axis=0)).tolist()),
        runs=len(space.fronts),
        constant=tuple(itertools.compress(names, space.is_constant)),
        agreeing=tuple(
            (names[one], names[other])
            for one, other in itertools.combinations(live, 2)
            if len(costs) >= LEAST_POINTS
            and np.corrcoef(ranks(costs[:, one]), ranks(costs[:, other]))[0, 1] >= AGREE
        ),
        direction_assumed=inputs.subject.direction_assumed,
        members=_members(inputs.subject) if inputs.subject.data == "final_set" else 0,
        noise=tuple(found.noise.sd.tolist()) if found.noise else (),
        is_averaged=space.pool is not None,
        is_uncertain=bool(found.noise and found.noise.is_close),
    )
    for design in (design for design in found.designs if design.role == "knee"):
        rates = () if design.rates is None else tuple(design.rates.tolist())
        yield Knee(
            kind="found",
            values=tuple(joint.values[design.row].tolist()),
            rates=rates,
            step=10.0 ** place(float(space.scale[0]), 2),
        )
    for each in found.breaks:
        before, after = joint.values[list(each.rows)].tolist()
        yield Jump(
            kind=each.kind,
            variables=tuple(change.name for change in each.changes if change.kind != "limit"),
            objective=each.objective,
            before=before,
            after=after,
            changes=each.changes,
        )
    if moves := list(found.late_moves.values()):
        move = float(np.median(moves))
        yield FrontProgress(
            kind="moving" if move > STILL_MOVING else "settled",
            runs=len(moves),
            moving=sum(each > STILL_MOVING for each in moves),
            move=move,
        )


def _members(subject: Subject) -> int:
    """Without settings, only the objectives tell designs apart."""
    parts = (
        (run.x if subject.variables or run.objectives is None else run.objectives)[feasible_rows(run)]
        for run in subject.runs
    )
    return len(first_of_each(np.concatenate(list(parts)) + 0.0))
