"""JSON and JSON Lines of no known tool: records, or a dictionary of columns."""

from pathlib import Path
from typing import Any

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read.formats.base import Format
from reportgen.read.logs import NotALogError
from reportgen.read.parsing.documents import opening, read_documents
from reportgen.read.parsing.records import fill_from_records, flattened
from reportgen.read.parsing.table import Table
from reportgen.read.phrases import quoted

_ENDINGS = (".json", ".jsonl", ".ndjson")


def _read(path: Path, options: ReadOptions) -> Table:
    found = read_documents(path, options)
    table = Table(path.name, unit="record", notes=found.notes)
    records = found.values if len(found.values) > 1 else _records(found.values[0], table)
    for index, record in enumerate(records):
        if not isinstance(record, dict):
            place = f"line {found.lines[index]}" if len(found.values) > 1 else f"item {index + 1}"
            raise (InputError if index else NotALogError)(
                f"{path.name}, {place} is not a record. Write each solution as an object, such as "
                '{"x": 1, "loss": 2}.'
            )
    return fill_from_records(table, records, options)


def _records(document: Any, table: Table) -> list[Any]:
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        return [document]
    if document and all(_is_indexed(column) for column in document.values()):  # as pandas writes by default
        rows = sorted({row for column in document.values() for row in column}, key=int)
        return [{name: column.get(row) for name, column in document.items()} for row in rows]
    if _is_indexed(document):
        return [document[row] for row in sorted(document, key=int)]
    flat = flattened(document, table.source)
    lists = {name: value for name, value in flat.items() if isinstance(value, list) and value}
    nested = [name for name, value in lists.items() if isinstance(value[0], dict)]
    lengths = {len(value) for value in lists.values()}
    if len(lengths) == 1 and len(lists) > 1:
        used = list(lists)
        records = [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    elif len(nested) == 1:
        used, records = nested, lists[nested[0]]
    else:
        cause = f"its lists {quoted(lists)} differ in length" if len(lengths) > 1 else "it is one object"
        raise NotALogError(
            f"{table.source} holds no table: {cause}. Save a list with a record per solution, or columns "
            "of one length."
        )
    if others := [name for name in flat if name not in used]:
        table.notes.append(f"Nothing was read from {quoted(others)}.")
    return records


def _is_indexed(value: object) -> bool:
    return isinstance(value, dict) and bool(value) and all(key.isdecimal() and len(key) < 19 for key in value)


FORMAT = Format(
    recognises=lambda path, options: path.suffix.lower() in _ENDINGS or bool(opening(path, options)),
    read=_read,
    endings=_ENDINGS,
)
