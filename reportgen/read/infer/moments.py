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
EARLIEST_STAMP = 1e9  # in seconds since 1970; a smaller number is a duration
_IN_ORDER = 0.9  # parallel trials end in another order than they start, which is no reason to move them
_SERIAL = (32_874, 73_051)  # a spreadsheet's numbers for the days from 1990 to 2100
_DATED = re.compile(r".*(date|created|started|submitted|timestamp|starttime).*")
_DAYS = ("%d %m %Y", "%m %d %Y", "%Y %m %d", "%m %d %y", "%d %m %y")
_NAMED_DAYS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_CLOCKS = ("%H %M %S", "%H %M %S %f", "%H %M", "%I %M %S %p", "%I %M %p", "")
_LOCAL = [f"{day} {clock}".strip() for day in (*_DAYS, *_NAMED_DAYS) for clock in _CLOCKS]
_LOCAL += ["%a %b %d %H %M %S %Y", "%Y%m%d %H%M%S"]  # time.ctime, and the names of folders
_PUNCTUATION = re.compile(r"[-/.,:_\s]+")


def time_column(table: Table, free: Sequence[str]) -> str | None:
    named = (name for pattern in (_STARTS, _ANY) for name in free if pattern.fullmatch(names.key(name)))
    return next(
        (name for name in named if name not in table.stated.settings and _is_clock(table, name)), None
    )


def _is_clock(table: Table, name: str) -> bool:
    column = table.columns[name]
    if not isinstance(column, Column):
        return False
    if column.words:
        return any(re.search(r"\d", word) for word in column.words)  # a start may be "warm" or "cold"
    first, last = column.numbers.min(), column.numbers.max()
    is_serial = _DATED.fullmatch(names.key(name)) and _SERIAL[0] <= first and last <= _SERIAL[1]
    return bool(is_serial or first >= EARLIEST_STAMP)


def in_order(column: Column, rows: Rows) -> Ints | None:
    """The places of these rows, oldest first; None if they stand so already, or the column cannot tell."""
    readings = [moments[rows] for moments in _readings(column)]
    # Day and month are not the wrong way round in a reading that finds the rows sorted.
    steady = [m for m in readings if (np.diff(m) >= 0).all() or (np.diff(m) <= 0).all()]
    orders = [_ordered(moments) for moments in steady or readings]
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
    parsers += [
        lambda word, form=form: datetime.strptime(_PUNCTUATION.sub(" ", word), form) for form in _LOCAL
    ]
    readings = []
    for parse in parsers:
        with suppress(ValueError, OverflowError):
            moments = (parse(word.replace(",", "")) for word in column.words)
            seconds = [moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() for moment in moments]
            readings.append(np.array([*seconds, np.nan])[column.codes])
    return readings
