"""The page of one algorithm on one problem."""

from markupsafe import Markup

from reportgen.core.runs import Names, pair_label
from reportgen.narrate.page import Page
from reportgen.present import text
from reportgen.present.chart_context import PairContext
from reportgen.present.report import Report
from reportgen.topics.convergence.trials.findings import ORDINARY
from reportgen.topics.finding import Finding
from reportgen.topics.registry import PAIR_TOPICS, read_finding
from reportgen.topics.topic import Topic, shape_of
from reportgen.warehouse.connection import Row


def labelled(names: Names, sentences: list[str], pairs: int) -> str:
    """A paragraph that names its pair, if there are several."""
    return (f"{pair_label(names)}: " if pairs > 1 else "") + " ".join(sentences)


class PairPage(Page):
    template = "pair.md.j2"

    def __init__(self, report: Report, names: Names, in_full: bool = False) -> None:
        """`in_full` keeps the sections that have nothing to say of such a pair, for their charts."""
        super().__init__(report, report.pair_path(*names), pair_label(names))
        self.pair, self.notation = report.pairs[names], report.notation(*names)
        self.context = PairContext(report, self.notation)
        self._findings = {row["position"]: read_finding(row) for row in self.rows("findings", "position")}
        self.opening = [self._findings[row["finding"]] for row in self.rows("opening", "position")]
        self.in_full, self.shape = in_full, shape_of(self.pair)
        self.sampling = ORDINARY if in_full else self.finding("sampling") or ORDINARY
        self.unit = "trial" if self.pair["by_trial"] else "solution"
        self._versions = {row["topic"]: row for row in self.rows("topic_versions")}
        self.missing |= {name for name, row in self._versions.items() if row["state"] == "failed"}

    def rows(self, table: str, order: str = "ALL") -> list[Row]:
        return self.report.rows(f"FROM {table} WHERE {self.context.where} ORDER BY {order}")

    def topics(self) -> list[Topic]:
        """Those that have results here: a folder that has not been upgraded lacks the newer ones."""
        return [topic for topic in super().topics() if self._versions.get(topic.name, {}).get("version")]

    def topics_in_state(self, state: str) -> list[str]:
        suited = (topic for topic in PAIR_TOPICS if self.shape in topic.shapes)
        return [t.name for t in suited if self._versions.get(t.name, {}).get("state") == state]

    def findings(self, topic: str) -> list[Finding]:
        return [finding for finding in self._findings.values() if finding.topic == topic]

    def finding(
        self, topic: str, from_threshold: float = 0, threshold: float | None = None
    ) -> Finding | None:
        matches = (f for f in self.findings(topic) if f.from_threshold == from_threshold)
        return next((f for f in matches if threshold in (None, f.threshold)), None)

    def stopped_early(self) -> int:
        return sum(run["generations"] < self.pair["planned_generations"] for run in self.rows("runs"))

    def answer(self) -> list[str]:
        """The sentences that open the page, as plain text."""
        return [line for finding in self.opening for line in self.told(finding)]

    def told(self, finding: Finding) -> list[str]:
        lines = self.sentences(self.notation, finding).splitlines()
        return [text.plain(Markup(line)) for line in lines if line.strip()]
