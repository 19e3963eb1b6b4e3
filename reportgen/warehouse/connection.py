"""Opening the warehouse for reading."""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import duckdb

from reportgen.core.containment import is_damage
from reportgen.core.errors import InputError
from reportgen.core.shell import command_line
from reportgen.store.folder import FORMAT_VERSION, Folder, newer_format
from reportgen.store.sharing import InUse, patiently
from reportgen.warehouse.schema import literal

Connection = duckdb.DuckDBPyConnection
Row = dict[str, Any]
# Windows gives its reason in the user's language, so only DuckDB's own words can be matched.
_HELD = ("Could not set lock", "Cannot open file", "already open in")


class DamagedWarehouse(InputError):
    def __init__(self, path: Path, error: Exception) -> None:
        super().__init__(
            f"{path} is damaged, or is not a reportgen warehouse ({str(error).splitlines()[0]}). "
            + (_remedy(path) or "Use another --out.")
        )


def _remedy(path: Path) -> str | None:
    command = command_line(["reportgen", "rebuild", "--out", str(path.parent)])
    return f"`{command}` makes it again from the stored runs." if Folder(path.parent).holds_runs else None


def check_present(path: Path) -> None:
    if not path.is_file():
        remedy = _remedy(path) or "Make one with `reportgen run`, or point --out to it."
        raise InputError(f"{path}: there is no warehouse. {remedy}")


def is_held(error: duckdb.Error) -> bool:
    """Whether another process has it open for writing."""
    return isinstance(error, duckdb.IOException) and any(words in str(error) for words in _HELD)


def open_for_writing(path: Path) -> InUse:
    return InUse(
        f"{path} is open for writing in another connection, whose changes would be lost if reportgen went "
        "on. Close that connection, or open it read-only, then run the same command again."
    )


@contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        if is_damage(error):
            raise DamagedWarehouse(path, error) from None
        raise


def connect(threads: int | None = None) -> Connection:
    """An empty database to attach to. Connecting by path would share any stale instance in this process."""
    config: dict[str, Any] = {"autoinstall_known_extensions": False, "python_enable_replacements": False}
    connection = duckdb.connect(":memory:", config=config | ({"threads": threads} if threads else {}))
    connection.execute("SET enable_progress_bar = false")
    return connection


def log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.wal")


def remove_log(path: Path) -> None:
    patiently(path, lambda: log_of(path).unlink(missing_ok=True))


def temporary_folder(stack: ExitStack) -> Path:
    """Windows may refuse to remove it, which must not undo the work."""
    folder = tempfile.TemporaryDirectory(prefix="reportgen-", ignore_cleanup_errors=True)
    return Path(stack.enter_context(folder))


def copy_database(source: Path, target: Path) -> None:
    """With the log, in which a client that has it open for writing may hold changes."""
    patiently(source, lambda: shutil.copyfile(source, target))
    remove_log(target)
    if log_of(source).exists():
        patiently(source, lambda: shutil.copyfile(log_of(source), log_of(target)))


@contextmanager
def open_warehouse(path: Path, threads: int | None = 1) -> Iterator[Connection]:
    """Read-only. One thread makes sums repeatable, and is quickest for the site's small queries."""
    check_present(path)
    with ExitStack() as stack:
        scratch = temporary_folder(stack)
        connection = stack.enter_context(connect(threads))
        try:
            try:
                connection.execute(
                    f"ATTACH {literal(str(path.resolve()))} AS warehouse (TYPE duckdb, READ_ONLY)"
                )
            except duckdb.IOException as error:
                if not is_held(error):
                    raise
                # A client has it open for writing, which is the default in most of them.
                copy_database(path, scratch / path.name)
                connection.execute(f"ATTACH {literal(str(scratch / path.name))} AS warehouse (READ_ONLY)")
            connection.execute("USE warehouse")
            version = connection.execute("SELECT format_version FROM meta").fetchall()[0][0]
        except duckdb.ResourceInUseException:  # in this process, which would lose its lock by making a copy
            raise open_for_writing(path) from None
        except (duckdb.Error, IndexError) as error:
            raise DamagedWarehouse(path, error) from None
        if version > FORMAT_VERSION:
            raise newer_format(path, version)
        connection.execute(f"SET temp_directory = {literal(str(scratch))}")
        stack.enter_context(paths_from(connection, path.parent))
        stack.enter_context(reporting_damage(path))
        yield connection


@contextmanager
def paths_from(connection: Connection, root: Path) -> Iterator[None]:
    """Let the relative paths in the view `solutions` resolve against `root`."""
    with ExitStack() as stack:
        root = root.resolve()
        # The setting is a comma-separated list of glob patterns, so such a path needs a plain alias.
        # So does one like run=7, which the view of format 1 takes for a column.
        if any(character in str(root) for character in ",*?[="):
            alias = temporary_folder(stack) / "root"
            _link(alias, root)
            root = alias
        connection.execute(f"SET file_search_path = {literal(str(root))}")
        yield


def _link(alias: Path, root: Path) -> None:
    try:
        try:
            alias.symlink_to(root, target_is_directory=True)
        except OSError:
            if sys.platform == "win32":  # where a symbolic link needs privileges, and a junction does not
                import _winapi

                _winapi.CreateJunction(str(root), str(alias))
                alias.stat()  # a junction cannot lead to a network drive
            else:
                raise
    except OSError as error:
        raise InputError(
            f"{root}: DuckDB cannot read from a path with any of , * ? [ = in it, and no link to it could "
            f"be made ({error.strerror}). Rename the folder, or use another --out."
        ) from None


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
