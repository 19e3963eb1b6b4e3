"""The best solution and its place in its run, and the trials that the charts draw."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.core.runs import Run
from reportgen.numerics.sampling import by_merit, first_of_each
from reportgen.topics.convergence.trials.contexts import context_columns, context_of
from reportgen.topics.convergence.trials.penalties import Penalty, find_penalty
from reportgen.topics.convergence.trials.sample import MOST_RUNS, Sample, draw_sample
from reportgen.topics.sampling import is_small
from reportgen.topics.subject import Subject
from reportgen.topics.topic import Grid, Inputs, Rows, Tables
from reportgen.warehouse.connection import Row

DRAWN = 1000
RANKED = 20


@dataclass(frozen=True)
class Trials:
    sample: Sample
    best_run: Run
    best_row: int
    varies: Bools
    penalty: Penalty | None


def feasible_cost(run: Run, subject: Subject) -> Floats:
    cost = np.nan_to_num(subject.sign * run.fitness, nan=np.inf, posinf=np.inf)
    return cost if run.violation is None else np.where(run.violation > 0, np.inf, cost)


def is_estimate(run: Run) -> Bools:
    """The rows of pruned trials, whose fitness a reader estimated."""
    pruned = list(run.curves.pruned) if run.curves and run.trials is not None else []
    return np.isin(run.trial_numbers, pruned)


def pruned_without_result(run: Run) -> list[int]:
    """The numbers of the pruned trials that are no rows of the run."""
    if not run.curves or run.trials is None:
        return []
    return sorted(run.curves.pruned.keys() - set(run.trials.tolist()))


def _best_first(run: Run, subject: Subject) -> Ints:
    """Among equals a search's first is its best; a design has no first."""
    cost = feasible_cost(run, subject)
    return by_merit(run.x, cost) if not subject.has_time else np.argsort(cost, kind="stable")


def compute(inputs: Inputs) -> Trials:
    subject, summaries = inputs.subject, inputs.summaries
    best = next(run for run in subject.runs if run.number == summaries.best.facts.number)
    sample = draw_sample(subject, best, subject.data == "search")
    has_blanks = np.isnan(sample.x).any(axis=0) & ~np.isnan(sample.x).all(axis=0)
    varies = (summaries.width > 0) | has_blanks
    if is_small(subject):  # declared bounds do not make a variable vary
        seen = np.concatenate([sample.x, sample.failed_x])
        varies = (np.fmax.reduce(seen) > np.fmin.reduce(seen)) | has_blanks
    # A context's own level may lie far from the others.
    may_hide_failures = is_small(subject) and not subject.objective and not subject.contexts
    penalty = find_penalty(sample, subject, best) if may_hide_failures else None
    return Trials(sample, best, int(_best_first(best, subject)[0]), varies, penalty)


def tables(trials: Trials, inputs: Inputs) -> Tables:
    subject = inputs.subject
    yield Grid("variables", {"variable": subject.labels, "constant": ~trials.varies})
    if is_small(subject):
        others = (run for run in subject.runs if run.number != trials.best_run.number)
        runs = [trials.best_run, *itertools.islice(others, MOST_RUNS - 1)]
        rows = [row for n, run in enumerate(runs) for row in _drawn(run, subject, DRAWN // len(runs), n)]
        places = [(place, row) for row in rows if (place := row.pop("place")) is not None]
        ranked = [row for _, row in sorted(places, key=lambda p: (subject.sign * p[1]["fitness"], p[0]))]
        for rank, row in enumerate(ranked[:RANKED], 1):
            row["rank"] = rank
        yield Rows("trials", sorted(rows, key=lambda row: row["run"]))


def _best_of_contexts(run: Run, subject: Subject) -> Ints:
    if not context_columns(subject):
        return np.zeros(0, np.intp)
    rows = _best_first(run, subject)
    return rows[np.unique(context_of(run.x[rows], subject), return_index=True)[1][:DRAWN]]


def _drawn(run: Run, subject: Subject, most: int, order: int) -> Iterator[Row]:
    cost, numbers = feasible_cost(run, subject), run.trial_numbers
    record = np.minimum.accumulate(cost)
    improving = np.flatnonzero(record < np.r_[np.inf, record[:-1]])
    best = _best_first(run, subject)[: 500 * RANKED]
    best = best[np.isfinite(cost[best]) & ~is_estimate(run)[best]]
    best = best[first_of_each(np.column_stack([run.x[best], cost[best]]))[:RANKED]] if len(best) else best
    places = {row: (order, place) for place, row in enumerate(best.tolist())}
    evenly = (
        rows[np.linspace(0, len(rows) - 1, min(len(rows), size)).astype(np.intp)]
        for rows, size in ((np.arange(len(cost)), most), (improving, most // 4))
    )
    for row in np.unique(np.concatenate([best, *evenly, _best_of_contexts(run, subject)])).tolist():
        yield {
            "run": run.number,
            "trial": int(numbers[row]),
            "fitness": run.fitness[row],
            "best_so_far": subject.sign * record[row] if subject.data == "search" else None,
            "feasible": run.violation is None or not run.violation[row] > 0,
            "x": run.x[row].tolist(),
            "place": places.get(row),
        }
