"""The user's own read-only queries."""

import csv
import json
import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any, TextIO

import duckdb

from reportgen.core.errors import InputError
from reportgen.warehouse.connection import Connection, open_warehouse

TABLE_ROWS = 1000


def check_reading(connection: Connection, query: str) -> None:
    statements = connection.extract_statements(query)
    if len(statements) != 1:
        raise InputError(f"The query holds {len(statements)} statements. Give exactly one.")
    # EXPLAIN ANALYZE runs its statement, so what follows it must only read too.
    words = statements[0].query.split(maxsplit=2)
    if statements[0].type == duckdb.StatementType.EXPLAIN:
        skipped = 2 if len(words) == 3 and words[1].upper() in ("ANALYZE", "ANALYSE") else 1
        check_reading(connection, " ".join(words[skipped:]))
    elif statements[0].type != duckdb.StatementType.SELECT:
        raise InputError("The warehouse is read-only here. Give a query that only reads, such as a SELECT.")


def print_query(warehouse: Path, query: str, style: str, out: TextIO) -> int | None:
    """Returns how many rows a table showed if it left some out."""
    with open_warehouse(warehouse, threads=None) as connection:
        try:
            check_reading(connection, query)
            cursor = connection.execute(query)
            names = [column[0] for column in cursor.description]
            if style == "table":
                first = cursor.fetchmany(TABLE_ROWS + 1)
                _print_table(names, first[:TABLE_ROWS], out)
                return TABLE_ROWS if len(first) > TABLE_ROWS else None
            rows = (row for batch in iter(lambda: cursor.fetchmany(10_000), []) for row in batch)
            (_print_json if style == "json" else _print_csv)(names, rows, out)
        except duckdb.Error as error:
            raise InputError(f"The query failed: {error}\nSHOW TABLES lists the tables.") from None
    return None


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return {key: _plain(item) for key, item in value.items()} if isinstance(value, dict) else value


def as_json(value: Any) -> str:
    return json.dumps(_plain(value), ensure_ascii=False, default=str)


def spreadsheet_cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    if isinstance(value, list | tuple | dict):
        return as_json(value)
    return (
        f"'{value}"
        if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
        else value
    )


def _print_csv(names: Sequence[str], rows: Iterator[Sequence[Any]], out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(spreadsheet_cell, names))
    writer.writerows(map(spreadsheet_cell, row) for row in rows)


def _print_json(names: Sequence[str], rows: Iterator[Sequence[Any]], out: TextIO) -> None:
    keys = [f"{name}_{names[:n].count(name)}" if name in names[:n] else name for n, name in enumerate(names)]
    out.write("[")
    for index, row in enumerate(rows):
        out.write((",\n " if index else "") + as_json(dict(zip(keys, row, strict=True))))
    out.write("]\n")


def _print_table(names: Sequence[str], rows: Sequence[Sequence[Any]], out: TextIO) -> None:
    def text(value: Any) -> str:
        return "NULL" if value is None else as_json(value) if isinstance(value, list | dict) else str(value)

    cells = [list(names), *([text(value) for value in row] for row in rows)]
    widths = [max(len(row[column]) for row in cells) for column in range(len(names))]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        out.write(
            "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() + "\n"
        )
