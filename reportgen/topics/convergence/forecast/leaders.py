"""Each run's best distinct solutions, and what its last two quarters gained."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.extrapolation import GAPS
from reportgen.numerics.sampling import first_of_each
from reportgen.topics.sampling import EARLY_TRIALS
from reportgen.topics.subject import Subject
from reportgen.topics.summary import Gatherer, RunView

MOST_SCANNED = 300  # of the best rows; a population that fills these with copies has no tail to speak of


@dataclass(frozen=True)
class Lead:
    costs: Floats  # the lowest first
    count: int  # the feasible rows
    start: float  # the median cost before the search had learned anything
    third: float  # the gain in that quarter of its evaluations
    fourth: float
    last_gain: int  # the evaluation that brought it


class Leaders(Gatherer):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.leads: dict[int, Lead] = {}

    def add(self, run: RunView) -> None:
        if not run.is_feasible:
            return
        timeline, whole = run.timeline, run.run
        rows = np.flatnonzero(np.isfinite(timeline.feasible_cost))
        cost = timeline.cost[rows]
        clock = np.arange(1, len(whole.fitness) + 1) if whole.evaluations is None else whole.evaluations
        spent, end = clock[np.isfinite(whole.fitness)][rows], max(int(clock[-1]), whole.budget or 0)
        half, late = (cost[: max(1, int((spent <= share * end).sum()))].min() for share in (0.5, 0.75))
        best = np.argpartition(cost, min(MOST_SCANNED, len(cost)) - 1)[:MOST_SCANNED]
        best = best[np.argsort(cost[best], kind="stable")]
        if timeline.x.shape[1]:
            best = best[np.sort(first_of_each(timeline.x[rows[best]].astype(np.float64)))]
        first = max(EARLY_TRIALS, 0 if self.subject.by_trial else int(timeline.sizes[0]))
        early = cost[: first if self.subject.has_populations else 1] if self.subject.has_time else cost
        self.leads[run.number] = Lead(
            cost[best[: GAPS + 1]],
            len(cost),
            float(np.median(early)),
            float(half - late),
            float(late - cost.min()),
            int(spent[cost.argmin()]),
        )
