"""Reads the values of a table's variables."""

import re
from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read import names
from reportgen.read.infer.order_columns import check_lengths
from reportgen.read.infer.timeline import RunRows, indices, row_at
from reportgen.read.limits import check_variables
from reportgen.read.parsing.columns import Column, ListColumn, Rows
from reportgen.read.parsing.orders import SAMPLE
from reportgen.read.parsing.table import Table
from reportgen.read.phrases import quoted, shortlist
from reportgen.read.tools import lookup

_DRESSED_NUMBER = re.compile(r"[^\w\s]{0,2}\s?[-+]?[\d.,' ]*\d([eE][-+]?\d+)?\s?[^\d]{0,6}")


def is_dressed(column: Column) -> bool:
    """Numbers with a unit, a currency or the wrong decimal mark, which must not pass for labels."""
    words = column.words[:200]
    dressed = sum(bool(_DRESSED_NUMBER.fullmatch(word)) for word in words) > len(words) / 2
    return dressed and (len(words) > 8 or any(re.search(r"\d[.,]\d", word) for word in words))


def _are_values(column: Column) -> bool:
    """As None and "auto" are beside numbers, where a slip of the keyboard would not recur."""
    counts = np.bincount(column.codes + 1, minlength=len(column.words) + 1)[1:]
    return bool(counts.min() > 1) and not any(
        re.search(r"\d|^#", word.replace("log2", "")) for word in column.words
    )


def stray_lists(table: Table, chosen: Sequence[str], fitness: str, runs: Sequence[RunRows]) -> dict[str, str]:
    """The columns of lists that are no part of the solution, each with the reason."""
    lists = {name: column for name in chosen if isinstance(column := table.columns[name], ListColumn)}
    singles = [name for name in chosen if lists and name not in lists and _may_be_solution(table, name)]
    if not singles:
        return {}
    place, reasons = table.titles.index, {}
    for name, column in lists.items():
        if names.key(name) in names.POSITION:
            continue
        rows = np.concatenate([indices(run.rows) for run in runs])
        rows = rows[column.filled(rows)]
        if np.ptp(column.lengths(rows)):
            check_lengths(table, name, column, rows, False)  # an order with a slip is still the solution
            reasons[name] = "as holding lists of unequal lengths; --choices reads such lists as labels"
        elif max(map(place, singles)) < place(fitness) < place(name) and not _holds_orders(column, rows):
            reasons[name] = "as a list among the results; --variables names all the settings"
    return reasons


def _may_be_solution(table: Table, name: str) -> bool:
    codes, _ = table.scalar(name).labelled()
    return table.rows == 1 or bool(np.ptp(codes))


def _holds_orders(column: ListColumn, rows: Ints) -> bool:
    items = np.sort(column.matrix(rows[:SAMPLE], int(column.lengths(rows)[0])))
    return len(items) > 1 and bool((items == items[0]).all())


class Positions:
    """Reads the chosen columns of one pair into matrices."""

    def __init__(
        self, table: Table, chosen: Sequence[str], rows: Rows, options: ReadOptions, ordered: Sequence[str]
    ) -> None:
        self.table, self.chosen, self.ordered = table, chosen, ordered
        self.lists: dict[str, list[str]] = {}
        self.columns: dict[str, str] = {}
        self.widths: dict[str, int] = {}
        self.choices: dict[str, tuple[str, ...]] = {}
        self.codes: dict[str, Floats] = {}
        titles: list[str] = []
        kept = table.stated.kept_marker
        shift = 1 if "0" in chosen and all(name.isdecimal() for name in chosen) else 0
        as_labels = {lookup.matching(name, chosen) for name in options.choices} | set(ordered)
        for name in chosen:
            column = table.columns[name]
            title = (
                f"x{int(name) + shift}"
                if name.isdecimal() and f"x{name}" not in chosen
                else name
                if kept and kept.match(name)
                else lookup.variable_name(name)
            )
            if isinstance(column, ListColumn):
                self.widths[name] = width = self._width(name, column, rows)
                check_variables(table.source, width)
                stem = "x" if len(chosen) == 1 else title
                self.lists[name] = [f"{stem}{number}" for number in range(1, width + 1)]
                titles += self.lists[name]
                self.choices |= dict.fromkeys(self.lists[name] if column.words else (), column.words)
                continue
            self.columns[title] = name
            titles.append(title)
            if (column.codes[rows] >= 0).any():
                self._label(name, title, column, rows, name in as_labels)
        check_variables(table.source, len(titles))
        if twice := sorted({title for title in titles if titles.count(title) > 1}):
            raise InputError(f"{table.source} has two variables named {quoted(twice)}. Rename one of them.")
        self.names = tuple(titles)
        listed = f"The {'variable is' if len(titles) == 1 else 'variables are'} {shortlist(titles)}."
        self.notes = [listed if titles else "The file holds no settings, so it is told as a curve."]
        if shift:
            self.notes.append("The columns are numbered from 0, so x1 is column 0.")

    def titles_of(self, columns: Sequence[str]) -> tuple[str, ...]:
        single = {name: [title] for title, name in self.columns.items()}
        return tuple(title for name in columns for title in (single | self.lists)[name])

    def matrix(self, rows: Rows) -> Floats:
        blocks: list[Floats] = [] if self.chosen else [np.empty((len(indices(rows)), 0))]
        for name in self.chosen:
            column = self.table.columns[name]
            if isinstance(column, ListColumn):
                blocks.append(column.matrix(rows, self.widths[name]))
            else:
                blocks.append(self.codes.get(name, column.numbers)[rows][:, None])
        # A lone block may be a view of a list column, which saves a copy of the largest array.
        return np.require(blocks[0], requirements=["C", "W"]) if len(blocks) == 1 else np.hstack(blocks)

    def _width(self, name: str, column: ListColumn, rows: Rows) -> int:
        lengths = column.lengths(rows)
        width = int(lengths.max())
        if (wrong := (lengths != width) & (lengths > 0)).any():
            check_lengths(self.table, name, column, rows, name in self.ordered)
            raise InputError(
                f"{self.table.place(row_at(rows, wrong.argmax()), name)} has length {lengths[wrong][0]}, but "
                f"others have {width}. Every solution needs the same variables; save bit strings as text, so "
                "that they keep their leading zeros."
            )
        return width

    def _label(self, name: str, title: str, column: Column, rows: Rows, asked: bool) -> None:
        codes, labels = column.labelled()
        used = np.unique(codes[rows])
        amounts = int((used >= len(column.words)).sum())
        # A setting may well choose among both words and numbers.
        mixed = amounts <= 12 and (name in self.table.stated.settings or _are_values(column))
        if not asked and ((amounts and not mixed) or is_dressed(column)):
            row = row_at(rows, (column.codes[rows] >= 0).argmax())
            raise InputError(
                f"{self.table.place(row, name)} holds {column.text(row)!r}, which is not a plain number. "
                "Correct it, or give --decimal; if the values are labels, name the column with --choices."
            )
        self.choices[title] = tuple(labels)
        self.codes[name] = np.where(codes >= 0, codes, np.nan)
