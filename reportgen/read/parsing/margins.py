"""Rows that people put around a table's data: units beneath the names, and totals at the foot."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.read import names
from reportgen.read.parsing.columns import Column
from reportgen.read.parsing.numerals import looks_numeric

_NO_UNIT = frozenset({"", "-", "–", "—", "[-]", "(-)", "[]"})
_VALUES = names.FAILED | names.UNFINISHED | names.words("nan inf -inf none null na n/a true false")
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum)[.:]?")
_MEAN = re.compile(r"(?i)(mean|average|avg)[.:]?")
_FOOT, _LEAST_ABOVE = 6, 5
_ROUNDED, _EXACT = 0.005, 1e-6


def starts_with_units(columns: Sequence[Sequence[str]]) -> bool:
    """Whether the first row has no number, and words that never recur stand above columns of numbers."""
    if any(looks_numeric(cells[0]) or cells[0].casefold() in _VALUES for cells in columns):
        return False
    worded = [cells for cells in columns if cells[0] not in _NO_UNIT]
    if any(cells[0] in cells[1:] or cells[0].startswith(("{", "[[")) for cells in worded):
        return False

    def holds_numbers(cells: Sequence[str]) -> bool:
        return 2 * sum(map(looks_numeric, cells[1:])) >= len(cells)

    return any(map(holds_numbers, worded)) and sum(map(holds_numbers, columns)) > 1


def summary_row(columns: Sequence[Column], rows: int) -> int | None:
    """The first of the last rows that only sums up those above it. It would pass for a trial."""
    for row in range(max(rows - _FOOT, _LEAST_ABOVE), rows):
        words = [column.text(row) for column in columns if column.codes[row] >= 0]
        amounts = [column.numbers[: row + 1] for column in columns if np.isfinite(column.numbers[row])]
        if len(amounts) < 2:
            continue
        # "mean" and "sum" are also choices, as of pooling, so the numbers must bear the word out.
        if any(map(_MEAN.fullmatch, words)):
            is_summary = all(_ends_with(np.mean, numbers, _ROUNDED) for numbers in amounts)
        elif any(map(_TOTAL.fullmatch, words)):
            is_summary = 2 * sum(_ends_with(np.sum, numbers, _ROUNDED) for numbers in amounts) > len(amounts)
        else:
            is_summary = not words and all(_ends_with(np.sum, numbers, _EXACT) for numbers in amounts)
        if is_summary:
            return row
    return None


def _ends_with(statistic: Callable[[Floats], float], numbers: Floats, tolerance: float) -> bool:
    above = numbers[:-1][np.isfinite(numbers[:-1])]
    if np.count_nonzero(above) < 3 or not numbers[-1]:
        return False
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(np.isclose(numbers[-1], statistic(above), tolerance, 0))
