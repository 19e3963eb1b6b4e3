"""Finds the row of column names beneath any title."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from reportgen.core.errors import InputError
from reportgen.read import names
from reportgen.read.logs import NotALogError
from reportgen.read.parsing.numerals import looks_numeric

_FEWEST_ROWS = 3
_NO_NUMBER = ("", "nan", "inf", "-inf")


def span(row: Sequence[str]) -> int:
    """The width of a row without its trailing blanks."""
    return max((index + 1 for index, cell in enumerate(row) if cell.strip()), default=0)


def find_header(rows: Sequence[Sequence[str]], source: str) -> int:
    """The index of the header among a table's first rows."""
    widths = Counter(span(row) for row in rows if any(map(looks_numeric, row)))
    if not widths:
        raise NotALogError(f"{source} holds no rows of numbers. Give a log with a row per solution.")
    usual = max(widths, key=lambda width: (widths[width], width))
    candidates: list[tuple[int, int, int]] = []
    for index, row in enumerate(rows):
        filled = [cell.strip() for cell in row if cell.strip()]
        numeric = [cell for cell in filled if looks_numeric(cell)]
        if span(row) < usual - 1 or 2 * len(filled) < usual or not filled:
            continue
        if candidates and _is_like_others(row, rows):
            break
        known = sum(map(names.is_known, filled))
        if len(numeric) < len(filled) and _could_be_names(numeric, known > 1):
            candidates.append((known, len(filled), index))
        elif span(row) >= usual and 2 * len(numeric) >= len(filled):
            break
        if len(candidates) > 20:
            break
    if not candidates:
        raise NotALogError(
            f"{source} has no row of column names above its numbers. Add one, such as "
            "run,generation,fitness,x1,x2, or give its place with --header."
        )
    return max(candidates, key=lambda found: (found[0], found[1], -found[2]))[2]


def bare_numbers(rows: Sequence[Sequence[str]]) -> tuple[int, list[str]] | None:
    """For a table with no word in it: the row before its first, and numbers to head its columns."""
    filled = [i for i, row in enumerate(rows) if span(row) and not row[0].lstrip().startswith(("#", "%"))]
    cells = [[cell.strip() for cell in rows[index][: span(rows[index])]] for index in filled]
    if len(cells) < _FEWEST_ROWS or len({len(row) for row in cells[:-1]}) > 1:
        return None
    if not all(looks_numeric(cell) or cell.casefold() in _NO_NUMBER for row in cells[1:] for cell in row):
        return None
    first = cells[0][not cells[0][0] :]
    is_counted = first == [str(number) for number in range(len(first))]
    # pandas numbers unnamed columns from 0. Among whole numbers, such a row may be data.
    if is_counted and (not cells[0][0] or not all(cell.isdecimal() for row in cells for cell in row)):
        return filled[0], cells[0]
    if not all(map(looks_numeric, cells[0])):
        return None
    return filled[0] - 1, [str(number + 1) for number in range(len(cells[0]))]


def _is_like_others(row: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """Most labels of a row of data recur in their columns. Names recur only where the header does."""

    def folded(cells: Sequence[str]) -> list[str]:
        return [cell.strip(' "\ufeff').casefold() for cell in cells[: span(cells)]]

    own = folded(row)
    labels = {(place, cell) for place, cell in enumerate(own) if cell and not looks_numeric(cell)}
    others = (cells for cells in map(folded, rows) if cells != own and any(map(looks_numeric, cells)))
    return 2 * len(labels & {pair for cells in others for pair in enumerate(cells)}) > len(labels)


def stacked_header(rows: Sequence[Sequence[str]]) -> tuple[int, list[str]] | None:
    """Optuna's multi_index=True puts each setting's name under "params": the lower row, and both joined."""
    for index, (upper, lower) in enumerate(pairwise(rows[:20]), 1):
        pairs = [(top.strip(), low.strip()) for top, low in zip_longest(upper, lower, fillvalue="")]
        below = [low for top, low in pairs if top.casefold() == "params"]
        plain = [low for top, low in pairs if top.casefold() in ("number", "value", "state")]
        if below and all(below) and plain and not any(plain) and not any(map(looks_numeric, below)):
            return index, ["_".join(filter(None, pair)) for pair in pairs]
    return None


def heading_number(cell: str) -> int | None:
    """The whole number that heads a column, however a spreadsheet has spelled it."""
    if not re.fullmatch(r"[0-9]{1,5}([.,]0+)?|[0-9]([.,][0-9]+)?[eE]\+?0?[0-4]", cell):
        return None
    value = float(cell.replace(",", "."))
    return int(value) if value.is_integer() else None


def _could_be_names(numeric: Sequence[str], vouched: bool) -> bool:
    """Numbers head columns only as a count, which may have gaps if other names vouch for the row."""
    values = {number for cell in numeric if (number := heading_number(cell)) is not None}
    if len(values) < len(numeric):
        return False
    return vouched or not values or (min(values) <= 1 and max(values) - min(values) < len(values))


def beyond_the_table(source: str, header: int) -> InputError:
    return InputError(
        f"{source} has no column names at --header {header}. Count from 1 at the top of the file."
    )
