"""Writing the warehouse: a changed copy takes the old file's place, so a reader never sees half of it."""

import shutil
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pyarrow as pa

from reportgen.core.cores import usable_cores
from reportgen.core.runs import Names
from reportgen.store.atomic import commit
from reportgen.store.folder import Folder
from reportgen.store.trajectories import is_intact, lacking_lists, x_type
from reportgen.warehouse.arrow import insert
from reportgen.warehouse.connection import (
    Connection,
    connect,
    copy_database,
    fetch,
    log_of,
    paths_from,
    remove_log,
    reporting_damage,
    temporary_folder,
)
from reportgen.warehouse.schema import Schema, Table, comment_statements, in_scope, literal, quoted
from reportgen.warehouse.writers import check_unchanged, state_of, without_writers

BATCH_BYTES = 32_000_000


@contextmanager
def changed_copy(source: Path | None, copy: Path) -> Iterator[Connection]:
    """A connection that writes to a copy of `source`, or to an empty database."""
    if source:
        copy_database(source, copy)
    with connect(threads=1) as connection, reporting_damage(source or copy):
        connection.execute(f"SET temp_directory = {literal(str(copy.parent))}; SET memory_limit = '700MB'")
        # An unfinished copy is thrown away, so it needs no log, and each checkpoint compresses tables anew.
        connection.execute("SET checkpoint_threshold = '256MB'")
        options = "STORAGE_VERSION 'v1.4.0', RECOVERY_MODE no_wal_writes"
        connection.execute(f"ATTACH {literal(str(copy))} AS warehouse ({options}); USE warehouse")
        yield connection
        connection.execute("CHECKPOINT warehouse")


@contextmanager
def drafting(folder: Folder, start: Callable[[Path], object] | None = None) -> Iterator[Connection]:
    """What is written here becomes the warehouse at the end. The caller holds the folder.

    `start` writes the file to begin from, if that is not a copy of the warehouse.
    """
    with without_writers(folder.warehouse):
        before = state_of(folder.warehouse)
    with ExitStack() as stack:
        draft = place = folder.scratch / f"{uuid.uuid4().hex}.duckdb"
        if "?" in str(draft):  # DuckDB would take the rest for a URL's query in naming its log
            place = temporary_folder(stack) / draft.name
        if start:
            start(place)
        is_copy = not start and folder.warehouse.exists()
        with changed_copy(folder.warehouse if is_copy else None, place) as connection:
            yield connection
        shutil.move(place, draft)
    with without_writers(folder.warehouse):
        check_unchanged(folder.warehouse, before)
        has_log = log_of(folder.warehouse).exists()
        if start:
            remove_log(folder.warehouse)
        commit(draft, folder.warehouse)
        if has_log:  # else any log is that of a client which has just opened the new file
            remove_log(folder.warehouse)


def clear(connection: Connection, schema: Schema, sparing: Sequence[Names]) -> None:
    """Empty our tables, but for the rows of these pairs."""
    for table in schema.values():
        is_spared = sparing and table.scope == "pair"
        if table.scope != "view":
            where = f"WHERE NOT coalesce({_among(sparing)}, false)" if is_spared else ""
            connection.execute(f"DELETE FROM {table.name} {where}")


def _among(pairs: Sequence[Names]) -> str:
    listing = ", ".join(f"({literal(algorithm)}, {literal(problem)})" for algorithm, problem in pairs)
    return f"(algorithm, problem) IN (VALUES {listing})"


def delete_pairs(connection: Connection, schema: Schema, pairs: Sequence[Names]) -> None:
    for table in in_scope(schema, "pair") if pairs else ():
        connection.execute(f"DELETE FROM {table} WHERE {_among(pairs)}")


def insert_pairs(connection: Connection, pairs: Iterable[Mapping[str, pa.Table]]) -> None:
    """In batches: one insert for each pair and table is slow, and all at once would grow with the study."""
    batch: dict[str, list[pa.Table]] = defaultdict(list)

    def flush() -> None:
        connection.execute("BEGIN")
        for name, parts in batch.items():
            insert(connection, name, pa.concat_tables(parts))
        connection.execute("COMMIT")
        batch.clear()

    size = 0
    for tables in pairs:
        for name, table in tables.items():
            batch[name].append(table)
            size += table.nbytes
        if size > BATCH_BYTES:
            flush()
            size = 0
    flush()


def _layout(path: Path, is_doubted: bool) -> tuple[str, frozenset[str]] | None:
    """None for a lost file, which is reported elsewhere. It must not keep the other pairs out of SQL."""
    try:
        return None if is_doubted and not is_intact(path) else (x_type(path), lacking_lists(path))
    except (OSError, pa.ArrowException):
        return None


def define_solutions(connection: Connection, folder: Folder, view: Table, is_doubted: bool = False) -> None:
    """If the store `is_doubted`, each file is read whole, and not just its footer."""
    files = fetch(connection, "SELECT path FROM trajectory_files ORDER BY x_type, problem, algorithm, path")
    groups: dict[tuple[str, frozenset[str]], list[str]] = defaultdict(list)
    with ThreadPoolExecutor(usable_cores()) as pool:
        layouts = pool.map(lambda file: _layout(folder.root / file["path"], is_doubted), files)
    for file, layout in zip(files, layouts, strict=True):
        if layout:
            groups[layout].append(literal(file["path"]))

    def columns(lacking: frozenset[str]) -> str:
        held = (c.name not in lacking for c in view.columns)
        return ", ".join(
            f"{quoted(c.name) if is_held else 'NULL'}::{c.type} AS {quoted(c.name)}"
            for c, is_held in zip(view.columns, held, strict=True)
        )

    # Hive partitioning would take a folder such as run=7 in the path for a column.
    parts = [
        f"SELECT {columns(lacking)} FROM read_parquet([{', '.join(paths)}], hive_partitioning = false)"
        for (_, lacking), paths in groups.items()
    ]
    empty = "SELECT " + ", ".join(f'NULL::{c.type} AS "{c.name}"' for c in view.columns) + " WHERE false"
    with paths_from(connection, folder.root):
        connection.execute(f"CREATE OR REPLACE VIEW solutions AS {' UNION ALL '.join(parts) or empty}")
        connection.execute(";".join(comment_statements(view)))
