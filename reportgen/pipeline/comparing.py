"""Comparing two output folders, and changing neither."""

from collections.abc import Iterator
from contextlib import contextmanager

from reportgen.pipeline.reading import open_copy, open_report
from reportgen.present.report import Report
from reportgen.store.folder import Folder
from reportgen.topics.registry import schema
from reportgen.topics.study.changes import Side, compare
from reportgen.warehouse.arrow import replace_rows


@contextmanager
def compared(old: Folder, new: Folder) -> Iterator[Report]:
    """The new folder's report, as if the old one's had come just before it."""
    with open_report(old) as report:
        before = Side.read(report.connection, old.root, report.pairs)
    with open_copy(new) as report:
        after = Side.read(report.connection, new.root, report.pairs)
        if len(before.states) == len(after.states) == 1:  # a log's pair is named after its file
            before = before.renamed(next(iter(after.states)))
        report.connection.execute("DELETE FROM history")
        for name, rows in compare(before, after).items():
            replace_rows(report.connection, schema()[name], rows)
        yield report
