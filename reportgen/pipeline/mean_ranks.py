"""Recording in the warehouse the mean ranks that the home page gives."""

from collections.abc import Iterator

from reportgen.core.containment import Contained
from reportgen.narrate.leagues import leagues
from reportgen.present.report import Report
from reportgen.topics.registry import schema
from reportgen.warehouse.arrow import replace_rows
from reportgen.warehouse.connection import Connection, Row


def write_friedman(connection: Connection) -> None:
    rows: list[Row] = []
    with Contained("Friedman's ranks"):
        rows = list(_rows(Report(connection)))
    replace_rows(connection, schema()["friedman"], rows)


def _rows(report: Report) -> Iterator[Row]:
    known = [
        p for p, pairs in report.problems.items() if all(e["direction_known"] is not False for e in pairs)
    ]
    for number, league in enumerate(leagues(report, known) if len(known) > 1 else (), 1):
        for scope, part in league.scopes():
            name = f"dimension {scope['dimension']}" if scope["dimension"] else "all"
            shared = {
                "scope": name if scope["group"] is None else f"group {scope['group'] + 1}",
                "league": number,
                "blocks": len(part.blocks),
                "chi_square": part.test.corrected,
                "p": part.test.p,
                "critical_difference": part.critical_difference,
            }
            for algorithm, rank in part.mean_ranks.items():
                yield shared | {"algorithm": algorithm, "mean_rank": rank, "won": algorithm == part.winner}
