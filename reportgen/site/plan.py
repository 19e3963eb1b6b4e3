"""The generated pages, each with a key that changes whenever the page might."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from reportgen.narrate.page import Page
from reportgen.narrate.pages import pair_page
from reportgen.narrate.problem_page import ProblemPage
from reportgen.present.cache import key_of
from reportgen.present.report import Report
from reportgen.topics.registry import schema
from reportgen.topics.study import changes
from reportgen.warehouse.connection import Connection
from reportgen.warehouse.schema import literal, quoted

# These have a column `problem`, but change with other problems' results, and feed only the overviews.
_OF_THE_STUDY = (*changes.TABLES, "history", "highlights", "solutions")


@dataclass(frozen=True)
class Planned:
    path: str
    key: str
    make: Callable[[], Page]


def local_pages(report: Report, rows: Mapping[str, object]) -> list[Planned]:
    """Those of problems and pairs, which show nothing but their own problem's rows. `rows` hashes them."""
    planned = []
    shape = (report.is_one_page, len(report.pairs) == 1, len(report.problems) == 1)
    unowned = [failure for failure in report.failures if not failure["problem"]]  # they may name a pair
    for problem, pairs in report.problems.items():
        algorithms = [pair["algorithm"] for pair in pairs]
        looks = [(report.colours[a], report.pair_path(a, problem)) for a in algorithms]
        makers: dict[str, Callable[[], Page]] = {
            report.pair_path(a, problem): partial(pair_page, report, (a, problem))
            for a in algorithms
            if report.has_page(a, problem)
        }
        if not report.is_one_page:
            makers[report.problem_path(problem)] = partial(ProblemPage, report, problem)
        shown = (shape, unowned, looks, rows[problem])
        planned += [Planned(path, key_of(path, *shown), make) for path, make in makers.items()]
    return planned


def fingerprints(connection: Connection) -> dict[str, list[tuple[str, int]]]:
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
    if sums:  # in one query, since a thread waits for the interpreter after each
        for problem, table, hashed in connection.execute(
            " UNION ALL ".join(sums) + " ORDER BY ALL"
        ).fetchall():
            found[problem].append((table, hashed))
    return found
