"""Cells that list items in an order, such as "3 1 2 0", "Ayr-Oban-Perth" or ["A", "B", "C"]."""

import re
from collections import Counter
from collections.abc import Sequence

from reportgen.core.variables import LEAST_ITEMS

# The plainest first: a name may hold a hyphen or a space, but hardly an arrow.
_SEPARATORS = tuple(
    map(
        re.compile,
        (r"-+>|=>|→|>", r"\|", ";", ",", r"(?<=['\"])\s+(?=['\"])", r"\s[-–]\s", "[-–]", "/", r"\s+"),
    )
)
_BRACKETS = re.compile(r"(?:array\()?[\[({](.*?)[\])}](?:, dtype=[^)]*)?\)?", re.DOTALL)
_NUMPY = re.compile(r"np\.\w+\(([^()]*)\)")
_DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/]\d\d?[-/]\d{4}|\d\d[-/]\d\d[-/]\d\d$")
_MOST = 0.8  # of the cells; the rest are for a later check to point at
SAMPLE = 500


def items_in(cell: str, separator: re.Pattern[str]) -> list[str]:
    inner = found[1] if (found := _BRACKETS.fullmatch(cell)) else cell
    pieces = separator.split(_NUMPY.sub(r"\1", inner))
    return [item for piece in pieces if (item := piece.strip().strip("'\""))]


def separator_of(cells: Sequence[str], is_asked: bool = False) -> re.Pattern[str] | None:
    """What splits these distinct cells into the same items in other orders, if anything does."""
    if not cells or (not is_asked and (len(cells) < 2 or _DATE.match(cells[0]))):
        return None
    fallback = None
    for separator in _SEPARATORS:
        if sum(bool(separator.search(cell)) for cell in cells) < _MOST * len(cells):
            continue
        lists = [items_in(cell, separator) for cell in cells]
        sets = Counter(frozenset(items) for items in lists if _is_order(items))
        # Several sets may recur, as when one file holds several problems.
        recurring = sum(times for times in sets.values() if times > max(1, len(cells) / 50))
        if recurring >= _MOST * len(cells):
            return separator
        fallback = fallback or separator
    return fallback if is_asked else None


def _is_order(items: list[str]) -> bool:
    distinct = len(set(items))
    return distinct >= LEAST_ITEMS and distinct == len(items) - (items[0] == items[-1])
