"""The tables that belong to no single problem."""

import csv
from collections import defaultdict
from collections.abc import Iterator

from reportgen.core.runs import Names
from reportgen.topics.attribution.credit.findings import CreditFinding
from reportgen.topics.attribution.importance.findings import ImportanceFinding
from reportgen.topics.convergence.progress.findings import Outcome
from reportgen.topics.solution.endings.findings import EndingFinding
from reportgen.topics.study import TOPIC
from reportgen.topics.trajectory.learning.findings import StructureFinding
from reportgen.topics.trajectory.windows.findings import PathFinding
from reportgen.warehouse.arrow import replace_rows
from reportgen.warehouse.connection import Connection, Row, fetch

MainFindings = dict[Names, dict[str, Row]]


def write_highlights(connection: Connection) -> None:
    connection.execute("DELETE FROM highlights")
    query = (TOPIC.folder / "highlights.sql").read_text(encoding="utf-8")
    types = {"importance": ImportanceFinding, "credit": CreditFinding, "path": PathFinding}
    connection.execute(query.format(**types, structure=StructureFinding, ending=EndingFinding))


def write_published(connection: Connection) -> None:
    replace_rows(connection, TOPIC.schema["published"], _published())


def write_changes(connection: Connection, before: MainFindings, pairs: list[Names]) -> None:
    rows = _changes(before, main_findings(connection), pairs) if before else ()
    replace_rows(connection, TOPIC.schema["changes"], rows)


def differ(before: dict[str, Row] | None, after: dict[str, Row] | None) -> bool:
    """A finding of a topic that the pair did not have before is no change."""
    if before is None or after is None:
        return before is not after
    return any(before[topic] != after[topic] for topic in before.keys() & after.keys())


def main_findings(connection: Connection) -> MainFindings:
    found: MainFindings = defaultdict(dict)
    for row in fetch(
        connection,
        f"""SELECT algorithm, problem, topic, kind, f.variables
        FROM findings AS f LEFT JOIN answers USING (algorithm, problem)
        WHERE from_threshold = 0 AND (topic = '{Outcome.topic}' OR if(by_importance,
          topic = '{ImportanceFinding.topic}', topic IN ('{PathFinding.topic}', '{StructureFinding.topic}')
            OR (topic = '{CreditFinding.topic}' AND threshold = 1)))
        ORDER BY position""",
    ):
        found[row["algorithm"], row["problem"]][row["topic"]] = row
    return dict(found)


def _changes(before: MainFindings, after: MainFindings, pairs: list[Names]) -> Iterator[Row]:
    for names in pairs:
        pair = {"algorithm": names[0], "problem": names[1]}
        if names not in before or names not in after:
            yield pair | {"change": "added" if names in after else "removed"}
            continue
        changed = [
            pair
            | {"change": "changed", "topic": topic, "old_kind": old["kind"], "new_kind": new["kind"]}
            | {"old_variables": old["variables"], "new_variables": new["variables"]}
            for topic, new in after[names].items()
            if (old := before[names].get(topic))
            and (old["kind"], set(old["variables"])) != (new["kind"], set(new["variables"]))
        ]
        yield from changed or [pair | {"change": "recomputed"}]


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
