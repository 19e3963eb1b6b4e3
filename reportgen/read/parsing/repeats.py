"""Columns that repeat others: a list beside a column for each item, or a dictionary beside its settings."""

import re
from collections.abc import Mapping

import numpy as np

from reportgen.read.parsing.columns import Column, ListColumn

_SAMPLE = 50


def copies_of(lists: ListColumn, columns: Mapping[str, Column]) -> list[str]:
    """The column that repeats each item of the lists, or nothing unless every item has one."""
    lengths = lists.lengths()
    width = int(lengths.max())
    if not 0 < width <= len(columns) or not np.isin(lengths, (0, width)).all():
        return []
    unused = {title: column.numbers for title, column in columns.items() if not column.words}
    copies = []
    for items in lists.matrix(slice(None), width).T:
        # NumPy prints a list with eight decimals.
        equal = (
            title
            for title, numbers in unused.items()
            if all(
                np.allclose(items[rows], numbers[rows], 1e-7, 1e-8, equal_nan=True)
                for rows in (slice(_SAMPLE), slice(None))
            )
        )
        if (title := next(equal, None)) is None:
            return []
        copies.append(title)
        del unused[title]
    return copies


def with_none(column: Column, name: str, dictionaries: Column) -> Column:
    """pandas writes None as a blank, and only the dictionary tells it from a setting that did not apply."""
    if column.filled().all():
        return column
    entry = re.compile(rf"""[{{,]\s*['"]{re.escape(name)}['"]: (None|null)\s*[,}}]""")
    says_none = np.array([*(bool(entry.search(word)) for word in dictionaries.words), False])
    rows = says_none[dictionaries.codes] & ~column.filled()
    return column.with_word("None", rows) if rows.any() and column.has_few_amounts() else column
