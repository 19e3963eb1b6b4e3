"""Saying what the analysis of a slow objective will cost, before it does."""

import dataclasses
import sys
import time
from collections.abc import Iterable

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.errors import StartOver
from reportgen.core.objective import Evaluation, Objective
from reportgen.core.runs import Run, pair_label
from reportgen.core.words import count
from reportgen.pipeline.renewal import renew, stale_topics
from reportgen.problems.own import UsersObjective
from reportgen.problems.pace import Pace, duration
from reportgen.store.manifest import Manifest
from reportgen.store.results import Analysed
from reportgen.topics.topic import SLOW_BUDGET

TIMED_CALLS = 3


def spending_notice(manifest: Manifest, runs: Iterable[Run], seconds: float, workers: int = 1) -> str | None:
    """None if it will spend nothing."""
    most = manifest.settings.extra_evaluations
    if most is None:
        searched = sum(len(run.x) if run.evaluations is None else run.evaluations.max() for run in runs)
        most = int(SLOW_BUDGET * searched)
    if not most or not any(topic.calls_objective for topic in stale_topics(manifest)):
        return None
    shared = f", or down to {duration(most * seconds / workers)} on {workers} workers" if workers > 1 else ""
    return (
        f"{pair_label(manifest.names)}: the analysis will spend at most {count(most, 'extra evaluation')}. "
        f"At {float(f'{seconds:.2g}'):g} s each that is about {duration(most * seconds)}{shared}. "
        f"Set {'extra_evaluations (--extra-evaluations)' if manifest.imported else 'extra_evaluations'} "
        "to change that."
    )


def renew_imported(old: Analysed, runs: Iterable[Run], objective: Objective | None) -> Analysed:
    """`renew` for runs whose search was not timed. The analysis's own first evaluations are, instead."""
    if not isinstance(objective, UsersObjective):
        return renew(old, runs, objective)
    try:
        return renew(old, runs, _Timed(objective, old.manifest, runs))
    except _TooSlow:
        slow = dataclasses.replace(old.manifest, is_slow=True)
        return renew(dataclasses.replace(old, manifest=slow), runs, objective)


class _TooSlow(StartOver):
    """The analysis was planned for a quick objective."""


class _Timed(Objective):
    def __init__(self, objective: UsersObjective, manifest: Manifest, runs: Iterable[Run]) -> None:
        self._objective, self._manifest, self._runs = objective, manifest, runs
        self._pace, self.objectives = Pace(), objective.objectives

    def _evaluate(self, x: Floats, slots: Ints | None) -> Evaluation:
        parts = []
        while len(x):
            is_timed = self._pace.calls < TIMED_CALLS
            size, started = 1 if is_timed and not self._objective.vectorised else len(x), time.perf_counter()
            parts.append(self._objective(x[:size]).columns())
            x, self.constraint_names = x[size:], self._objective.constraint_names
            if is_timed:
                self._pace.add(time.perf_counter() - started, size)
                self._judge()
        width = max(part.shape[1] for part in parts)  # one NaN may stand for all the constraints
        parts = [part if part.shape[1] == width else np.full((len(part), width), np.nan) for part in parts]
        return Evaluation.of_columns(np.concatenate(parts), self.objectives)

    def _judge(self) -> None:
        if self._pace.calls < TIMED_CALLS or not self._pace.is_slow:
            return
        if notice := spending_notice(self._manifest, self._runs, self._pace.seconds):
            print(notice, file=sys.stderr, flush=True)
        if self._manifest.settings.extra_evaluations is None and not self._manifest.is_slow:
            raise _TooSlow
