"""The page of one algorithm on one problem."""

from markupsafe import Markup

from reportgen.narrate import text
from reportgen.narrate.page import Page, environment
from reportgen.narrate.pair_drawings import PairDrawings
from reportgen.narrate.report import Report
from reportgen.warehouse.connection import Row, where_pair

MOST_TABLE_ROWS = 200


def labelled(names: tuple[str, str], sentences: list[str], pairs: int) -> str:
    """A paragraph that names its pair, if there are several."""
    label = f"{names[0]} on {names[1]}: " if pairs > 1 else ""
    return label + " ".join(sentences)


class PairPage(Page):
    template = "pair.md.j2"

    def __init__(self, report: Report, names: tuple[str, str]) -> None:
        super().__init__(report, report.pair_path(*names), f"{names[0]} on {names[1]}")
        self.pair, self.voice = report.pairs[names], report.voice(*names)
        self.drawings = PairDrawings(report, self.voice)
        self._where = where_pair(*names)
        self._findings = self.rows("findings", "position")

    def rows(self, table: str, order: str = "ALL") -> list[Row]:
        return self.report.rows(f"FROM {table} WHERE {self._where} ORDER BY {order}")

    def findings(self, topic: str) -> list[Row]:
        return [finding for finding in self._findings if finding["topic"] == topic]

    def finding(self, topic: str, from_threshold: float = 0, threshold: float | None = None) -> Row | None:
        matches = (f for f in self.findings(topic) if f["from_threshold"] == from_threshold)
        return next((f for f in matches if threshold in (None, f["threshold"])), None)

    @property
    def answers_with_path(self) -> bool:
        path = self.finding("path")
        return bool(path and path["facts"]["is_headline"])

    def settling(self) -> list[Row]:
        return self.report.rows(
            f"""SELECT s.* FROM settling AS s JOIN variables USING (algorithm, problem, variable)
              WHERE {self._where}
            QUALIFY row_number() OVER (ORDER BY influence DESC, position) <= {MOST_TABLE_ROWS}
              ORDER BY position"""
        )

    def stopped_early(self) -> int:
        return sum(run["generations"] < self.pair["planned_generations"] for run in self.rows("runs"))

    def answer(self) -> list[str]:
        """The sentences that open the page, as plain text."""
        lines = environment().get_template("parts/answer.md.j2").render(page=self).splitlines()
        return [text.plain(Markup(line)) for line in lines if line.strip()]
