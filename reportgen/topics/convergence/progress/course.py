"""How curves went, where a file holds the fitness over time and no settings."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.topics.finding import Finding
from reportgen.topics.subject import Subject
from reportgen.topics.summary import Summaries

MOST = 0.9  # of the gain
LEAST_STEPS = 8
LATE = 0.25  # of a run
STILL_GAINING = 0.01  # of the gain, or of the final value where that is smaller


@dataclass(frozen=True, kw_only=True)
class Course(Finding):
    topic = "course"

    kind: Literal["improving", "level", "too_short"]  # of most runs that are long enough to judge
    runs: int  # of that kind
    short: int  # the runs that are too short to judge
    steps: int  # of the longest run
    most_by: int | None  # the step, from 1, by which the median curve had made most of its gain
    best: float
    best_run: int


def course(summaries: Summaries, subject: Subject) -> Course:
    runs, best = summaries.feasible, summaries.best
    median = np.median([run.best_cost for run in runs], axis=0)
    known = median[np.isfinite(median)]
    most_by = 1 + int((median <= known[0] - MOST * (known[0] - known[-1])).argmax())
    curves = (run.best_cost[: run.facts.generations] for run in runs)
    judged = [
        _is_improving(curve[np.isfinite(curve)], subject.settings.tolerance)
        for curve in curves
        if np.isfinite(curve).sum() >= LEAST_STEPS
    ]
    improving = sum(judged)
    return Course(
        kind="too_short" if not judged else "improving" if 2 * improving >= len(judged) else "level",
        runs=max(improving, len(judged) - improving),
        short=len(runs) - len(judged),
        steps=max(run.facts.generations for run in runs),
        most_by=most_by if known[-1] < known[0] else None,
        best=subject.sign * float(best.best_cost[-1]),
        best_run=best.facts.number,
    )


def _is_improving(cost: Floats, tolerance: float | None) -> bool:
    gain, late_gain = cost[0] - cost[-1], cost[-1 - round(LATE * len(cost))] - cost[-1]
    return bool(late_gain > (STILL_GAINING * min(gain, abs(cost[-1])) if tolerance is None else tolerance))
