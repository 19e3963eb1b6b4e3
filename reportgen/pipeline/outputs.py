"""Gives a study's runs the other outputs of their evaluations, as results."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.core.runs import Run
from reportgen.core.study import ProblemSpec
from reportgen.numerics.fronts import nondominated
from reportgen.problems.measured import OutputLog
from reportgen.problems.outcome import MeasuredOutcome, Outcome, Receive
from reportgen.problems.supervised import Helpers

MOST_VALUES = 10_000  # of a run that keeps the outputs of every row


def logging_outputs(helpers: Helpers, log: OutputLog) -> Helpers:
    """The same processes, whose outputs also go to the log."""

    def spread(problem: ProblemSpec, batches: Sequence[Floats], receive: Receive) -> None:
        def logged(index: int, outcome: Outcome) -> None:
            if isinstance(outcome, MeasuredOutcome):
                log.add(outcome.measured)
            receive(index, outcome)

        helpers.spread(problem, batches, logged)

    return replace(helpers, spread=spread)


def with_outputs(runs: Sequence[Run], log: OutputLog, problem: ProblemSpec) -> list[Run]:
    if not log.names:
        return list(runs)
    found = []
    for run in runs:
        results = np.full((len(run.x), len(log.names)), np.nan)
        rows = slice(None) if results.size <= MOST_VALUES else _notable(run, problem)
        results[rows] = log.find(run.x[rows], run.fitness[rows])
        found.append(replace(run, results=results))
    return found


def _notable(run: Run, problem: ProblemSpec) -> Bools:
    """The last generation, each feasible best so far or the front, and the least infeasible solution."""
    kept, succeeded = run.generation == run.generation[-1], np.isfinite(run.fitness)
    violation = np.where(succeeded, 0.0 if run.violation is None else run.violation, np.inf)
    kept[violation.argmin()] = True
    rows = np.flatnonzero(violation <= 0)
    if run.objectives is not None:
        signs = [-1 if goal.maximise else 1 for goal in problem.objectives]
        kept[rows[nondominated(run.objectives[rows] * signs)]] = True
    elif len(rows):
        best = np.minimum.accumulate(run.fitness[rows] * (-1 if problem.maximise else 1))
        kept[rows[np.diff(best, prepend=np.inf) < 0]] = True
    return np.asarray(kept)
