"""When were the thresholds reached, on curves that start as late as the BBOB paper's?"""

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.numerics.windows import crossings
from reportgen.topics.subject import Subject
from reportgen.topics.summary import Gatherer, RunView
from reportgen.topics.topic import Inputs, PairTopic, Rows, Tables

DROPPED = (1, 2)  # a topic does not know the algorithm, so the page chooses


class LateCrossings(Gatherer):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.found: dict[int, list[Ints]] = {dropped: [] for dropped in DROPPED}

    def add(self, run: RunView) -> None:
        if not self.subject.is_cheap:
            return
        timeline = run.timeline
        bests = np.minimum.reduceat(timeline.feasible_cost, timeline.starts)[timeline.population_at]
        for dropped, found in self.found.items():
            curve = np.minimum.accumulate(bests[dropped:])
            if len(curve) and (crossed := crossings(curve, self.subject.settings.thresholds)) is not None:
                found.append(crossed[1:-1])


def compute(inputs: Inputs) -> dict[int, Floats]:
    found = inputs.gathered(LateCrossings).found
    return {dropped: np.mean(runs, axis=0) for dropped, runs in found.items() if runs}


def tables(means: dict[int, Floats], inputs: Inputs) -> Tables:
    rows = (
        {"dropped": dropped, "threshold": threshold, "generation": float(generation)}
        for dropped, generations in means.items()
        for threshold, generation in zip(inputs.subject.settings.thresholds, generations, strict=True)
    )
    yield Rows("paper_windows", rows)


def is_benchmark(inputs: Inputs) -> bool:
    return inputs.subject.is_cheap


TOPIC = PairTopic(
    package=__name__, version=1, applies=is_benchmark, gatherer=LateCrossings, compute=compute, tables=tables
)
