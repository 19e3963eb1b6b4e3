"""A picture of the problem around the best solution."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.grids import on_grid
from reportgen.numerics.sampling import spread_over
from reportgen.topics.attribution import credit, importance
from reportgen.topics.solution import settling
from reportgen.topics.subject import Subject
from reportgen.topics.summary import Gatherer, RunView
from reportgen.topics.topic import Inputs, Rows, Tables

GRID = 41
MIN_GRID = 11
RECORDED_SOLUTIONS = 600


@dataclass(frozen=True)
class Landscape:
    kind: Literal["slice", "flips", "recorded"]
    axes: tuple[int, ...]
    x: Floats  # (points, variables)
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
            self.x, self.cost = run.timeline.x[rows].astype(np.float64), run.timeline.feasible_cost[rows]


def tables(view: Landscape | None, inputs: Inputs) -> Tables:
    if not view:
        return
    best, names = inputs.result(settling.TOPIC).best_x, inputs.subject.names(view.axes) or (None, None)
    is_best = ((view.x == best) | (np.isnan(view.x) & np.isnan(best))).all(axis=1)
    places = view.x[:, view.axes].tolist() if view.axes else [(n, 0) for n in range(len(view.x))]
    rows = (
        {"kind": view.kind, "position": n + 1, "first_variable": names[0], "second_variable": names[1]}
        | {"first_value": first, "second_value": second, "fitness": inputs.subject.sign * view.cost[n]}
        | {"is_best": is_best[n], "x": view.x[n].tolist() if is_best[n] or view.kind == "recorded" else None}
        for n, (first, second) in enumerate(places)
    )
    yield Rows("landscape", rows)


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
        flipped = np.where(np.tri(len(best) + 1, len(best), -1, dtype=bool), 1 - best, best)
        return Landscape("flips", (), flipped, meter.feasible_cost(flipped))
    drawable = ~encoding.is_discrete & (summaries.width > 0) & ~np.isnan(best)
    axes = sorted(by_importance[drawable[by_importance]][:2].tolist())
    if len(axes) < 2:
        return None
    if not meter or meter.left < MIN_GRID**2:
        sample = inputs.gathered(FirstRun)
        costs = np.append(sample.cost, summaries.best.best_cost[-1])
        return Landscape("recorded", tuple(axes), np.vstack([sample.x, best]), costs)
    grid = np.meshgrid(*(_ticks(j, best, int(min(GRID, meter.left**0.5)), inputs) for j in axes))
    points = np.tile(best, (grid[0].size, 1))
    points[:, axes] = np.column_stack([values.ravel() for values in grid])
    return Landscape("slice", tuple(axes), points, meter.feasible_cost(points))


def _ticks(j: int, best: Floats, count: int, inputs: Inputs) -> Floats:
    """Through the best solution. Under constraints they crowd round it, as little else may be feasible."""
    encoding, summaries = inputs.subject.encoding, inputs.summaries
    centre = encoding.scaled(best)
    offsets = np.linspace(summaries.low, summaries.high, count) - centre
    nearest = np.abs(offsets[:, j]).argmin()
    if summaries.is_constrained:
        offsets[:, j] *= offsets[:, j] / np.where(offsets[:, j] < 0, offsets[0, j], offsets[-1, j] or 1)
    ticks = np.clip(encoding.unscaled(centre + offsets), *inputs.shared.range)[:, j]
    ticks = on_grid(encoding.variables[j], ticks)
    ticks[nearest] = best[j]
    return np.unique(np.round(ticks) if encoding.variables[j].kind == "integer" else ticks)
