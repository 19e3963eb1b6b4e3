"""Other programs that write to the warehouse. What they wrote to a file that was replaced would be lost."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from reportgen.store import sharing
from reportgen.warehouse.connection import connect, is_held, log_of, open_for_writing
from reportgen.warehouse.schema import literal

State = list[tuple[int, int, int] | None]


@contextmanager
def without_writers(path: Path) -> Iterator[None]:
    """DuckDB admits no reader beside a writer, and no writer beside a reader. So this reads.

    The lock is the process's, and goes as soon as the process closes the file for any other purpose.
    """
    if not path.exists():
        yield
        return
    with connect(threads=1) as connection:
        for pause in (*sharing.PAUSES, 0):
            try:
                connection.execute(f"ATTACH {literal(str(path.resolve()))} AS held (TYPE duckdb, READ_ONLY)")
            except duckdb.Error as error:
                if is_held(error) or isinstance(error, duckdb.ResourceInUseException):
                    time.sleep(pause)
                    continue
            break  # nobody can open a file that is too damaged to attach
        else:
            raise open_for_writing(path)
        if sharing.WINDOWS:  # which itself refuses to replace a file that is open, here or elsewhere
            connection.close()
        yield


def state_of(path: Path) -> State:
    """Any write changes it: a commit goes to the log, and a checkpoint to the file."""
    found = (file.stat() if file.exists() else None for file in (path, log_of(path)))
    return [stat and (stat.st_ino, stat.st_size, stat.st_mtime_ns) for stat in found]


def check_unchanged(path: Path, before: State) -> None:
    if state_of(path) != before:
        raise sharing.InUse(
            f"{path} was changed by another program while reportgen was writing its next version. "
            "That change is kept. Run the same command again."
        )
