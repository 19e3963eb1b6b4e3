"""Excel workbooks."""

import warnings
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read import names
from reportgen.read.formats.base import Format, starts_with
from reportgen.read.logs import NotALogError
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
            title = _chosen(sheets, path.name, options)
            table = _read_sheet(sheets[title], path.name, options)
        except (KeyError, zipfile.BadZipFile, ParseError):
            raise NotALogError(
                f"{path.name} is not a whole xlsx workbook. Unpack it if it is an archive, or save it as CSV."
            ) from None
    if len(sheets) > 1:
        table.notes.append(f'Only the sheet "{title}" was read.')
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
        bool(lookup.matching(options.fitness, header))
        if options.fitness
        else any(map(names.is_known, header))
    )


def _values(sheet: Any) -> Iterator[tuple[object, ...]]:
    sheet.reset_dimensions()  # some writers state a wrong size, which would cut the table short
    yield from sheet.iter_rows(values_only=True)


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
