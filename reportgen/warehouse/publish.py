"""Writing the warehouse: a changed copy takes the old file's place, so a reader never sees half of it."""

import csv
import itertools
import re
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import pyarrow as pa

from reportgen.store.atomic import commit
from reportgen.store.folder import Folder
from reportgen.store.results import read_tables
from reportgen.store.trajectories import is_readable
from reportgen.warehouse import schema
from reportgen.warehouse.arrow import from_rows, insert
from reportgen.warehouse.connection import (
    FORMAT_VERSION,
    Connection,
    Row,
    connect,
    copy_database,
    fetch,
    log_of,
    paths_from,
    where_pair,
)
from reportgen.warehouse.problems import rebuild_problem
from reportgen.warehouse.schema import literal

BATCH_BYTES = 32_000_000
HERE = Path(__file__).parent
Names = tuple[str, str]


@dataclass(frozen=True)
class Failure:
    algorithm: str | None  # None for recorded runs that could not be read
    problem: str | None
    message: str
    is_bad_input: bool = field(default=False, compare=False)

    def for_publishing(self) -> "Failure":
        """Without the folders of its paths, which a published site should not give away."""
        return replace(
            self, message=re.sub(r"(?<![\w:/])(?:[A-Z]:\\|/)(?:[^\s/\\:,\"']+[/\\])+", "", self.message)
        )


@dataclass(frozen=True)
class Update:
    results: dict[Names, Path] = field(default_factory=dict)
    removed: Sequence[Names] = ()
    title: str | None = None  # None keeps what is there, as for the next two
    listed: Sequence[Names] | None = None
    failures: Sequence[Failure] | None = None


def publish(folder: Folder, update: Update) -> None:
    """The caller holds the folder for writing."""
    draft, is_new = folder.scratch / f"{uuid.uuid4().hex}.duckdb", not folder.warehouse.exists()
    if not is_new:
        copy_database(folder.warehouse, draft)
    with connect(threads=1) as connection:
        connection.execute(f"SET temp_directory = {literal(str(folder.scratch))}; SET memory_limit = '700MB'")
        connection.execute(
            f"ATTACH {literal(str(draft))} AS warehouse (STORAGE_VERSION 'v1.4.0'); USE warehouse"
        )
        if is_new:
            connection.execute(";".join(["BEGIN", *schema.creation_statements(), "COMMIT"]))
            insert(connection, "published", from_rows("published", _published()))
        _apply(connection, update)
        _define_solutions(connection, folder)
        connection.execute("CHECKPOINT warehouse")
    commit(draft, folder.warehouse)
    log_of(folder.warehouse).unlink(missing_ok=True)
    for path in update.results.values():
        path.unlink()


def _apply(connection: Connection, update: Update) -> None:
    before = _main_findings(connection)
    touched = {*update.results, *update.removed}
    _delete(connection, [names for names in touched if names in before])
    _insert_results(connection, [path for _, path in sorted(update.results.items())])
    if update.listed is not None:
        for pair in fetch(
            connection, "SELECT algorithm, problem, listed FROM pairs WHERE engine != 'recorded'"
        ):
            names = pair["algorithm"], pair["problem"]
            if pair["listed"] != (names in update.listed):
                connection.execute(f"UPDATE pairs SET listed = NOT listed WHERE {where_pair(*names)}")
                touched.add(names)
    connection.execute("BEGIN")
    for problem in sorted({problem for _, problem in touched}):
        rebuild_problem(connection, problem)
    connection.execute("DELETE FROM highlights; DELETE FROM changes")
    connection.execute((HERE / "highlights.sql").read_text(encoding="utf-8"))
    if before:
        changes = _changes(before, _main_findings(connection), sorted({*update.results, *update.removed}))
        insert(connection, "changes", from_rows("changes", changes))
    if update.failures is not None:
        connection.execute("DELETE FROM failures")
        failures = (
            {"algorithm": f.algorithm, "problem": f.problem, "message": f.message} for f in update.failures
        )
        insert(connection, "failures", from_rows("failures", failures))
    _stamp(connection, update.title)
    connection.execute("COMMIT")


