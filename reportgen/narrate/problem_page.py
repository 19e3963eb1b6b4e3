"""The page of one problem: what it is like, and how the algorithms compare on it."""

from reportgen.narrate.page import Page
from reportgen.present.chart_context import ProblemContext
from reportgen.present.report import Report
from reportgen.topics.finding import Finding
from reportgen.topics.registry import PROBLEM_TOPICS, read_finding
from reportgen.topics.topic import shape_of
from reportgen.warehouse.schema import literal


class ProblemPage(Page):
    template = "problem.md.j2"

    def __init__(self, report: Report, problem: str) -> None:
        super().__init__(report, report.problem_path(problem), problem)
        self.context = ProblemContext(report, problem)
        self.notation, self.pair = self.context.notation, self.context.pair
        self.shape = shape_of(self.pair)
        names = (pair["algorithm"] for pair in report.problems[problem])
        self.left_out = [name for name in names if name not in self.context.algorithms]
        rows = report.rows(f"FROM problem_findings WHERE problem = {literal(problem)} ORDER BY position")
        failed = f"SELECT topic FROM topic_versions WHERE problem = {literal(problem)} AND state = 'failed'"
        self.missing |= {row["topic"] for row in report.rows(failed)} & {t.name for t in PROBLEM_TOPICS}
        self._findings = [read_finding(row) for row in rows]

    def findings(self, *topics: str) -> list[Finding]:
        return [finding for finding in self._findings if finding.topic in topics]
