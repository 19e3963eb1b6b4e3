"""Excel workbooks."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read import contests, names
from reportgen.read.formats.base import Format, starts_with
from reportgen.read.logs import NotALogError
from reportgen.read.objectives import named_columns
from reportgen.read.parsing.header import beyond_the_table, find_header, span
from reportgen.read.parsing.numerals import decimal_mark
from reportgen.read.parsing.table import Table, batches_of
from reportgen.read.phrases import quoted
from reportgen.read.tools import lookup

_SAMPLE_ROWS = 300


def _read(path: Path, options: ReadOptions) -> Table:
    import openpyxl  # slow to import, and seldom needed

    with path.open("rb") as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions
        try:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = {sheet.title: sheet for sheet in book.worksheets}
            if not options.sheet and (stacked := _contest(sheets, path.name, options)):
                return stacked
            title = _chosen(sheets, path.name, options)
            unsaved = _unsaved_formulas(path, sheets[title], options)
            table = _read_sheet(sheets[title], path.name, options)
            table.notes += unsaved
        except (KeyError, zipfile.BadZipFile, ParseError):
            raise NotALogError(
                f"{path.name} is not a whole xlsx workbook. Unpack it if it is an archive, or save it as CSV."
            ) from None
    if len(sheets) > 1:
        table.notes.append(f'Only the sheet "{title}" was read.')
    return table


def _contest(sheets: dict[str, Any], source: str, options: ReadOptions) -> Table | None:
    """Sheets with one layout that compare algorithms, as one table with a column for the sheet's name."""
    if len(sheets) < 2 or options.header:
        return None
    layouts: dict[tuple[str, ...], dict[str, int]] = {}
    for title, sheet in sheets.items():
        rows = [_text(row, ".") for row in islice(_values(sheet), _SAMPLE_ROWS)]
        with suppress(NotALogError):
            index = find_header(rows, source)
            layouts.setdefault(tuple(rows[index][: span(rows[index])]), {})[title] = index
    header, alike = max(layouts.items(), key=lambda layout: len(layout[1]), default=((), {}))
    if len(alike) < 2:
        return None
    if any(map(contests.names_algorithms, header)) or sum(map(contests.is_an_algorithm, header)) > 1:
        role = None if "problem" in map(names.key, header) else "problem"
    else:
        role = "algorithm" if 2 * sum(map(contests.is_an_algorithm, alike)) > len(alike) else None
    if not role:
        return None
    decimal, width = options.decimal or ".", len(header)
    body = (
        [title, *(_text(row, decimal) + [""] * width)[:width]]
        for title, index in alike.items()
        for row in islice(_values(sheets[title]), index + 1, None)
        if any(cell is not None for cell in row)
    )
    table = Table(source, "row of all the sheets")
    table.fill([role, *header], batches_of(body, width + 1), decimal, options)
    table.notes.append(f"Each of the sheets {quoted(alike)} was taken as one {role}.")
    return table


def _chosen(sheets: dict[str, Any], source: str, options: ReadOptions) -> str:
    if options.sheet:
        return lookup.find(options.sheet, list(sheets), source, "--sheet")
    logs = [title for title, sheet in sheets.items() if _holds_log(sheet, options)]
    if len(logs) > 1:
        raise InputError(f"{source} has tables on the sheets {quoted(logs)}. Choose one with --sheet.")
    return logs[0] if logs else next(iter(sheets))


def _holds_log(sheet: Any, options: ReadOptions) -> bool:
    rows = [_text(row, ".") for row in islice(_values(sheet), _SAMPLE_ROWS)]
    try:
        header = rows[find_header(rows, "")]
    except NotALogError:
        return False
    return (
        bool(named_columns(options, header))
        if options.fitness or options.objectives
        else any(map(names.is_known, header))
    )


def _values(sheet: Any) -> Iterator[tuple[object, ...]]:
    sheet.reset_dimensions()  # some writers state a wrong size, which would cut the table short
    done = 0
    try:
        for row in sheet.iter_rows(values_only=True):
            yield row
            done += 1
    except ValueError:
        raise InputError(
            f'Row {done + 1} of the sheet "{sheet.title}" holds a number that a workbook cannot, such as '
            "NaN. Leave that cell blank, or write the log as CSV."
        ) from None


def _unsaved_formulas(path: Path, sheet: Any, options: ReadOptions) -> list[str]:
    """A script writes formulas without their values. That is refused in a vital column, and else noted."""
    import openpyxl

    head = list(islice(_values(sheet), _SAMPLE_ROWS))
    if not any(None in row for row in head):
        return []
    with path.open("rb") as file:
        formulas = openpyxl.load_workbook(file, read_only=True)[sheet.title]
        written = list(islice(_values(formulas), _SAMPLE_ROWS))
    blank: dict[int, int] = {}
    saved = set()
    for row, (values, cells) in enumerate(zip(head, written, strict=False)):
        for column, (value, cell) in enumerate(zip(values, cells, strict=False)):
            if isinstance(cell, str) and cell.startswith("="):
                if value is None:
                    blank.setdefault(column, row)
                else:
                    saved.add(column)
    notes = []
    for column, row in blank.items():
        if column in saved:
            continue  # a formula may well give a blank
        above = [str(cell) for cells in head[:row] for cell in cells[column : column + 1] if cell]
        note = (
            f"{path.name}, row {row + 1}, column {column + 1} holds a formula whose value was never saved. "
            "Open the workbook in a spreadsheet program and save it, or write values instead."
        )
        if any(map(names.is_known, above)) or named_columns(options, above):
            raise InputError(note)
        notes.append(note)
    return notes


def _text(row: tuple[object, ...], decimal: str) -> list[str]:
    return [
        repr(cell).replace(".", decimal) if isinstance(cell, float) else "" if cell is None else str(cell)
        for cell in row
    ]


def _read_sheet(sheet: Any, source: str, options: ReadOptions) -> Table:
    values = _values(sheet)
    head = list(islice(values, _SAMPLE_ROWS))
    rows = [_text(row, ".") for row in head]
    index = options.header - 1 if options.header else find_header(rows, source)
    if index >= len(rows) or not span(rows[index]):
        raise beyond_the_table(source, index + 1)
    width = max(map(span, rows[index:]))
    typed = (cell for row in head[index + 1 :] for cell in row if isinstance(cell, str))
    decimal = options.decimal or decimal_mark(typed, source, "")
    body = ((_text(row, decimal) + [""] * width)[:width] for row in chain(head[index + 1 :], values))
    table = Table(source, first=index + 2)
    table.fill((rows[index] + [""] * width)[:width], batches_of(body, width), decimal, options)
    return table


FORMAT = Format(
    recognises=lambda path, options: starts_with(path, b"PK\x03\x04") and path.suffix != ".parquet",
    read=_read,
    endings=(".xlsx", ".xlsm"),
)