def _delete(connection: Connection, pairs: Sequence[Names]) -> None:
    if pairs:
        listing = ", ".join(f"({literal(algorithm)}, {literal(problem)})" for algorithm, problem in pairs)
        for table in schema.in_scope("pair"):
            connection.execute(f"DELETE FROM {table} WHERE (algorithm, problem) IN (VALUES {listing})")


def _insert_results(connection: Connection, paths: Sequence[Path]) -> None:
    """In batches: one insert for each pair and table is slow, and all at once would grow with the study."""
    batch: dict[str, list[pa.Table]] = defaultdict(list)
    size = 0
    for path in paths:
        for name, table in read_tables(path).items():
            batch[name].append(table)
            size += table.nbytes
        if size > BATCH_BYTES or path == paths[-1]:
            connection.execute("BEGIN")
            for name, parts in batch.items():
                insert(connection, name, pa.concat_tables(parts))
            connection.execute("COMMIT")
            batch.clear()
            size = 0


def _main_findings(connection: Connection) -> dict[Names, dict[str, Row]]:
    found: dict[Names, dict[str, Row]] = defaultdict(dict)
    for row in fetch(
        connection,
        """SELECT algorithm, problem, topic, kind, variables FROM findings WHERE from_threshold = 0
        AND (topic IN ('outcome', 'path', 'structure') OR (topic = 'credit' AND threshold = 1))
          ORDER BY position""",
    ):
        found[row["algorithm"], row["problem"]][row["topic"]] = row
    return dict(found)


def _changes(
    before: dict[Names, dict[str, Row]], after: dict[Names, dict[str, Row]], pairs: list[Names]
) -> Iterator[Row]:
    for names in pairs:
        pair = {"algorithm": names[0], "problem": names[1]}
        if names not in before or names not in after:
            yield pair | {"change": "added" if names in after else "removed"}
            continue
        changed = [
            pair
            | {"change": "changed", "topic": topic, "old_kind": old["kind"], "new_kind": new["kind"]}
            | {"old_variables": old["variables"], "new_variables": new["variables"]}
            for topic, new in after[names].items()
            if (old := before[names].get(topic))
            and (old["kind"], set(old["variables"])) != (new["kind"], set(new["variables"]))
        ]
        yield from changed or [pair | {"change": "recomputed"}]


def _stamp(connection: Connection, title: str | None) -> None:
    (old,) = fetch(connection, "FROM meta") or [{"title": "Optimiser runs", "made_at": None}]
    row = {
        "format_version": FORMAT_VERSION,
        "reportgen_version": version("reportgen"),
        "title": title or old["title"],
        "made_at": datetime.now(UTC).replace(tzinfo=None, microsecond=0),
        "previous_made_at": old["made_at"],
        "revision": uuid.uuid4().hex,
    }
    connection.execute("DELETE FROM meta")
    insert(connection, "meta", from_rows("meta", [row]))


def _define_solutions(connection: Connection, folder: Folder) -> None:
    table = schema.tables()["solutions"]
    files = fetch(
        connection, "SELECT x_type, path FROM trajectory_files ORDER BY x_type, problem, algorithm, path"
    )
    columns = ", ".join(f'"{c.name}"::{c.type} AS "{c.name}"' for c in table.columns)
    # A lost file is reported by the plan; it must not keep the other pairs out of SQL.
    present = [file for file in files if is_readable(folder.root / file["path"])]
    parts = [
        f"SELECT {columns} FROM read_parquet([{', '.join(literal(file['path']) for file in group)}])"
        for _, group in itertools.groupby(present, key=lambda file: file["x_type"])
    ]
    empty = "SELECT " + ", ".join(f'NULL::{c.type} AS "{c.name}"' for c in table.columns) + " WHERE false"
    with paths_from(connection, folder.root):
        connection.execute(f"CREATE OR REPLACE VIEW solutions AS {' UNION ALL '.join(parts) or empty}")
        connection.execute(";".join(schema.comment_statements(table)))


def _published() -> Iterator[Row]:
    for path in sorted((HERE / "published").glob("*.csv")):
        paper, _, source = path.stem.partition("_")
        for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines()):
            key = {
                "paper": paper,
                "source": source,
                "algorithm": row.pop("algorithm"),
                "problem": row.pop("problem"),
            }
            component = int(row.pop("component")) if "component" in row else None
            for measure, value in row.items():
                yield key | {"component": component, "measure": measure, "value": float(value)}
