"""Tells a seed that repeats the same settings from one that starts another search."""

from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.read_options import ReadOptions
from reportgen.read import names
from reportgen.read.infer.reading import Roles
from reportgen.read.logs import Log, Trace
from reportgen.read.parsing.columns import Column, Rows
from reportgen.read.parsing.table import Table
from reportgen.read.tools import lookup

_SHARED = 0.9  # of a run's rows, since a few repeats may be missing
_RECURRING = 0.5
_LABELS = names.REPEAT | names.RUN[0] | names.RUN[1] - {"restart"}


def repeat_columns(table: Table, roles: Roles, logs: Sequence[Log], options: ReadOptions) -> list[str]:
    """Those that vary while the same settings recur, given the logs that were read without knowing so."""
    if roles.generation or options.population or options.restarts or not all(log.names for log in logs):
        return []
    free = [name for name in roles.rest if name not in options.ignore]
    seeds = [name for name in free if names.key(lookup.variable_name(name)) in names.REPEAT]
    seeds = [
        name for name in seeds if isinstance(c := table.columns[name], Column) and np.ptp(c.labelled()[0])
    ]
    if roles.run and not options.run and names.key(roles.run) in _LABELS:
        splitting = [roles.run, *seeds]
    else:  # a count that starts again with each fold also splits the rows
        splitting = [] if roles.run else seeds
    is_counted = bool(roles.trial or roles.evaluations)
    if splitting and all(_are_one_design(log.traces, is_counted) for log in logs):
        return splitting
    if any(len(log.traces) > 1 for log in logs):
        return []
    return seeds if seeds and all(_recur(log, seeds) for log in logs) else []


def has_no_time(roles: Roles, table: Table, rows: Rows) -> bool:
    """A search that repeats each trial counts its trials, and never returns to the first."""
    clock = roles.trial or roles.evaluations
    if clock:
        return bool((np.diff(table.scalar(clock).numbers[rows]) < 0).any())
    return not (roles.time or roles.generation)


def repeat_names(table: Table, roles: Roles, rows: Rows) -> list[str] | None:
    """Such as "7 (seed 2)", where the repeats of a trial share its number."""
    if not roles.trial or not roles.repeats:
        return None
    number, *labels = (np.array(table.texts_in(name), object)[rows] for name in (roles.trial, *roles.repeats))
    titles = [lookup.variable_name(name) for name in roles.repeats]
    return [
        f"{trial} ({', '.join(f'{a} {b}' for a, b in zip(titles, own, strict=True) if b)})"
        for trial, *own in zip(number, *labels, strict=True)
    ]


def _designs(x: Floats) -> Ints:
    """Numbers the distinct settings."""
    return np.unique(np.nan_to_num(x, nan=np.inf), axis=0, return_inverse=True)[1].ravel()


def _recur(log: Log, seeds: Sequence[str]) -> bool:
    others = [place for place, name in enumerate(log.names) if log.columns.get(name) not in seeds]
    if not others:
        return False
    designs = [_designs(trace.x[:, others]) for trace in log.traces]
    return all(own.max() > 0 and (np.bincount(own)[own] > 1).mean() > _RECURRING for own in designs)


def _are_one_design(traces: Sequence[Trace], is_counted: bool) -> bool:
    """Searches in a small space share settings too, but each in its own order, and each favours some."""
    if len(traces) < 2:
        return False
    first, *others = sorted(traces, key=lambda trace: -len(trace.x))
    return all(_repeats(first, other, is_counted) for other in others) and (
        # Without noise, a counted search that always goes the same way was only run again.
        not is_counted or not all(np.array_equal(first.fitness, o.fitness, equal_nan=True) for o in others)
    )


def _repeats(first: Trace, other: Trace, is_counted: bool) -> bool:
    mine, theirs = np.split(_designs(np.vstack([first.x, other.x])), [len(first.x)])
    if not np.ptp(mine) or np.isin(theirs, mine).mean() < _SHARED:
        return False
    is_in_step = bool((theirs == mine[: len(theirs)]).mean() >= _SHARED)
    if is_counted and first.trials is not None and other.trials is not None:
        _, here, there = np.intersect1d(first.trials, other.trials, return_indices=True)
        if len(here):
            return bool((mine[here] == theirs[there]).mean() >= _SHARED)
    counts = np.unique(mine, return_counts=True)[1]
    return is_in_step or bool(np.bincount(counts).max() >= _SHARED * len(counts))
