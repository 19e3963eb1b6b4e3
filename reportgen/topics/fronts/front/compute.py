"""The front, its history and its designs, as rows."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Ints
from reportgen.numerics.fronts import evenly, hypervolume
from reportgen.topics.fronts.front.designs import Design, designs
from reportgen.topics.fronts.front.history import History
from reportgen.topics.fronts.front.jumps import Break, breaks
from reportgen.topics.fronts.front.listed import compromises, listed
from reportgen.topics.fronts.front.noise import Noise, find_noise
from reportgen.topics.objective_space import FEW_OBJECTIVES, Front, ObjectiveSpace
from reportgen.topics.topic import Grid, Inputs, Rows, Tables

DRAWN_POINTS = 250
MOST_POINTS_OF_MANY = 1_000
LATE = 0.25  # of a run
STILL_MOVING = 0.002  # of the front's extent
LABELS = {
    "best": "Best",
    "knee": "Knee",
    "before_jump": "Before a jump",
    "after_jump": "After a jump",
    "between": "In between",
}


@dataclass(frozen=True)
class Found:
    space: ObjectiveSpace
    listed: Front
    joint: Front  # its real compromises, among which the designs and the breaks lie
    designs: list[Design]
    late_moves: dict[int, float]  # by run, for those with generations enough
    noise: Noise | None
    breaks: list[Break]


def compute(inputs: Inputs) -> Found:
    space = inputs.subject.space
    assert space and space.joint
    moves = {}
    for run in inputs.summaries.feasible if inputs.subject.has_time else ():
        last = run.facts.generations - 1
        if last >= 3 and np.isfinite(before := run.best_cost[last - max(1, round(LATE * last))]):
            moves[run.facts.number] = float(before - run.best_cost[-1])
    noise = find_noise(space, inputs)
    if noise and moves and np.median(list(moves.values())) <= noise.share_of(space):
        moves = {}  # luck alone moves a front so far, and may as well hide an advance
    whole = listed(space, inputs)
    joint = compromises(whole, space)
    jumps = breaks(joint, space, inputs)
    return Found(
        space, whole, joint, designs(joint, space, inputs, noise is not None, jumps), moves, noise, jumps
    )


def _label(design: Design, inputs: Inputs) -> str:
    if design.objective is None:
        return LABELS[design.role]
    return f"Best {inputs.subject.objectives[design.objective].name}"


def tables(found: Found, inputs: Inputs) -> Tables:
    space, joint, goals = found.space, found.joint, inputs.subject.objectives
    history = inputs.gathered(History)

    def rows(front: Front, chosen: Ints) -> list[dict[str, object]]:
        columns = (column[chosen].tolist() for column in (front.run, front.x, front.values))
        return [{"run": run, "x": x, "objectives": values} for run, x, values in zip(*columns, strict=True)]

    yield Rows("front", (row for own in space.fronts.values() for row in rows(own, np.arange(len(own)))))
    drawn = rows(joint, evenly(joint.values, DRAWN_POINTS))
    yield Rows("joint_front", (row | {"position": n} for n, row in enumerate(drawn, 1)))
    yield Rows(
        "front_designs",
        (
            rows(joint, np.array([design.row]))[0]
            | {"role": design.role, "position": n}
            | {"objective": None if design.objective is None else goals[design.objective].name}
            | {"printed_x": None if design.printed is None else design.printed.tolist()}
            | {"label": _label(design, inputs)}
            for n, design in enumerate(found.designs, 1)
        ),
    )
    yield Rows(
        "front_runs",
        (
            {"run": number, "solutions": len(front), "late_move": (move := found.late_moves.get(number))}
            | {"moving": None if move is None else move > STILL_MOVING}
            for number, front in space.fronts.items()
        ),
    )
    yield Rows("past_fronts", history.drawn)
    unit = space.unit(joint.values)
    whole = hypervolume(unit if len(goals) <= FEW_OBJECTIVES else unit[evenly(unit, MOST_POINTS_OF_MANY)])
    volumes = np.array(list(history.volumes.values()))
    runs = np.array(list(history.volumes), np.int64)[:, None]
    # A run's whole archive can hold a little more than the thinned fronts together.
    shares = volumes / max(whole, volumes.max())
    yield Grid("front_progress", {"run": runs, "generation": history.generations, "share": shares})
