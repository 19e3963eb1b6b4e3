"""Arrow tables in the shape of the warehouse's."""

import dataclasses
import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.warehouse.connection import Connection
from reportgen.warehouse.schema import Table

_TYPES = {
    "VARCHAR": pa.string(),
    "JSON": pa.string(),
    "INTEGER": pa.int32(),
    "BIGINT": pa.int64(),
    "FLOAT": pa.float32(),
    "DOUBLE": pa.float64(),
    "BOOLEAN": pa.bool_(),
    "TIMESTAMP": pa.timestamp("us"),
    "VARCHAR[]": pa.list_(pa.string()),
    "BOOLEAN[]": pa.list_(pa.bool_()),
    "BIGINT[]": pa.list_(pa.int64()),
    "DOUBLE[]": pa.list_(pa.float64()),
}


def from_rows(table: Table, rows: Iterable[Mapping[str, Any]], **constants: Any) -> pa.Table:
    """Columns that no row has are NULL."""
    listed = list(rows)
    keys = {key for row in listed for key in row}
    return _table(table, len(listed), {key: [row.get(key) for row in listed] for key in keys}, constants)


def from_grid(table: Table, columns: Mapping[str, Any], **constants: Any) -> pa.Table:
    """Arrays that broadcast against each other, with a row for each cell."""
    arrays = [array.ravel() for array in np.broadcast_arrays(*columns.values())]
    return _table(table, len(arrays[0]), dict(zip(columns, arrays, strict=True)), constants)


def _table(table: Table, length: int, columns: Mapping[str, Any], constants: Mapping[str, Any]) -> pa.Table:
    known = {column.name: column.type for column in table.columns}
    if unknown := (columns.keys() | constants.keys()) - known.keys():
        raise KeyError(f"The table {table.name} has no columns {sorted(unknown)}.")
    return pa.table(
        {
            key: _array(columns[key], kind)
            if key in columns
            else pa.repeat(pa.scalar(constants.get(key), _TYPES[kind]), length)
            for key, kind in known.items()
        }
    )


def _array(values: Any, kind: str) -> pa.Array:
    """NaN and infinity become NULL."""
    if kind == "JSON":
        values = [json.dumps(value, default=dataclasses.asdict, allow_nan=False) for value in values]
    elif kind in ("DOUBLE", "FLOAT"):
        numbers = np.asarray(values, np.float64 if kind == "DOUBLE" else np.float32)
        return pa.array(numbers, mask=~np.isfinite(numbers))
    return pa.array(values, _TYPES[kind], from_pandas=True)


def conformed(table: Table, rows: pa.Table) -> pa.Table:
    """Rows that an earlier release may have written, with NULL in the columns that have been added since."""
    return pa.table(
        {
            c.name: rows[c.name].cast(_TYPES[c.type])
            if c.name in rows.column_names
            else pa.nulls(len(rows), _TYPES[c.type])
            for c in table.columns
        }
    )


def insert(connection: Connection, name: str, rows: pa.Table) -> None:
    """By name, since a user may have added columns."""
    if len(rows):
        connection.register("new_rows", rows)
        connection.execute(f"INSERT INTO {name} BY NAME FROM new_rows").unregister("new_rows")


def replace_rows(connection: Connection, table: Table, rows: Iterable[Mapping[str, Any]]) -> None:
    new = from_rows(table, rows)
    connection.execute(f"DELETE FROM {table.name}")
    insert(connection, table.name, new)
