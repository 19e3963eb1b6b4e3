"""A picture of the problem around the best solution."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.sampling import spread_over
from reportgen.topics.attribution import credit, importance
from reportgen.topics.solution import settling
from reportgen.topics.subject import Subject
from reportgen.topics.summary import Gatherer, RunView
from reportgen.topics.topic import Grid, Inputs, Tables

GRID = 41
MIN_GRID = 11
RECORDED_SOLUTIONS = 600


@dataclass(frozen=True)
class Landscape:
    kind: Literal["slice", "flips", "recorded"]
    axes: tuple[int, ...]
    first: Floats
    second: Floats
    cost: Floats  # not finite where infeasible or failed


class FirstRun(Gatherer):
    """Solutions spread over its time, to draw where the objective cannot be called."""

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.x: Floats = np.empty((0, len(subject.variables)))
        self.cost: Floats = np.empty(0)

    def add(self, run: RunView) -> None:
        if not len(self.cost):
            rows = spread_over(len(run.timeline.cost), RECORDED_SOLUTIONS)
            self.x, self.cost = run.timeline.x[rows].astype(np.float64), run.timeline.cost[rows]


def tables(view: Landscape | None, inputs: Inputs) -> Tables:
    if view:
        axes = inputs.subject.labels[list(view.axes)] if view.axes else np.full(2, None)
        yield Grid(
            "landscape",
            {
                "kind": np.array([view.kind], object),
                "position": np.arange(1, len(view.cost) + 1),
                "first_variable": axes[:1],
                "second_variable": axes[1:],
                "first_value": view.first,
                "second_value": view.second,
                "fitness": inputs.subject.sign * view.cost,
            },
        )


def compute(inputs: Inputs) -> Landscape | None:
    encoding, summaries = inputs.subject.encoding, inputs.summaries
    settled, weighed = inputs.result(settling.TOPIC), inputs.result(importance.TOPIC)
    best = settled.best_x
    by_importance = np.argsort(-weighed.sizes(len(best)), kind="stable")
    # Under unseen constraints, infeasible ground would be taken for feasible.
    is_usable = inputs.result(credit.TOPIC).objective_matches and not settled.unseen_constraints
    meter = inputs.meter if is_usable else None
    if encoding.is_binary.all():
        if not meter or meter.left <= len(best):
            return None
        flipped = np.tri(len(best) + 1, len(best), -1, dtype=bool)
        steps = np.arange(len(flipped), dtype=np.float64)
        return Landscape(
            "flips", (), steps, 0 * steps, meter.feasible_cost(np.where(flipped, 1 - best, best))
        )
    drawable = ~encoding.is_discrete & (summaries.width > 0) & ~np.isnan(best)
    axes = sorted(by_importance[drawable[by_importance]][:2].tolist())
    if len(axes) < 2:
        return None
    if not meter or meter.left < MIN_GRID**2:
        sample = inputs.gathered(FirstRun)
        return Landscape("recorded", tuple(axes), sample.x[:, axes[0]], sample.x[:, axes[1]], sample.cost)
    ticks = encoding.unscaled(np.linspace(summaries.low, summaries.high, int(min(GRID, meter.left**0.5))))
    first, second = (
        grid.ravel()
        for grid in np.meshgrid(
            *(
                np.unique(np.round(ticks[:, j])) if encoding.variables[j].kind == "integer" else ticks[:, j]
                for j in axes
            )
        )
    )
    points = np.tile(best, (len(first), 1))
    points[:, axes[0]], points[:, axes[1]] = first, second
    return Landscape("slice", tuple(axes), first, second, meter.feasible_cost(points))
