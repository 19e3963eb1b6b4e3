"""The Markdown of a site's generated pages. A page whose data has not changed is not written again."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from reportgen.narrate.page import Page
from reportgen.narrate.pages import overviews, pair_page
from reportgen.narrate.problem_page import ProblemPage
from reportgen.present.cache import key_of, read_kept, write_kept
from reportgen.present.report import Report
from reportgen.topics.registry import schema
from reportgen.topics.study import changes
from reportgen.warehouse.connection import Connection
from reportgen.warehouse.schema import literal, quoted

# These have a column `problem`, but change with other problems' results, and feed only the overviews.
_OF_THE_STUDY = (*changes.TABLES, "history", "highlights", "solutions")


def generated_pages(report: Report, kept: Path | None = None) -> dict[str, str]:
    """By path. The folder `kept` holds the pages of problems and pairs from one build to the next."""
    if len(report.problems) == 1:  # whatever changes, changes its only problem
        with report.remembering():  # the home page repeats that problem's page, or its only pair's
            return _written_anew(report)
    if kept is None:
        return _written_anew(report)
    pages = _overviews(report)
    kept.mkdir(exist_ok=True)
    unused, rows = set(kept.iterdir()), _fingerprints(report.connection)
    for problem in report.problems:
        for path, make in _pages_of(report, problem):
            file = kept / key_of(path, rows[problem], _surroundings(report, problem))
            if (markdown := read_kept(file)) is None:
                write_kept(file, markdown := make().markdown.encode())
            pages[path] = markdown.decode()
            unused.discard(file)
    for file in unused:
        file.unlink()
    return pages


def _overviews(report: Report) -> dict[str, str]:
    return {page.path: page.markdown for page in overviews(report)}


def _written_anew(report: Report) -> dict[str, str]:
    local = (entry for problem in report.problems for entry in _pages_of(report, problem))
    return _overviews(report) | {path: make().markdown for path, make in local}


def _pages_of(report: Report, problem: str) -> Iterator[tuple[str, Callable[[], Page]]]:
    for names in ((pair["algorithm"], problem) for pair in report.problems[problem]):
        if report.has_page(*names):
            yield report.pair_path(*names), partial(pair_page, report, names)
    if not report.is_one_page:
        yield report.problem_path(problem), partial(ProblemPage, report, problem)


def _surroundings(report: Report, problem: str) -> object:
    """All that a problem's pages show besides its own rows."""
    algorithms = (pair["algorithm"] for pair in report.problems[problem])
    unowned = [failure for failure in report.failures if not failure["problem"]]  # they may name a pair
    return unowned, [(report.colours[name], report.pair_path(name, problem)) for name in algorithms]


def _fingerprints(connection: Connection) -> dict[str, list[tuple[str, int]]]:
    """By problem, a hash of its rows in each table."""
    tables = connection.execute(
        """SELECT table_name FROM duckdb_columns() JOIN duckdb_tables() AS t USING (table_oid, table_name)
        WHERE column_name = 'problem' AND estimated_size > 0 AND t.schema_name = 'main'"""
    ).fetchall()
    sums = [
        f"SELECT problem, {literal(table)}, sum(hash(hash(whole_row))) FROM {quoted(table)} AS whole_row "
        "GROUP BY problem"
        for (table,) in tables
        if table in schema() and table not in _OF_THE_STUDY
    ]
    found = defaultdict(list)
    if sums:
        for problem, table, hashed in connection.execute(
            " UNION ALL ".join(sums) + " ORDER BY ALL"
        ).fetchall():
            found[problem].append((table, hashed))
    return found
