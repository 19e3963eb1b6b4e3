"""Giving a warehouse the tables and columns that a schema describes."""

from reportgen.warehouse.connection import Connection, fetch
from reportgen.warehouse.schema import Schema, Table, comment_statements, literal, quoted


def own_columns(connection: Connection) -> dict[str, set[str]]:
    """By table. Ours all carry a comment, which tells them from a user's table of the same name."""
    rows = fetch(
        connection,
        """SELECT table_name, list(column_name) AS names FROM duckdb_columns()
        WHERE database_name = 'warehouse' AND schema_name = 'main' GROUP BY ALL
        HAVING bool_or(column_index = 1 AND comment IS NOT NULL)""",
    )
    return {row["table_name"]: set(row["names"]) for row in rows}


def lacking(connection: Connection, schema: Schema) -> list[Table]:
    """The tables that are missing, or miss a column."""
    held = own_columns(connection)
    return [
        table
        for table in schema.values()
        if table.scope != "view" and not held.get(table.name, set()) >= {c.name for c in table.columns}
    ]


def add_lacking(connection: Connection, schema: Schema) -> list[str]:
    """Returns a notice for each of the user's tables that had to give up its name."""
    held, notices = own_columns(connection), []
    taken = {row["name"].lower(): row["kind"] for row in _relations(connection, "warehouse")}
    statements = []
    for table in lacking(connection, schema):
        columns = {column.name: f"{quoted(column.name)} {column.type}" for column in table.columns}
        if table.columns[0].name in held.get(table.name, ()):  # a user's may have a comment too
            added = (text for name, text in columns.items() if name not in held[table.name])
            statements += [f"ALTER TABLE {table.name} ADD COLUMN {text}" for text in added]
        else:
            if table.name in taken:
                other = _free_name(table.name, set(taken))
                statements.append(f"ALTER {taken[table.name]} {table.name} RENAME TO {other}")
                notices.append(f"reportgen now uses the name {table.name}, so yours is called {other}.")
            statements.append(f"CREATE TABLE {table.name} ({', '.join(columns.values())})")
        statements += comment_statements(table)
    connection.execute(";".join(["BEGIN", *statements, "COMMIT"]))
    return notices


def _relations(connection: Connection, database: str) -> list[dict[str, str]]:
    where = f"WHERE database_name = {literal(database)} AND schema_name = 'main' AND NOT internal"
    return fetch(
        connection,
        f"""SELECT table_name AS name, 'TABLE' AS kind, sql FROM duckdb_tables() {where}
        UNION ALL SELECT view_name, 'VIEW', sql FROM duckdb_views() {where} ORDER BY kind, name""",
    )


def _free_name(name: str, taken: set[str]) -> str:
    return _free_name(f"my_{name}", taken) if name in taken else name
