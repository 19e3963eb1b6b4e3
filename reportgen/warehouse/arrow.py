"""Arrow tables in the shape of the warehouse's."""

import dataclasses
import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.warehouse.connection import Connection
from reportgen.warehouse.schema import tables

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
    "DOUBLE[]": pa.list_(pa.float64()),
}


def from_rows(name: str, rows: Iterable[Mapping[str, Any]], **constants: Any) -> pa.Table:
    """Columns that no row has are NULL."""
    listed = list(rows)
    keys = {key for row in listed for key in row}
    return _table(name, len(listed), {key: [row.get(key) for row in listed] for key in keys}, constants)


def from_grid(name: str, columns: Mapping[str, Any], **constants: Any) -> pa.Table:
    """Arrays that broadcast against each other, with a row for each cell."""
    arrays = [array.ravel() for array in np.broadcast_arrays(*columns.values())]
    return _table(name, len(arrays[0]), dict(zip(columns, arrays, strict=True)), constants)


def _table(name: str, length: int, columns: Mapping[str, Any], constants: Mapping[str, Any]) -> pa.Table:
    known = {column.name: column.type for column in tables()[name].columns}
    if unknown := (columns.keys() | constants.keys()) - known.keys():
        raise KeyError(f"The table {name} has no columns {sorted(unknown)}.")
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


def insert(connection: Connection, name: str, table: pa.Table) -> None:
    if len(table):
        connection.from_arrow(table).insert_into(name)
