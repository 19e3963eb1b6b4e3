"""The order of time, from a column of dates or time stamps."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.numerics.sampling import ranks
from reportgen.read import names
from reportgen.read.parsing.columns import Column, Rows
from reportgen.read.parsing.table import Table

_STARTS = re.compile(r"(datetime|date|time)?(created|start|started|submitted|submit|begin)(at|on|time|date)?")
_ANY = re.compile(r"timestamp.*|date|time|datetime.*|(end|ended|finished|completed|updated)(at|time)?")
_EARLIEST_STAMP = 1e9  # in seconds since 1970; a smaller number is a duration
_IN_ORDER = 0.9  # parallel trials end in another order than they start, which is no reason to move them
_LOCAL = [
    f"{day} {clock}".strip()
    for day in ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%m/%d/%y", "%d/%m/%y")
    for clock in ("%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "")
]


def time_column(table: Table, free: Sequence[str]) -> str | None:
    named = (name for pattern in (_STARTS, _ANY) for name in free if pattern.fullmatch(names.key(name)))
    return next(
        (name for name in named if name not in table.stated.settings and _is_clock(table, name)), None
    )


def _is_clock(table: Table, name: str) -> bool:
    column = table.columns[name]
    return isinstance(column, Column) and (bool(column.words) or column.numbers.min() >= _EARLIEST_STAMP)


def in_order(column: Column, rows: Rows) -> Ints | None:
    """The places of these rows, oldest first; None if they stand so already, or the column cannot tell."""
    orders = [_ordered(moments[rows]) for moments in _readings(column)]
    if not orders or any(
        order is None or not np.array_equal(order, np.asarray(orders[0])) for order in orders
    ):
        return None
    return orders[0]


def _ordered(moments: Floats) -> Ints | None:
    if not np.isfinite(moments).all() or not np.ptp(moments):
        return None
    places = np.arange(len(moments))
    agreement = np.corrcoef(places, ranks(moments))[0, 1]
    if agreement >= _IN_ORDER or (np.diff(moments) >= 0).all():
        return None
    return np.lexsort([places if agreement > 0 else -places, moments])


def _readings(column: Column) -> list[Floats]:
    """More than one where day and month could be either way round."""
    if not column.words:
        return [column.numbers]
    parsers: list[Callable[[str], datetime]] = [datetime.fromisoformat]
    parsers += [lambda word, form=form: datetime.strptime(word, form) for form in _LOCAL]
    readings = []
    for parse in parsers:
        with suppress(ValueError, OverflowError):
            moments = (parse(word.replace(",", "")) for word in column.words)
            seconds = [moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() for moment in moments]
            readings.append(np.array([*seconds, np.nan])[column.codes])
    return readings
