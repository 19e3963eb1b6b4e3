"""Tables from records, which are dictionaries that may be nested."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read.limits import check_size
from reportgen.read.logs import NotALogError
from reportgen.read.parsing.table import Table, batches_of

_DEEPEST = 20


def flattened(record: Mapping[Any, Any], source: str, prefix: str = "", depth: int = 0) -> dict[str, Any]:
    """Nested keys joined by dots."""
    if depth > _DEEPEST:
        raise InputError(f"{source} is nested more than {_DEEPEST} deep. Save flatter records.")
    flat: dict[str, Any] = {}
    for key, value in record.items():
        name = f"{prefix}{key}"
        inner = flattened(value, source, name + ".", depth + 1) if isinstance(value, dict) else {name: value}
        if twice := [title for title in inner if title in flat]:
            raise InputError(f'{source} has two values named "{twice[0]}". Give each its own name.')
        flat |= inner
    return flat


def fill_from_records(table: Table, records: Sequence[Mapping[str, Any]], options: ReadOptions) -> Table:
    rows = [flattened(record, table.source) for record in records]
    header = list(dict.fromkeys(name for row in rows for name in row))
    if not header:
        raise NotALogError(f"{table.source} holds no values. Give a log with a record per solution.")
    check_size(table.source, len(rows), len(header))
    decimal = options.decimal or "."
    cells = ([_cell(row.get(name), decimal) for name in header] for row in rows)
    table.fill([_encodable(name) for name in header], batches_of(cells, len(header)), decimal, options)
    return table


def _cell(value: object, decimal: str) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return repr(value).replace(".", decimal)
    if isinstance(value, list):
        return json.dumps(value, default=str)
    return "" if value is None else _encodable(str(value))


def _encodable(text: str) -> str:
    """JSON may spell half a surrogate pair, which Arrow refuses."""
    return text if text.isascii() else text.encode(errors="replace").decode()
