"""The tables that belong to no single problem."""

import csv
from collections.abc import Iterator

from reportgen.topics.attribution.credit.findings import CreditFinding
from reportgen.topics.attribution.importance.findings import ImportanceFinding
from reportgen.topics.solution.endings.findings import EndingFinding
from reportgen.topics.study import TOPIC
from reportgen.topics.trajectory.learning.findings import StructureFinding
from reportgen.topics.trajectory.windows.findings import PathFinding
from reportgen.warehouse.arrow import replace_rows
from reportgen.warehouse.connection import Connection, Row


def write_highlights(connection: Connection) -> None:
    connection.execute("DELETE FROM highlights")
    query = (TOPIC.folder / "highlights.sql").read_text(encoding="utf-8")
    types = {"importance": ImportanceFinding, "credit": CreditFinding, "path": PathFinding}
    connection.execute(query.format(**types, structure=StructureFinding, ending=EndingFinding))


def write_published(connection: Connection) -> None:
    replace_rows(connection, TOPIC.schema["published"], _published())


def _published() -> Iterator[Row]:
    for path in sorted((TOPIC.folder / "published").glob("*.csv")):
        paper, _, source = path.stem.partition("_")
        for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines()):
            key = {
                "paper": paper,
                "source": source,
                "algorithm": row.pop("algorithm"),
                "problem": row.pop("problem"),
            }
            component = int(row.pop("component")) if "component" in row else None
            for measure, value in row.items():
                yield key | {"component": component, "measure": measure, "value": float(value)}
