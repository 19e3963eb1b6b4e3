"""The best solution, how the trials were placed, and where they went."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.topics.convergence.trials.compute import Trials, feasible_cost, is_estimate
from reportgen.topics.finding import Finding
from reportgen.topics.sampling import Kind, is_small
from reportgen.topics.topic import Inputs

MOST_SHIFTS = 5


@dataclass(frozen=True, kw_only=True)
class Best(Finding):
    topic = "best"

    kind: Literal["trial", "solution"]
    fitness: float
    x: tuple[float | None, ...]
    run: int
    trial: int
    generation: int
    among: int  # the trials of all runs, pruned ones included
    ties: int  # other solutions of its run that are just as good
    is_constrained: bool
    is_outlier: bool
    typical: float | None = None  # the median of its run's feasible trials that finished
    pruned: int = 0


@dataclass(frozen=True, kw_only=True)
class Sampling(Finding):
    topic = "sampling"

    kind: Kind
    by_trial: bool
    is_small: bool
    worst_counted: float | None = None  # anything worse counts, and is drawn, as this
    beyond: int = 0  # how many were

    @property
    def has_path(self) -> bool:
        return self.kind == "search" and not self.by_trial


ORDINARY = Sampling(kind="search", by_trial=False, is_small=False)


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


def findings(trials: Trials, inputs: Inputs) -> Iterator[Finding]:
    subject, sample, run, row = inputs.subject, trials.sample, trials.best_run, trials.best_row
    cost, sampling_pattern = feasible_cost(run, subject), inputs.shared.sampling_pattern
    known = cost[np.isfinite(cost) & (~is_estimate(run) | (cost == cost[row]))]
    pruned = rowless = 0
    for each in subject.runs if run.trials is not None else ():
        if each.curves:
            pruned += len(each.curves.pruned)
            rowless += len(each.curves.pruned) - int(is_estimate(each).sum())
    level = run.x[cost == cost[row]].astype(np.float64)
    yield Best(
        kind="trial" if subject.by_trial else "solution",
        fitness=float(run.fitness[row]),
        x=tuple(None if np.isnan(value) else float(value) for value in run.x[row].tolist()),
        run=run.number,
        trial=int(run.trial_numbers[row]),
        generation=int(run.generation[row]),
        among=sum(facts.evaluations for facts in inputs.summaries.facts) + rowless,
        pruned=pruned,
        ties=len(np.unique(np.nan_to_num(level, nan=np.inf), axis=0)) - 1,
        typical=None if subject.contexts else subject.sign * float(np.median(known)),
        is_constrained=inputs.summaries.is_constrained,
        is_outlier=not subject.contexts and bool(sample.is_far_ahead(cost[row])),
    )
    cap = np.inf if subject.contexts else (trials.penalty.rest if trials.penalty else sample).cap
    beyond = int((sample.cost > cap).sum())
    yield Sampling(
        kind=sampling_pattern.kind,
        by_trial=subject.by_trial,
        is_small=is_small(subject),
        worst_counted=subject.sign * cap if beyond else None,
        beyond=beyond,
    )
    if shifts := [s for s in sampling_pattern.shifts if subject.labels[s.variable] not in subject.contexts]:
        names, shifts = subject.labels, shifts[:MOST_SHIFTS]
        yield Shifts(
            kind="trials" if subject.has_populations else "best",
            variables=tuple(dict.fromkeys(names[shift.variable] for shift in shifts)),
            shifts=tuple(NamedShift(names[s.variable], s.kind, s.before, s.after, s.value) for s in shifts),
            early=sampling_pattern.early,
            late=sampling_pattern.late,
        )
