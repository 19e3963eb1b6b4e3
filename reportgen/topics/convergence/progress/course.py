"""How curves went, where a file holds the fitness over time and no settings."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

from reportgen.core.arrays import Floats
from reportgen.core.runs import Run
from reportgen.core.study import BBOB_PRECISION
from reportgen.numerics.sampling import ranks
from reportgen.topics.finding import Finding
from reportgen.topics.objective_space import feasible_rows
from reportgen.topics.subject import Subject
from reportgen.topics.summary import RunSummary, Summaries

MOST = 0.9  # of the gain
LEAST_STEPS = 8
EVEN_STEPS = 101
LATE = 0.25  # of a run
STILL_GAINING = 0.01  # of the gain, or of the final value where that is smaller
LEAST_LATE = 6  # steps
FALSE_ALARM = 0.01
LEVEL = 0.1  # of the gain: the most that noise may hide in a curve that has levelled off
CLEAR_GAIN = 3  # deviations of the noise

Verdict = Literal["improving", "level", "noisy"]


@dataclass(frozen=True, kw_only=True)
class Course(Finding):
    topic = "course"

    kind: Verdict | Literal["too_short"]  # of most runs that are long enough to judge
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
    curves = [curve for run in subject.runs if len(curve := _logged(run, subject.sign))]
    judged = Counter(_verdict(own, subject.settings.tolerance) for own in curves if len(own) >= LEAST_STEPS)
    if subject.benchmark:
        optimum = subject.benchmark["optimum"] or 0.0
        judged = Counter(_benchmark_verdict(run, optimum, subject) for run in runs)
    verdicts: tuple[Verdict, ...] = ("noisy", "improving", "level")  # a tie goes to the earlier
    kind = max(verdicts, key=judged.__getitem__)
    has_gain = known[-1] < known[0] and 2 * sum(map(_has_clear_gain, curves)) >= len(curves)
    return Course(
        kind=kind if judged else "too_short",
        runs=judged[kind],
        short=len(runs) - judged.total(),
        steps=max(run.facts.generations for run in runs),
        most_by=most_by if has_gain and not subject.benchmark else None,
        best=subject.sign * float(best.best_cost[-1]),
        best_run=best.facts.number,
    )


def _logged(run: Run, sign: float) -> Floats:
    """The best cost of each step that has one. It rises as well as falls, unless it is the best so far."""
    cost, rows = np.full(run.generations, np.inf), feasible_rows(run)
    np.minimum.at(cost, run.generation[rows], sign * run.fitness[rows])
    return np.asarray(cost[np.isfinite(cost)])


def is_solved(run: RunSummary, subject: Subject) -> bool:
    """By the optimum that a benchmark's log states."""
    optimum = subject.benchmark["optimum"] if subject.benchmark else None
    return optimum is not None and bool(run.best_cost[-1] <= subject.sign * optimum + BBOB_PRECISION)


def _benchmark_verdict(run: RunSummary, optimum: float, subject: Subject) -> Verdict:
    """Each row of its log is an improvement, so it is judged at even steps up to its budget."""
    # COCO's closing row holds a gain of unknown date, which was too small to be logged when it came.
    known = np.isfinite(run.best_cost) & (run.evaluations < run.facts.evaluations)
    if is_solved(run, subject) or not known.any():
        return "level"
    gaps, spent = run.best_cost[known] - subject.sign * optimum, run.evaluations[known]
    steps = np.linspace(spent[0], run.facts.evaluations, EVEN_STEPS)
    return _verdict(gaps[np.searchsorted(spent, steps, side="right") - 1], subject.settings.tolerance)


def _has_clear_gain(cost: Floats) -> bool:
    """Noise alone sets new records too."""
    later = cost[len(cost) // 2 :]
    if (is_monotone := bool((np.diff(cost) <= 0).all())) or len(later) < 3:
        return is_monotone
    unit = np.ptp(cost)
    scatter = min(np.std(later / unit, ddof=1), np.std(np.diff(later) / unit, ddof=1))
    return bool((cost[0] - np.median(later)) / unit > CLEAR_GAIN * scatter)


def _verdict(cost: Floats, tolerance: float | None) -> Verdict:
    best, steps = np.minimum.accumulate(cost), round(LATE * len(cost))
    gain, late = best[0] - best[-1], cost[-max(LEAST_LATE, steps + 1) :]
    least = STILL_GAINING * min(gain, abs(best[-1])) if tolerance is None else tolerance
    has_record = best[-1 - steps] - best[-1] > least
    if (np.diff(late) <= 0).all():
        return "improving" if has_record else "level"
    fall, margin = _fall(ranks(late))  # which also shows a fall through many powers of ten
    if has_record and fall > margin:
        return "improving"
    fall, margin = (steps * each for each in _fall(late))
    return "level" if fall + margin <= max(least, LEVEL * gain) else "noisy"


def _fall(cost: Floats) -> tuple[float, float]:
    """A line's fall in each step, and its margin of error, which is wider where the noise lingers."""
    count, unit = len(cost), float(np.ptp(cost))
    time, values = np.arange(count) - (count - 1) / 2, (cost - cost.mean()) / unit
    slope = time @ values / (time @ time)
    errors = values - slope * time
    scatter = max(float(errors @ errors), 1e-24)
    lingering = np.clip(errors[1:] @ errors[:-1] / scatter + 3 / count, 0, 0.95)  # the estimate runs low
    variance = scatter / (count - 2) / (time @ time) * (1 + lingering) / (1 - lingering)
    return -unit * float(slope), unit * float(
        scipy.special.stdtrit(count - 2, 1 - FALSE_ALARM) * variance**0.5
    )
