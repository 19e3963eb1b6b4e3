"""Each run's front over time."""

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.fronts import evenly, hypervolume
from reportgen.numerics.sampling import spread_over
from reportgen.topics.objective_space import FEW_OBJECTIVES, MOST_POINTS_OF_MANY, feasible_rows, front_rows
from reportgen.topics.subject import Subject
from reportgen.topics.summary import Gatherer, RunView

CHECKPOINTS = 30
RUNS_OF_MANY, LATEST_ROWS = 10, 400
DRAWN_FRONTS, DRAWN_POINTS = 6, 80


class History(Gatherer):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.generations = spread_over(subject.length, CHECKPOINTS)
        self.volumes: dict[int, Floats] = {}
        self.drawn: list[dict[str, object]] = []  # of the first run

    def add(self, view: RunView) -> None:
        space, run = self.subject.space, view.run
        assert space and run.objectives is not None
        has_many = len(space.signs) > FEW_OBJECTIVES
        if not view.is_feasible or (has_many and len(self.volumes) >= RUNS_OF_MANY):
            return
        feasible = feasible_rows(run)
        ends = np.searchsorted(run.generation[feasible], self.generations, side="right")
        shown = np.linspace(0, len(ends) - 1, DRAWN_FRONTS).round() if not self.volumes else ()
        front, volumes = feasible[:0], []
        for index, new in enumerate(np.split(feasible, ends)[:-1]):
            front = front_rows(run, np.concatenate([front, new]), space.signs, LATEST_ROWS)
            if has_many:
                front = front[evenly(space.unit(run.objectives[front]), MOST_POINTS_OF_MANY)]
            values = run.objectives[front]
            volumes.append(hypervolume(space.unit(values)))
            if index in shown:
                when = {"run": run.number, "generation": int(self.generations[index])}
                self.drawn += [
                    when | {"objectives": v} for v in values[evenly(values, DRAWN_POINTS)].tolist()
                ]
        self.volumes[run.number] = np.array(volumes)
