"""What users have added to the warehouse, kept while our own rows are written again."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from reportgen.warehouse.connection import Connection, connect
from reportgen.warehouse.schema import Schema, literal, quoted
from reportgen.warehouse.upgrade import own_columns


def _tables(connection: Connection, database: str) -> dict[tuple[str, str], str]:
    """By schema and name, the columns that hold values."""
    rows = connection.execute(
        f"""SELECT c.schema_name, c.table_name, list(column_name ORDER BY column_index)
        FROM duckdb_columns() AS c JOIN duckdb_tables() USING (database_name, table_oid)
        WHERE database_name = {literal(database)} AND NOT is_generated GROUP BY ALL ORDER BY ALL"""
    ).fetchall()
    return {(schema, name): ", ".join(map(quoted, columns)) for schema, name, columns in rows}


def _path(table: tuple[str, str]) -> str:
    return ".".join(map(quoted, table))


def is_sound(path: Path) -> bool:
    """DuckDB finds a bad block only when it reads it."""
    with suppress(duckdb.Error), connect() as connection:
        connection.execute(f"ATTACH {literal(str(path))} AS old (TYPE duckdb, READ_ONLY)")
        for table, columns in _tables(connection, "old").items():
            connection.execute(f"SELECT sum(hash({columns})) FROM old.{_path(table)}").fetchall()
        return True
    return False


def copy_what_is_readable(damaged: Path, connection: Connection) -> list[tuple[str, str]]:
    """Into an empty warehouse. Returns the tables that are left without their rows."""
    connection.execute(f"ATTACH {literal(str(damaged))} AS old (TYPE duckdb, READ_ONLY)")
    connection.execute("COPY FROM DATABASE old TO warehouse (SCHEMA)")
    left, before = _tables(connection, "old"), 0
    while len(left) != before:  # a table with a foreign key waits for the one that it refers to
        before = len(left)
        for table, columns in list(left.items()):
            with suppress(duckdb.Error):
                name = _path(table)
                connection.execute(
                    f"INSERT INTO warehouse.{name} ({columns}) SELECT {columns} FROM old.{name}"
                )
                del left[table]
    connection.execute("DETACH old")
    return list(left)


@contextmanager
def keeping_added_columns(connection: Connection, schema: Schema) -> Iterator[None]:
    """A row of ours that is written again as it was keeps its values in the columns that a user added."""
    restoring = []
    for name, held in own_columns(connection).items():
        ours = [column.name for column in schema[name].columns] if name in schema else []
        if ours and schema[name].scope != "view" and (added := sorted(map(quoted, held - set(ours)))):
            has_value = " OR ".join(f"{column} IS NOT NULL" for column in added)
            saved = quoted(f"saved {name}")
            connection.execute(f"CREATE TEMP TABLE {saved} AS FROM {name} WHERE {has_value}")
            values = ", ".join(f"{column} = saved.{column}" for column in added)
            same = " AND ".join(f"{name}.{c} IS NOT DISTINCT FROM saved.{c}" for c in map(quoted, ours))
            restoring.append(f"UPDATE {name} SET {values} FROM {saved} AS saved WHERE {same}")
    yield
    for statement in restoring:
        connection.execute(statement)
