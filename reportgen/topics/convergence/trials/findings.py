"""The best solution, how the trials were placed, and where they went."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.topics.convergence.trials.compute import Trials, feasible_cost, trial_numbers
from reportgen.topics.finding import Finding
from reportgen.topics.sampling import is_small
from reportgen.topics.topic import Inputs

STILL_IMPROVING = 0.1  # the last share of the trials
MOST_SHIFTS = 5
MOST_THIN_SHIFTS = 15

Progress = Literal["first", "early", "late", "grid", "equal", "runs", "unordered"]


@dataclass(frozen=True, kw_only=True)
class Best(Finding):
    topic = "best"

    kind: Literal["trial", "solution"]
    fitness: float
    x: tuple[float | None, ...]
    run: int
    trial: int
    generation: int
    among: int  # the trials of all runs
    ties: int  # other solutions of its run that are just as good
    change: float  # from the run's first solution, which tells how many digits it needs
    is_constrained: bool
    is_outlier: bool
    typical: float | None = None  # the median of its run's feasible trials


@dataclass(frozen=True, kw_only=True)
class Sampling(Finding):
    topic = "sampling"

    kind: Literal["search", "random", "grid", "unordered"]
    by_trial: bool
    is_small: bool
    worst_counted: float | None = None  # anything worse counts, and is drawn, as this
    beyond: int = 0  # how many were

    @property
    def has_path(self) -> bool:
        return self.kind == "search" and not self.by_trial


ORDINARY = Sampling(kind="search", by_trial=False, is_small=False)


@dataclass(frozen=True, kw_only=True)
class TrialProgress(Finding):
    """Of a log without generations. Over several runs, `start` and `best` are medians."""

    topic = "trial_progress"

    kind: Progress
    start: float
    best: float
    trial: int
    ordinal: int  # from 1
    after: int  # trials
    is_constrained: bool


@dataclass(frozen=True)
class NamedShift:
    variable: str
    kind: str
    before: float
    after: float
    value: float


@dataclass(frozen=True, kw_only=True)
class Shifts(Finding):
    topic = "shifts"

    kind: Literal["trials", "best"]
    shifts: tuple[NamedShift, ...]
    early: int
    late: int
    unlisted: int


def findings(trials: Trials, inputs: Inputs) -> Iterator[Finding]:
    subject, sample, run, row = inputs.subject, trials.sample, trials.best_run, trials.best_row
    cost, sampling_pattern = feasible_cost(run, subject), inputs.shared.sampling_pattern
    known = cost[np.isfinite(cost)]
    level = run.x[cost == cost[row]].astype(np.float64)
    yield Best(
        kind="trial" if subject.by_trial else "solution",
        fitness=float(run.fitness[row]),
        x=tuple(None if np.isnan(value) else float(value) for value in run.x[row].tolist()),
        run=run.number,
        trial=int(trial_numbers(run)[row]),
        generation=int(run.generation[row]),
        among=sum(facts.evaluations for facts in inputs.summaries.facts),
        ties=len(np.unique(np.nan_to_num(level, nan=np.inf), axis=0)) - 1,
        change=float(known[0] - cost[row]),
        typical=subject.sign * float(np.median(known)),
        is_constrained=inputs.summaries.is_constrained,
        is_outlier=bool(sample.is_far_ahead(cost[row])),
    )
    beyond = int((sample.cost > sample.cap).sum())
    yield Sampling(
        kind=sampling_pattern.kind,
        by_trial=subject.by_trial,
        is_small=is_small(subject),
        worst_counted=subject.sign * sample.cap if beyond else None,
        beyond=beyond,
    )
    if subject.by_trial:
        yield _progress(trials, inputs)
    if shifts := sampling_pattern.shifts:
        most = MOST_SHIFTS if subject.has_populations else MOST_THIN_SHIFTS
        names = subject.labels
        yield Shifts(
            kind="trials" if subject.has_populations else "best",
            variables=tuple(dict.fromkeys(names[shift.variable] for shift in shifts[:most])),
            shifts=tuple(
                NamedShift(names[s.variable], s.kind, s.before, s.after, s.value) for s in shifts[:most]
            ),
            early=sampling_pattern.early,
            late=sampling_pattern.late,
            unlisted=len(shifts[most:]),
        )


def _progress(trials: Trials, inputs: Inputs) -> TrialProgress:
    run, row, sign = trials.best_run, trials.best_row, inputs.subject.sign
    cost = feasible_cost(run, inputs.subject)
    known, after = cost[np.isfinite(cost)], len(cost) - 1 - row
    kind: Progress
    runs = inputs.summaries.feasible
    if inputs.shared.sampling_pattern.kind == "unordered":
        kind = "unordered"
    elif inputs.subject.count > 1:
        kind = "runs"
    elif len(known) > 1 and not np.ptp(known):
        kind = "equal"
    elif inputs.shared.sampling_pattern.kind == "grid":
        kind = "grid"
    elif known[0] == cost[row]:
        kind = "first"
    else:
        kind = "late" if after <= STILL_IMPROVING * len(cost) else "early"
    return TrialProgress(
        kind=kind,
        start=sign * float(np.median([summary.first_cost for summary in runs])),
        best=sign * float(np.median([summary.best_cost[-1] for summary in runs])),
        trial=int(trial_numbers(run)[row]),
        ordinal=row + 1,
        after=after,
        is_constrained=inputs.summaries.is_constrained,
    )
