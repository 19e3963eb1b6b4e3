"""What the path needs of each run's projection."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.numerics.projection import COMPONENTS, align
from reportgen.numerics.sampling import spread_over
from reportgen.topics.subject import Subject
from reportgen.topics.summary import Gatherer, RunView

CLOUD_SOLUTIONS = 600
PATH_GENERATIONS = 30
CENTROID_RUNS = 5


@dataclass(frozen=True)
class RunPath:
    number: int
    ratios: Floats
    components: Floats  # (3, columns)
    centroids: Floats  # (generations, columns) standardised
    aligned: Floats  # (generations, 3) over all variables
    top_aligned: Floats  # over each component's top four
    chance: Floats  # (3,) what pure noise would give
    top_chance: Floats


@dataclass(frozen=True)
class Cloud:
    """Solutions of the first run, spread over its time, with their scores on its components."""

    run: int
    generation: Ints
    cost: Floats
    scores: Floats


class Projections(Gatherer):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.drawn = spread_over(subject.length, PATH_GENERATIONS)
        self.runs: list[RunPath] = []
        self.centres: list[Floats] = []  # of the first runs, in the generations that are drawn
        self.cloud: Cloud | None = None
        self.aligned_sum = np.zeros((subject.length, COMPONENTS, len(subject.variables)))
        self.aligned_count = np.zeros(self.aligned_sum.shape[1:], np.intp)

    def add(self, run: RunView) -> None:
        timeline, projection = run.timeline, run.projection
        alignment = align(timeline, projection, run.encoding)
        self.aligned_sum += np.nan_to_num(alignment.by_variable)
        self.aligned_count += np.isfinite(alignment.by_variable[0])
        self.runs.append(
            RunPath(
                run.number,
                projection.ratios,
                projection.components,
                projection.centroids[timeline.population_at],
                *alignment.overall.transpose(2, 0, 1),
                *alignment.chance.T,
            )
        )
        if len(self.centres) < CENTROID_RUNS:
            self.centres.append(run.centres(self.drawn))
        if self.cloud is None:
            rows = spread_over(len(timeline.cost), CLOUD_SOLUTIONS)
            generation = timeline.generation[np.searchsorted(timeline.starts, rows, side="right") - 1]
            scores = (projection.components @ projection.z[:, rows]).T
            self.cloud = Cloud(run.number, generation, timeline.cost[rows], scores)
