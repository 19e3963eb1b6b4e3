"""The changes that a tool may make to a filled table."""

from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.core.arrays import Bools, Floats

Table = Any  # a table asks the tools about its columns, so they cannot import it


def numbers_in(table: Table, title: str) -> Floats:
    """NaN where a cell holds anything else, or there is no such column."""
    return np.asarray(getattr(table.columns.get(title), "numbers", np.full(table.rows, np.nan)))


def texts_in(table: Table, title: str) -> list[str | None]:
    codes, labels = table.scalar(title).labelled()
    return [labels[code] if code >= 0 else None for code in codes.tolist()]


def set_numbers(table: Table, title: str, numbers: Floats) -> None:
    scalar = next(type(column) for column in table.columns.values() if hasattr(column, "numbers"))
    table.columns[title] = scalar(numbers, np.full(table.rows, -1))


def keep_rows(table: Table, kept: Bools) -> None:
    """Columns that only the other rows filled go too. Messages still name the file's own lines."""
    for title, column in list(table.columns.items()):
        if column.filled().any() and not column.filled()[kept].any():
            del table.columns[title]
        elif hasattr(column, "offsets"):
            lengths = column.lengths()
            values, offsets = column.values[np.repeat(kept, lengths)], np.r_[0, np.cumsum(lengths[kept])]
            table.columns[title] = replace(column, values=values, offsets=offsets)
        else:
            table.columns[title] = replace(column, numbers=column.numbers[kept], codes=column.codes[kept])
    places = np.delete(np.arange(table.rows + len(table.dropped)), table.dropped)
    table.dropped = sorted([*table.dropped, *places[~kept].tolist()])
    table.rows = int(kept.sum())
    table.headers = sorted({int(kept[:row].sum()) for row in table.headers} - {0, table.rows})
