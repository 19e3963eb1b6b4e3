"""Opening the warehouse for reading."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import duckdb

from reportgen.core.errors import InputError
from reportgen.warehouse.schema import literal

FORMAT_VERSION = 1
Connection = duckdb.DuckDBPyConnection
Row = dict[str, Any]


def connect(threads: int | None = None) -> Connection:
    """An empty database to attach to. Connecting by path would share any stale instance in this process."""
    config: dict[str, Any] = {"autoinstall_known_extensions": False, "python_enable_replacements": False}
    connection = duckdb.connect(":memory:", config=config | ({"threads": threads} if threads else {}))
    connection.execute("SET enable_progress_bar = false")
    return connection


def log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.wal")


def copy_database(source: Path, target: Path) -> None:
    """With the log, in which a client that has it open for writing may hold changes."""
    shutil.copyfile(source, target)
    if log_of(source).exists():
        shutil.copyfile(log_of(source), log_of(target))


@contextmanager
def open_warehouse(path: Path, threads: int | None = 1) -> Iterator[Connection]:
    """Read-only. One thread makes sums repeatable, and is quickest for the site's small queries."""
    if not path.is_file():
        raise InputError(
            f"{path}: there is no warehouse. Make one with `reportgen run`, or point --out to it."
        )
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="reportgen-")))
        connection = stack.enter_context(connect(threads))
        try:
            try:
                connection.execute(
                    f"ATTACH {literal(str(path.resolve()))} AS warehouse (TYPE duckdb, READ_ONLY)"
                )
            except duckdb.IOException as error:
                if "lock" not in str(error):
                    raise
                # A client has it open for writing, which is the default in most of them.
                copy_database(path, scratch / path.name)
                connection.execute(f"ATTACH {literal(str(scratch / path.name))} AS warehouse (READ_ONLY)")
            connection.execute("USE warehouse")
            version = connection.execute("SELECT format_version FROM meta").fetchall()[0][0]
        except (duckdb.Error, IndexError) as error:
            raise InputError(
                f"{path} is damaged, or is not a reportgen warehouse ({str(error).splitlines()[0]}). "
                "Move it away, or use another --out."
            ) from None
        if version > FORMAT_VERSION:
            raise InputError(
                f"{path} has format {version}, which is newer than this release's format {FORMAT_VERSION}. "
                "It was left untouched. Upgrade reportgen."
            )
        connection.execute(f"SET temp_directory = {literal(str(scratch))}")
        stack.enter_context(paths_from(connection, path.parent))
        yield connection


@contextmanager
def paths_from(connection: Connection, root: Path) -> Iterator[None]:
    """Let the relative paths in the view `solutions` resolve against `root`."""
    with ExitStack() as stack:
        root = root.resolve()
        # The setting is a comma-separated list of glob patterns, so such a path needs a plain alias.
        if any(character in str(root) for character in ",*?["):
            alias = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="reportgen-")), "root")
            alias.symlink_to(root, target_is_directory=True)
            root = alias
        connection.execute(f"SET file_search_path = {literal(str(root))}")
        yield


def fetch(connection: Connection, query: str) -> list[Row]:
    """The rows as dictionaries, with JSON columns decoded."""
    cursor = connection.execute(query)
    names = [column[0] for column in cursor.description]
    rows = [dict(zip(names, values, strict=True)) for values in cursor.fetchall()]
    for name in (column[0] for column in cursor.description if str(column[1]) == "JSON"):
        for row in rows:
            row[name] = row[name] and json.loads(row[name])
    return rows


def where_pair(algorithm: str, problem: str) -> str:
    return f"algorithm = {literal(algorithm)} AND problem = {literal(problem)}"
