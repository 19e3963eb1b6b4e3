"""Tells a seed that repeats the same settings from one that starts another search."""

import functools
import zlib
from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.read_options import ReadOptions
from reportgen.read import names
from reportgen.read.infer import meanings
from reportgen.read.infer.reading import Roles
from reportgen.read.infer.shapes import Shape, shapes_of
from reportgen.read.infer.timeline import RunRows, indices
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
    seeds = [name for name in roles.rest if names.key(lookup.variable_name(name)) in names.REPEAT]
    # A search of scikit-learn's refits with the random_state that it chose.
    seeds = [name for name in seeds if name != "param_random_state"]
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


def varying_between_repeats(
    table: Table, roles: Roles, runs: Sequence[RunRows], chosen: Sequence[str]
) -> list[str]:
    """Where the first columns are a plan that each seed goes through once, later ones were measured."""
    labels = [n for n in (roles.run, *roles.rest) if n and names.key(n) in _LABELS] + list(roles.repeats)
    if (
        roles.generation
        or not labels
        or not all(isinstance(table.columns[n], Column) for n in (*labels, *chosen))
    ):
        return []
    rows = np.concatenate([indices(run.rows) for run in runs])

    def split(groups: Ints, name: str) -> Ints:
        codes = table.scalar(name).labelled(rows)[0] + 1
        return np.unique(groups * (codes.max() + 1) + codes, return_inverse=True)[1]

    designs: Ints = np.zeros(len(rows), np.int64)
    repeats = functools.reduce(split, labels, designs)
    times = int(repeats.max()) + 1
    for place, name in enumerate(chosen if times > 1 else ()):
        designs = split(designs, name)
        if _SHARED * times * (designs.max() + 1) > len(rows):
            break
        if len(np.unique(designs * times + repeats)) == len(rows):
            shapes = shapes_of(table, chosen)
            if all(_is_count(shapes[planned]) for planned in chosen[: place + 1]):
                break  # they may only number the rows of a search
            return [
                later
                for later in chosen[place + 1 :]
                if split(designs, later).max() > designs.max()
                and not _may_be_drawn(later, shapes[later], roles)
            ]
    return []


def _is_count(shape: Shape) -> bool:
    return not shape.is_text and shape.levels.min(initial=1) >= 0 and bool((np.diff(shape.levels) == 1).all())


def _may_be_drawn(name: str, shape: Shape, roles: Roles) -> bool:
    """Afresh for each row, beside the settings that were planned."""
    is_even = shape.fills_a_range if shape.is_varied else shape.is_chosen and shape.is_even
    return is_even or (shape.is_varied and meanings.leaning(name, roles.fitness, ()) < 0)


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


def seed_codes(table: Table, roles: Roles, rows: Rows) -> Ints | None:
    return _codes({name: table.columns[name] for name in roles.repeats}, rows)


def mark_seeds(log: Log) -> None:
    """In a source of fixed layout, while what tells repeats apart is still among the variables."""
    for trace in log.traces if log.repeats else ():
        columns = {}
        for name in log.repeats:
            values, words = trace.x[:, log.names.index(name)].astype(np.float64), log.choices.get(name, ())
            codes = np.nan_to_num(values, nan=-1).astype(np.int64) if words else np.full(len(values), -1)
            columns[name] = Column(np.where(codes < 0, values, np.nan), codes, words)
        trace.seeds = _codes(columns, slice(None))


def _codes(columns: Mapping[str, object], rows: Rows) -> Ints | None:
    """The same in any file for the same labels. Folds share their data, so they are not taken for seeds."""
    codes: Ints | None = None
    for name, column in columns.items():
        if not isinstance(column, Column) or "fold" in names.key(name):
            return None
        places, labels = column.labelled(rows)
        own = np.array([*(zlib.crc32(label.encode()) for label in labels), -1], np.int64)[places]
        codes = (
            own if codes is None else np.where((codes < 0) | (own < 0), -1, (codes * 1_000_003 + own) % 2**40)
        )
    return codes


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
