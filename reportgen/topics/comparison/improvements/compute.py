"""Each run's new best values, to the evaluation. The table `progress` knows only some generations."""

import numpy as np

from reportgen.numerics.runtimes import COCO_GAPS, first_hits
from reportgen.topics.subject import Subject
from reportgen.topics.summary import Gatherer, RunView
from reportgen.topics.topic import Inputs, Rows, Tables
from reportgen.warehouse.connection import Row


class Improvements(Gatherer):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.rows: list[Row] = []
        is_bbob = subject.is_cheap and all(variable.kind == "real" for variable in subject.variables)
        # Only there are the targets known before the rivals' results are.
        self.targets = subject.optimum + COCO_GAPS if is_bbob and subject.optimum is not None else None

    def add(self, run: RunView) -> None:
        if self.subject.data in ("final_set", "final_results") or not run.is_feasible:
            return
        cost, kept = run.timeline.feasible_cost.astype(np.float64, copy=False), run.timeline.improvements
        if self.targets is not None:
            hits = first_hits(cost[kept], self.targets)
            kept = kept[np.unique(np.append(0, hits[hits < len(kept)]))]
        rows, counts = np.flatnonzero(np.isfinite(run.run.fitness))[kept], run.run.evaluations
        self.rows.append(
            {
                "run": run.number,
                "evaluations": (rows + 1 if counts is None else counts[rows]).tolist(),
                "best_fitness": (self.subject.sign * cost[kept]).tolist(),
                "counted": counts is not None
                or (self.subject.has_populations and not self.subject.is_unordered),
            }
        )


def tables(rows: list[Row], inputs: Inputs) -> Tables:
    yield Rows("improvements", rows)
