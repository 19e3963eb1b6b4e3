"""Where the runs started and ended, and when they became feasible."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.topics.convergence.trials.compute import feasible_cost, trial_numbers
from reportgen.topics.finding import Finding
from reportgen.topics.subject import Subject
from reportgen.topics.summary import Summaries
from reportgen.topics.topic import Inputs


@dataclass(frozen=True, kw_only=True)
class Outcome(Finding):
    topic = "outcome"
    order = 10

    kind: Literal["gained", "no_gain", "infeasible", "failed"]
    runs: int = 0  # with a feasible solution; without any, the fields below are unknown
    start: float | None = None
    median: float | None = None


@dataclass(frozen=True, kw_only=True)
class Feasibility(Finding):
    topic = "feasibility"
    order = 20

    kind: Literal["later", "at_start"]
    latest: int  # of the runs' first generations with a feasible solution
    never: int


@dataclass(frozen=True, kw_only=True)
class AssumedDirection(Finding):
    topic = "direction"

    kind: Literal["maximised", "minimised"]
    other_end: float  # the best fitness the other way round
    run: int
    trial: int


def findings(summaries: Summaries, inputs: Inputs) -> Iterator[Finding]:
    curves = [run.best_cost[np.isfinite(run.best_cost)] for run in summaries.feasible]
    if not curves:
        yield Outcome(kind="infeasible" if summaries.runs else "failed")
        return
    if inputs.subject.space:
        return
    sign, (starts, ends) = inputs.subject.sign, np.array([(curve[0], curve[-1]) for curve in curves]).T
    yield Outcome(
        kind="gained" if (ends < starts).any() else "no_gain",
        runs=len(ends),
        start=sign * float(np.median(starts)),
        median=sign * float(np.median(ends)),
    )
    if inputs.subject.direction_assumed:
        yield _assumed(inputs.subject)
    if summaries.is_constrained and inputs.subject.data == "search":
        firsts = [int(np.isfinite(run.best_cost).argmax()) for run in summaries.feasible]
        never = inputs.subject.count - len(firsts)
        yield Feasibility(kind="later" if max(firsts) else "at_start", latest=max(firsts), never=never)


def _assumed(subject: Subject) -> AssumedDirection:
    turned = replace(subject, maximise=not subject.maximise)
    run = min(subject.runs, key=lambda run: feasible_cost(run, turned).min())
    row = int(feasible_cost(run, turned).argmin())
    return AssumedDirection(
        kind="maximised" if subject.maximise else "minimised",
        other_end=float(run.fitness[row]),
        run=run.number,
        trial=int(trial_numbers(run)[row]),
    )
