"""Data frames of pandas, polars and Arrow."""

from typing import Any

import pyarrow as pa

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read.limits import check_size
from reportgen.read.parsing.table import BATCH_ROWS, Table


def frame_table(frame: object, options: ReadOptions) -> Table:
    table = Table("the data frame")
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        data = _from_pandas(frame)
    else:
        try:
            data = pa.table(frame)
        except (TypeError, ValueError, pa.ArrowException):
            raise InputError(
                f"A {type(frame).__name__} cannot be read as a table. Give a pandas, polars or Arrow table."
            ) from None
    if not data.num_columns:
        raise InputError("The data frame has no columns. Give one with a row per solution.")
    check_size(table.source, data.num_rows, data.num_columns)
    batches = (batch.columns for batch in data.to_batches(BATCH_ROWS))
    table.fill(data.column_names, batches, options.decimal or ".", options)
    return table


def _holds_none(values: dict[object, object]) -> bool:
    return any(value is None for value in values.values())


def _from_pandas(frame: Any) -> pa.Table:
    """Column by column, since Arrow refuses a whole frame over one column of mixed types."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    elif frame.index.dtype.kind == "i" and not frame.index.is_monotonic_increasing:
        # The index of a frame that was sorted by fitness still holds the order of time.
        frame = frame.reset_index(names="Unnamed: index", allow_duplicates=True)
    header, columns = [], []
    for name, series in frame.items():
        header.append(
            "_".join(str(part) for part in name if part != "") if isinstance(name, tuple) else str(name)
        )
        if series.dtype == object and any(isinstance(c, dict) and _holds_none(c) for c in series):
            series = series.map(str, na_action="ignore")  # Arrow cannot tell None from a missing key
        try:
            columns.append(pa.array(series, from_pandas=True))
        except (pa.ArrowException, OverflowError):
            columns.append(
                pa.array(series.map(str).where(series.notna(), None), pa.string(), from_pandas=True)
            )
    return pa.Table.from_arrays(columns, names=header)
