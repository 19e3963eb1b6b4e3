"""Where the runs started and ended, and when they became feasible."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.topics.convergence.progress.course import course
from reportgen.topics.convergence.trials.compute import feasible_cost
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


@dataclass(frozen=True)
class End:
    fitness: float
    run: int
    trial: int
    x: tuple[float | None, ...]


@dataclass(frozen=True, kw_only=True)
class AssumedDirection(Finding):
    topic = "direction"

    kind: Literal["maximised", "minimised"]
    ends: tuple[End, ...] = ()  # the lowest feasible solution, and the highest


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
        yield AssumedDirection(
            kind="maximised" if inputs.subject.maximise else "minimised",
            ends=tuple(_best(replace(inputs.subject, maximise=way)) for way in (False, True)),
        )
    if inputs.subject.shape == "curve" and inputs.subject.has_time:
        yield course(summaries, inputs.subject)
    if summaries.is_constrained and inputs.subject.data == "search":
        firsts = [int(np.isfinite(run.best_cost).argmax()) for run in summaries.feasible]
        never = inputs.subject.count - len(firsts)
        yield Feasibility(kind="later" if max(firsts) else "at_start", latest=max(firsts), never=never)


def _best(subject: Subject) -> End:
    run = min(subject.runs, key=lambda run: feasible_cost(run, subject).min())
    row = int(feasible_cost(run, subject).argmin())
    x = () if subject.ordering else tuple(None if np.isnan(value) else value for value in run.x[row].tolist())
    return End(float(run.fitness[row]), run.number, int(run.trial_numbers[row]), x)
