"""Reading a folder as it is, whichever release wrote it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reportgen.pipeline.adoption import held_pairs, held_stamps
from reportgen.pipeline.problem_topics import renew_problems, stale_problems
from reportgen.pipeline.publishing import has_current_shape
from reportgen.present.report import Report
from reportgen.store.folder import Folder
from reportgen.topics.registry import schema
from reportgen.warehouse.arrow import replace_rows
from reportgen.warehouse.connection import open_warehouse
from reportgen.warehouse.draft import changed_copy
from reportgen.warehouse.upgrade import add_lacking


@contextmanager
def open_report(folder: Folder) -> Iterator[Report]:
    """An older warehouse is read through a temporary copy with today's tables. No pair is analysed again."""
    with open_warehouse(folder.warehouse) as connection:
        if has_current_shape(folder, connection):
            yield Report(connection)
            return
    with open_copy(folder) as report:
        yield report


@contextmanager
def open_copy(folder: Folder) -> Iterator[Report]:
    """A temporary copy with today's tables, which may be written to."""
    with open_warehouse(folder.warehouse) as connection:
        is_current = has_current_shape(folder, connection)
        stamps = [
            {"algorithm": names[0], "problem": names[1], "topic": topic} | vars(stamp)
            for names in ([] if is_current else held_pairs(connection))
            for topic, stamp in held_stamps(connection, names).items()
        ]
    with (
        tempfile.TemporaryDirectory(prefix="reportgen-") as scratch,
        changed_copy(folder.warehouse, Path(scratch, "copy.duckdb")) as connection,
    ):
        if not is_current:
            add_lacking(connection, schema())
            replace_rows(connection, schema()["topic_versions"], stamps)
            renew_problems(connection, stale_problems(connection))
        yield Report(connection)
