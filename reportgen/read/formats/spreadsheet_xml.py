"""The XML spreadsheet of Excel 2003, which MetaTrader still writes."""

from pathlib import Path
from xml.etree import ElementTree

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read.formats.base import Format
from reportgen.read.limits import check_size
from reportgen.read.parsing.documents import laid_out_by
from reportgen.read.parsing.header import beyond_the_table, find_header, span
from reportgen.read.parsing.table import Table, batches_of
from reportgen.read.tools import lookup

_SPACE = "urn:schemas-microsoft-com:office:spreadsheet"
_IN = f"{{{_SPACE}}}"
_SAMPLE_ROWS = 300


def _is_workbook(path: Path) -> bool:
    if path.suffix.lower() not in (".xml", ".xls") or not path.is_file():
        return False
    with path.open("rb") as file:
        return _SPACE.encode() in file.read(2048)


def _cells(row: ElementTree.Element, source: str) -> list[str]:
    cells: list[str] = []
    for cell in row.iterfind(_IN + "Cell"):
        place = int(cell.get(_IN + "Index", len(cells) + 1))  # given after blanks, which are not written
        merged = int(cell.get(_IN + "MergeAcross", 0))
        check_size(source, 0, place + merged)
        data = cell.find(_IN + "Data")
        text = "" if data is None else "".join(data.itertext())
        cells += [""] * (place - 1 - len(cells)) + [text] + [""] * merged
    return cells


def _read(path: Path, options: ReadOptions) -> Table:
    try:
        book = ElementTree.parse(path)
    except ElementTree.ParseError as error:
        raise InputError(f"{path.name} is not whole XML ({error}). Export it again.") from None
    with laid_out_by("a spreadsheet", path.name):
        sheets = {sheet.get(_IN + "Name", ""): sheet for sheet in book.iterfind(_IN + "Worksheet")}
        titles = list(sheets)
        title = lookup.find(options.sheet, titles, path.name, "--sheet") if options.sheet else titles[0]
        rows = [_cells(row, path.name) for row in sheets[title].iter(_IN + "Row")]
    index = options.header - 1 if options.header else find_header(rows[:_SAMPLE_ROWS], path.name)
    if index >= len(rows) or not span(rows[index]):
        raise beyond_the_table(path.name, index + 1)
    width = max(map(span, rows[index:]))
    header, *body = ((row + [""] * width)[:width] for row in rows[index:])
    table = Table(path.name, first=index + 2)
    table.fill(header, batches_of(body, width), ".", options)
    if len(sheets) > 1:
        table.notes.append(f'Only the sheet "{title}" was read.')
    return table


FORMAT = Format(recognises=lambda path, options: _is_workbook(path), read=_read, leads=_is_workbook)
