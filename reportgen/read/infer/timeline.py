"""Splits a table's rows into pairs and runs, and puts each run in the order of time."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read import names
from reportgen.read.infer import moments
from reportgen.read.infer.reading import Roles
from reportgen.read.infer.readouts import are_readouts
from reportgen.read.limits import MAX_RUNS
from reportgen.read.parsing.columns import Column, Rows
from reportgen.read.parsing.table import Table
from reportgen.read.phrases import natural


@dataclass(frozen=True)
class RunRows:
    label: str | None
    rows: Rows


def indices(rows: Rows) -> Ints:
    return np.arange(rows.start, rows.stop) if isinstance(rows, slice) else rows


def row_at(rows: Rows, position: int | np.integer) -> int:
    return int(rows.start + position if isinstance(rows, slice) else rows[position])


def compact(rows: Ints) -> Rows:
    """A slice where the rows are consecutive, so that columns are viewed rather than copied."""
    if len(rows) and (np.diff(rows) == 1).all():
        return slice(int(rows[0]), int(rows[-1]) + 1)
    return rows


def split_by(table: Table, name: str, rows: Rows, most: int = MAX_RUNS) -> list[tuple[str, Rows]]:
    """The rows that hold each of a column's values, in natural order."""
    column = table.scalar(name)
    codes, labels = column.labelled(rows)
    if (codes < 0).any():
        raise InputError(
            f"{table.place(row_at(rows, codes.argmin()), name)} is blank. Fill it in on every row, or remove "
            "rows that are not solutions."
        )
    sizes = np.bincount(codes, minlength=len(labels))
    if np.count_nonzero(sizes) > most:
        raise InputError(
            f'{table.source}: column "{name}" has more than {most:,} different values, which is the limit. '
            "Keep fewer, or leave the column out with --ignore."
        )
    starts = np.flatnonzero(np.r_[True, codes[1:] != codes[:-1], True])
    groups: list[tuple[str, Rows]]
    if isinstance(rows, slice) and len(starts) - 1 == np.count_nonzero(sizes):
        groups = [(labels[codes[a]], slice(row_at(rows, a), row_at(rows, b))) for a, b in pairwise(starts)]
    else:
        blocks = np.split(indices(rows)[np.argsort(codes, kind="stable")], np.cumsum(sizes)[:-1])
        groups = [(label, compact(block)) for label, block in zip(labels, blocks, strict=True) if len(block)]
    return sorted(groups, key=lambda group: natural(group[0]))


def counts(table: Table, name: str, rows: Rows) -> Floats:
    """A column that must hold a number on every row."""
    column = table.scalar(name)
    numbers = column.numbers[rows]
    if not (finite := np.isfinite(numbers)).all():
        row = row_at(rows, finite.argmin())
        found = f"holds {column.text(row)!r}" if column.codes[row] >= 0 else "has no number"
        raise InputError(
            f"{table.place(row, name)} {found}. Put a number on every row, remove rows that are not "
            "solutions, or leave the column out with --ignore."
        )
    return numbers


def find_runs(
    table: Table, roles: Roles, rows: Rows, options: ReadOptions, notes: list[str]
) -> list[RunRows]:
    groups: Sequence[tuple[str | None, Rows]] = [(None, rows)]
    if roles.run:
        _check_run_labels(table, roles.run, rows)
        groups = split_by(table, roles.run, rows)
    clocks = [
        name
        for name in (roles.generation, roles.evaluations, roles.trial)
        if name and (name == roles.generation or table.scalar(name).filled(rows).any())
    ]
    runs = []
    for label, members in groups:
        if clocks:
            pieces = _by_clock(table, roles, clocks, label, members, options, notes)
        else:
            pieces = _by_layout(table, roles, members, options, notes)
        runs += [RunRows(label if len(pieces) == 1 else None, piece) for piece in pieces]
    return runs


def _check_run_labels(table: Table, name: str, rows: Rows) -> None:
    column = table.scalar(name)
    if column.words and (column.codes[rows] >= 0).any() and not np.isnan(column.numbers[rows]).all():
        row = row_at(rows, column.codes[rows].argmax())
        raise InputError(
            f"{table.place(row, name)} holds {column.text(row)!r} among numbered runs. Remove rows that are "
            "not solutions, or number this run too."
        )


