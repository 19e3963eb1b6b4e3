"""Parquet files."""

from pathlib import Path

import pyarrow.parquet as pq

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read.formats.base import Format, starts_with
from reportgen.read.limits import check_size
from reportgen.read.parsing.table import BATCH_ROWS, Table


def _read(path: Path, options: ReadOptions) -> Table:
    table = Table(path.name)
    with pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file:
        header = file.schema_arrow.names
        check_size(path.name, file.metadata.num_rows, len(header))
        if not header:
            raise InputError(f"{path.name} has no columns. Give a log with a row per solution.")
        batches = (batch.columns for batch in file.iter_batches(BATCH_ROWS, use_threads=False))
        table.fill(header, batches, options.decimal or ".", options)
    return table


FORMAT = Format(
    recognises=lambda path, options: starts_with(path, b"PAR1\x15") or path.suffix == ".parquet",
    read=_read,
    endings=(".parquet", ".pq"),
)
