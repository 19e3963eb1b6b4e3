"""One analysed pair's tables in one file, kept until they have entered the warehouse."""

import zipfile
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa

from reportgen.store.atomic import commit, partial_file


def write_tables(path: Path, tables: Mapping[str, pa.Table]) -> None:
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with partial_file(path.parent) as partial:
        with zipfile.ZipFile(partial, "w") as archive:
            for name, table in tables.items():
                sink = pa.BufferOutputStream()
                with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
                    writer.write_table(table)
                archive.writestr(name, sink.getvalue().to_pybytes())
        commit(partial, path)


def read_tables(path: Path) -> dict[str, pa.Table]:
    with zipfile.ZipFile(path) as archive:
        return {name: pa.ipc.open_stream(archive.read(name)).read_all() for name in archive.namelist()}


def is_whole(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (OSError, zipfile.BadZipFile):
        return False