def _by_clock(
    table: Table,
    roles: Roles,
    clocks: list[str],
    label: str | None,
    rows: Rows,
    options: ReadOptions,
    notes: list[str],
) -> list[Rows]:
    name = clocks[0]
    clock = counts(table, name, rows)
    falls = np.flatnonzero(clock[1:] < clock[:-1]) + 1
    if not len(falls):
        return [rows]
    pieces = np.split(clock, falls) if len(falls) < MAX_RUNS else []
    restarts = bool(pieces) and all(piece[0] == clock.min() and piece[-1] > piece[0] for piece in pieces)
    members = any(
        names.key(other).removesuffix("id") in names.MEMBER
        for other in roles.rest
        if isinstance(table.columns[other], Column)
    )
    single = restarts and name == roles.generation and bool((np.diff(clock) != 0).all())
    if options.restarts == "ignore" or (not options.restarts and single and members):
        restarts = False
    elif not restarts and name != roles.generation and _has_ties(clock) and not _has_neighbour_ties(clock):
        raise InputError(
            f"{table.place(row_at(rows, falls[0]), name)} goes back, and some of its values occur twice. "
            "Add a column that tells the runs apart and name it with --run, or give --restarts ignore."
        )
    # Without positions, the pieces cannot be the members of one population.
    are_curves = single and not members and not roles.named and are_readouts(table, roles.rest)
    if restarts and not options.restarts and (label is not None or (single and not are_curves)):
        within = f" within run {label}" if label is not None else ""
        raise InputError(
            f"{table.place(row_at(rows, falls[0]), name)} starts again{within}. If a new run starts there, "
            "name the column that tells them apart (--run, --algorithm-column or --problem-column) or give "
            "--restarts runs; if the rows are one run, give --restarts ignore."
        )
    if restarts:
        notes.append(f'A new run was taken to start wherever "{name}" starts again.')
        return [compact(piece) for piece in np.split(indices(rows), falls)]
    notes.append(f'Rows were put in the order of "{name}".')
    keys = [table.scalar(other).numbers[rows] for other in reversed(clocks)]
    return [indices(rows)[np.lexsort(keys)]]


def _has_ties(values: Floats) -> bool:
    return len(np.unique(values)) < len(values)


def _has_neighbour_ties(values: Floats) -> bool:
    return bool((values[1:] == values[:-1]).mean() > 0.5)


def _by_layout(table: Table, roles: Roles, rows: Rows, options: ReadOptions, notes: list[str]) -> list[Rows]:
    """Without a clock, only dates, repeated headers and a row index say anything about runs and order."""
    if roles.time and (order := moments.in_order(table.scalar(roles.time), rows)) is not None:
        notes.append(f'Rows were put in the order of "{roles.time}", oldest first.')
        return [indices(rows)[order]]
    if table.headers and not roles.run and options.restarts != "ignore":
        if not options.restarts:
            raise InputError(
                f"{table.place(table.headers[0])} follows a repeated header, and no column tells runs apart. "
                "Give --restarts runs if each header starts a new run, or --restarts ignore if not."
            )
        notes.append("A new run was taken to start at each repeated header.")
        members = indices(rows)
        return [
            compact(piece)
            for piece in np.split(members, np.searchsorted(members, table.headers))
            if len(piece)
        ]
    for name in roles.rest:
        column = table.columns[name]
        if isinstance(column, Column) and names.ROW_INDEX.fullmatch(names.key(name)):
            index = column.numbers[rows]
            if not np.isfinite(index).all() or (np.diff(index) >= 0).all():
                continue
            if not _has_ties(index) and np.ptp(index) < 10 * table.rows:
                notes.append(f'Rows were put in the order of "{name}".')
                return [indices(rows)[np.argsort(index)]]
            restarts = _has_ties(index) and (index[1:][np.diff(index) < 0] <= max(index.min(), 1)).all()
            if restarts and not (roles.run or options.population or options.restarts == "ignore"):
                return _by_index(table, name, rows, index, options, notes)
    return [rows]


def _by_index(
    table: Table, name: str, rows: Rows, index: Floats, options: ReadOptions, notes: list[str]
) -> list[Rows]:
    falls = np.flatnonzero(np.diff(index) < 0) + 1
    if not options.restarts:
        raise InputError(
            f"{table.place(row_at(rows, falls[0]), name)} starts again, and no column gives the run or the "
            f"generation. Give --restarts runs if a new run starts there, --population {falls[0]} if a new "
            "generation does, or else --restarts ignore."
        )
    notes.append(f'A new run was taken to start wherever "{name}" starts again.')
    return [compact(piece) for piece in np.split(indices(rows), falls)]
