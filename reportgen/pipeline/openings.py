"""Recording in the warehouse which findings each pair's answer tells."""

from collections.abc import Collection

from reportgen.core.containment import Contained
from reportgen.core.runs import pair_label
from reportgen.narrate.answer import LABELS
from reportgen.narrate.pair_page import PairPage
from reportgen.present.report import Report
from reportgen.topics.registry import schema
from reportgen.warehouse.arrow import from_rows, insert
from reportgen.warehouse.connection import Connection, Row


def write_openings(connection: Connection, problems: Collection[str]) -> None:
    """For problems whose topics have just been renewed, which emptied their rows."""
    report, rows = Report(connection), list[Row]()
    for names in (names for names in report.pairs if names[1] in problems and report.has_page(*names)):
        with Contained(f"the answer of {pair_label(names)}"):
            page = PairPage(report, names)
            positions = {id(finding): position for position, finding in page.all_findings.items()}
            sentences = sorted(page.answer.sentences, key=lambda said: list(LABELS).index(said.line))
            rows += [
                {"algorithm": names[0], "problem": names[1], "position": position, "line": said.line}
                | {"finding": positions.get(id(said.finding))}
                for position, said in enumerate(sentences, 1)
            ]
    insert(connection, "opening", from_rows(schema()["opening"], rows))
