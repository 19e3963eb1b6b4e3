"""Finds the columns of a table that hold a permutation, in one cell or side by side."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from reportgen.core.arrays import Ints
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.core.variables import LEAST_ITEMS
from reportgen.read import names
from reportgen.read.infer.timeline import row_at
from reportgen.read.orders import WHOLE, families, fault
from reportgen.read.parsing.columns import Column, ListColumn, Rows
from reportgen.read.parsing.orders import SAMPLE, items_in, separator_of
from reportgen.read.parsing.table import Table
from reportgen.read.phrases import natural, number_label
from reportgen.read.tools import lookup

_FEW_ORDERS = 12  # beside other variables, so few are a choice, as conv-norm-relu is


def split_cells(table: Table, free: Sequence[str], asked: Sequence[str], options: ReadOptions) -> None:
    """Turns each column of text that lists orders into a column of lists."""
    labels = {lookup.matching(name, free) for name in options.choices}
    unknown = [n for n in free if not names.is_known(n) and not names.TIME.fullmatch(names.key(n))]
    for name in asked if len(asked) == 1 else [n for n in free if n not in labels and not asked]:
        column = table.columns[name]
        if isinstance(column, ListColumn):
            continue
        is_setting = name in table.stated.settings or any(other != name for other in unknown)
        if not asked and is_setting and len(column.words) <= _FEW_ORDERS:
            continue
        if separator := separator_of(column.words[:SAMPLE], bool(asked)):
            table.columns[name] = _lists(column, separator)
        elif asked:
            row = int(column.filled().argmax())
            held = f"holds {column.text(row)!r}" if column.filled().any() else "is empty"
            raise InputError(
                f"{table.place(row, name)} {held}, which is no list of items. Separate the items, as in "
                '"A-B-C", or give --permutation a column for each place.'
            )


def _lists(column: Column, separator: re.Pattern[str]) -> ListColumn:
    codes, cells = column.labelled()
    lists = [items_in(cell, separator) for cell in cells]
    # A lone word, such as "none" or "error", stands for no solution.
    lists = [items if len(items) > 1 else [] for items in lists]
    words = tuple(dict.fromkeys(chain.from_iterable(lists)))
    is_whole = all(map(WHOLE.fullmatch, words))
    value = {word: int(word) if is_whole else index for index, word in enumerate(words)}
    rows = [*(np.array([value[item] for item in items], np.float64) for items in lists), np.empty(0)]
    chosen = [rows[code] for code in codes]
    offsets = np.cumsum([0, *map(len, chosen)])
    return ListColumn(np.concatenate(chosen), offsets, () if is_whole else words)


def side_by_side(table: Table, free: Sequence[str]) -> list[str]:
    """Numbered columns that mostly hold the same items. One by one, a fixed start would pass for a label."""
    for titles in families(free).values():
        columns = [column for title in titles if isinstance(column := table.columns[title], Column)]
        rows = np.unique(np.linspace(0, table.rows - 1, 50).astype(np.int64))
        orders = {tuple(column.text(row) for column in columns) for row in rows if columns}
        sets = Counter(frozenset(order) for order in orders)
        for items, times in sets.most_common(1):
            if len(items) >= max(LEAST_ITEMS, len(titles) - 1) and times >= max(3, 0.8 * len(orders)):
                return titles
    return []


def check_lengths(table: Table, name: str, column: ListColumn, rows: Rows, is_asked: bool) -> None:
    """Among lists of unequal length, names the item that an order lacks or repeats."""
    lengths = column.lengths(rows)
    usual = lengths == np.bincount(lengths[lengths > 0]).argmax()

    def order(position: int | np.integer) -> list[str]:
        row = row_at(rows, position)
        values = column.values[column.offsets[row] : column.offsets[row + 1]]
        return [column.words[int(value)] if column.words else number_label(value) for value in values]

    sample: Ints = np.flatnonzero(usual)[:SAMPLE]
    [(items, times)] = Counter(frozenset(order(position)) for position in sample).most_common(1)
    width = lengths[sample[0]]
    if not is_asked and (times < max(3, 0.8 * len(sample)) or len(items) < max(LEAST_ITEMS, width - 1)):
        return
    position = (~usual & (lengths > 0)).argmax()
    odd = order(position)
    is_closed = len(items) < width
    cause = fault(odd[:-1] if is_closed and odd[0] == odd[-1] else odd, sorted(items, key=natural))
    raise InputError(
        f"{table.place(row_at(rows, position), name)}: the order "
        f"{cause or 'does not end with its first item, as the others do'}. A permutation holds each item "
        "once. Correct the row, or delete it."
    )
