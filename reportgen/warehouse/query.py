"""The user's own read-only queries."""

import csv
import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any, TextIO, TypeVar

import duckdb

from reportgen.core.containment import is_damage
from reportgen.core.errors import InputError
from reportgen.warehouse.connection import Connection, open_warehouse

T = TypeVar("T")
TABLE_ROWS = 1000
POLL_SECONDS = 0.1
_WORD = re.compile(rb"\w+|.")
_READING = {b"SELECT", b"FROM", b"WITH", b"PIVOT", b"PIVOT_WIDER", b"UNPIVOT", b"VALUES", b"TABLE", b"("}
_READING |= {b"DESCRIBE", b"SUMMARIZE"}
_WRITING = {b"INSERT", b"UPDATE", b"DELETE", b"MERGE", b"COPY", b"CREATE"}


def check_reading(connection: Connection, query: str) -> None:
    statements = connection.extract_statements(query)
    if len(statements) != 1:
        raise InputError(f"The query holds {len(statements)} statements. Give exactly one.")
    text, kind = statements[0].query.encode(), statements[0].type
    marks = [(start, token) for start, token in duckdb.tokenize(text.decode()) if token.name != "comment"]
    words = [
        match[0].upper()
        if token.name in ("keyword", "operator") and (match := _WORD.match(text, start))
        else b""
        for start, token in marks
    ]
    if words[0] == b"EXPLAIN":
        # With ANALYZE the statement is run, so it must only read too.
        inner = 2 if words[1] in (b"ANALYZE", b"ANALYSE") else 1
        if words[inner] == b"(" and words[inner + 1] not in _READING:
            inner = words.index(b")") + 1
        check_reading(connection, text[marks[inner][0] :].decode())
    elif kind != duckdb.StatementType.SELECT and not (
        # A PIVOT counts as several statements, since it first looks up its columns.
        kind.name == "MULTI" and words[0] in _READING and not _WRITING.intersection(words)
    ):
        raise InputError("The warehouse is read-only here. Give a query that only reads, such as a SELECT.")


@contextmanager
def running(connection: Connection, query: str) -> Iterator[None]:
    """Around a user's query, and the fetching of its rows."""
    try:
        check_reading(connection, query)
        yield
    except duckdb.Error as error:
        if is_damage(error):
            raise
        remedy = "SHOW TABLES lists the tables."
        if "trajectories/" in str(error) and ".parquet" in str(error):
            remedy = "That stored file is damaged or missing. Restore it, or import or run its pair again."
        raise InputError(f"The query failed: {error}\n{remedy}") from None


def _interruptibly(connection: Connection, call: Callable[[], T]) -> T:
    """With several threads, DuckDB may answer Ctrl-C only once the query ends, unless it is told to stop."""
    with ThreadPoolExecutor(1) as pool:
        try:
            future = pool.submit(call)
            while not wait([future], POLL_SECONDS).done:  # Windows hears nothing in an endless wait
                pass
        except KeyboardInterrupt:
            after = pool.submit(lambda: None)
            while not wait([after], POLL_SECONDS).done:  # again, as the query may not have begun
                connection.interrupt()
            raise
        return future.result()


def print_query(warehouse: Path, query: str, style: str, out: TextIO) -> int | None:
    """Returns how many rows a table showed if it left some out."""
    with open_warehouse(warehouse, threads=None) as connection, running(connection, query):
        cursor = _interruptibly(connection, lambda: connection.execute(query))

        def fetch(most: int = 10_000) -> list[tuple[Any, ...]]:
            return _interruptibly(connection, lambda: cursor.fetchmany(most))

        names = [column[0] for column in cursor.description]
        if style == "table":
            first = fetch(TABLE_ROWS + 1)
            _print_table(names, first[:TABLE_ROWS], out)
            return TABLE_ROWS if len(first) > TABLE_ROWS else None
        rows = (row for batch in iter(fetch, []) for row in batch)
        (_print_json if style == "json" else _print_csv)(names, rows, out)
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
