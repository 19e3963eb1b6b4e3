"""A built page's text, tables and charts, beside the data that it rests on."""

import html
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.present.report import Report
from reportgen.topics.comparison.ranking.basis import RANKED_RUNS
from reportgen.warehouse.connection import Row, where_pair
from reportgen.warehouse.schema import literal


def plain(markup: str) -> str:
    prose = re.sub(r"(?s)<(script|pre)\b.*?</\1>", "", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", prose)).split())


class Page:
    where = "true"
    findings_table = "findings"

    def __init__(self, report: Report, out: Path, path: str) -> None:
        self.rows, self.path = report.rows, path.removesuffix(".md") + ".html"
        self.source = (out / "site" / self.path).read_text(encoding="utf-8")
        stated = {
            (pair.get("units") or {}).get(name)
            for pair in report.pairs.values()
            for name in pair["objectives"] or [pair["fitness_name"]]
        }
        self._units = sorted(map(re.escape, filter(None, stated)), key=len, reverse=True)
        self.text = self._bare(plain(self.source))

    def _bare(self, text: str) -> str:
        """Claims read a fitness as a number, without its unit."""
        for unit in self._units:
            before = rf"{unit}(?=\d)" if unit in map(re.escape, "$£€¥") else None
            text = re.sub(before or rf"(?<=\d) {unit}(?!\w)", "", text)
        return text

    def chart(self, name: str) -> list[Row]:
        found = re.search(rf'(?s)id="figure-{name}".*?class="rg-sql">(.*?)</code>', self.source)
        return self.rows(html.unescape(found[1])) if found else []

    def tables(self, column: str) -> Iterator[list[dict[str, str]]]:
        """The printed tables that have this column, each as its rows."""
        for table in re.findall(r"(?s)<table.*?</table>", self.source):
            header, *body = (
                [self._bare(plain(cell)) for cell in re.findall(r"(?s)<t[hd]\b.*?</t[hd]>", row)]
                for row in re.findall(r"(?s)<tr.*?</tr>", table)
            )
            if column in header:
                yield [dict(zip(header, row, strict=True)) for row in body]

    def stored(self, table: str, condition: str = "true") -> list[Row]:
        return self.rows(f"FROM {table} WHERE {self.where} AND {condition}")

    @cached_property
    def all_findings(self) -> list[SimpleNamespace]:
        rows = self.stored(self.findings_table, "true ORDER BY position")
        return [SimpleNamespace(**(row | row["facts"])) for row in rows]

    def findings(self, *topics: str) -> list[SimpleNamespace]:
        return [finding for finding in self.all_findings if finding.topic in topics]


class PairPage(Page):
    """Costs are fitnesses, turned so that lower is better."""

    def __init__(self, report: Report, out: Path, pair: Row) -> None:
        names = pair["algorithm"], pair["problem"]
        super().__init__(report, out, report.pair_path(*names))
        self.pair, self.where, self.sign = pair, where_pair(*names), -1 if pair["maximise"] else 1
        self.feasible = f"{self.where} AND fitness IS NOT NULL AND coalesce(violation, 0) <= 0"
        self.variables = self.stored("variables", "true ORDER BY position")
        self.names = [row["variable"] for row in self.variables]
        self.runs = self.stored("runs", "true ORDER BY run")
        self.ended = [run for run in self.runs if run["best_fitness"] is not None]
        self.final_x = np.array([run["best_x"] for run in self.ended], float)
        self.best_so_far = self._best_so_far()
        curves = self.best_so_far[np.isfinite(self.best_so_far[:, -1])]
        self.first_feasible = np.isfinite(curves).argmax(axis=1)
        self.starts, self.finals = curves[np.arange(len(curves)), self.first_feasible], curves[:, -1]

    def _best_so_far(self) -> Floats:
        bests = self.rows(
            f"""SELECT run, generation, min({self.sign} * fitness) AS cost FROM solutions
            WHERE {self.feasible} GROUP BY ALL"""
        )
        place = {run["run"]: index for index, run in enumerate(self.runs)}
        costs = np.full((len(place), 1 + max((row["generation"] for row in bests), default=0)), np.inf)
        for row in bests:
            costs[place[row["run"]], row["generation"]] = row["cost"]
        return np.minimum.accumulate(costs, axis=1)

    @cached_property
    def first_x(self) -> Floats:
        """The best solution in the first feasible generation of each run that has one."""
        rows = self.rows(
            f"""SELECT arg_min(x, (generation, {self.sign} * fitness)) AS x FROM solutions
            WHERE {self.feasible} AND generation <= {self.first_feasible.max()} GROUP BY run ORDER BY run"""
        )
        return np.array([row["x"] for row in rows], float)

    def credit(self, start: float, end: float) -> dict[str, float]:
        rows = self.stored("credit", f"from_threshold = {start} AND threshold = {end}")
        return {row["variable"]: row["share"] for row in rows}

    @property
    def whole_credit(self) -> list[SimpleNamespace]:
        return [f for f in self.findings("credit") if f.threshold - f.from_threshold == 1]


class ProblemPage(Page):
    findings_table = "problem_findings"

    def __init__(self, report: Report, out: Path, problem: str) -> None:
        super().__init__(report, out, report.problem_path(problem))
        self.where = f"problem = {literal(problem)}"
        rows = self.rows(
            f"""SELECT algorithm,
              list(coalesce(if(maximise, -1, 1) * best_fitness, 1e300) ORDER BY run) AS costs,
              list(if(best_fitness IS NULL, coalesce(least_violation, 1e300), 0) ORDER BY run) AS violations
            FROM {RANKED_RUNS} JOIN pairs USING (algorithm, problem) WHERE {self.where} GROUP BY ALL"""
        )
        self.costs = {row["algorithm"]: np.array(row["costs"]) for row in rows}
        if volumes := self.stored("hypervolumes", "true ORDER BY run"):
            for name, costs in self.costs.items():
                own = np.array([-row["share"] for row in volumes if row["algorithm"] == name] or costs)
                self.costs[name] = np.where(costs < 1e300, own, costs)
        self.violations = {row["algorithm"]: np.array(row["violations"]) for row in rows}


class HomePage(Page):
    pass


class ReproductionPage(Page):
    pass


def built_pages(report: Report, out: Path) -> Iterator[Page]:
    for names, pair in report.pairs.items():
        if report.has_page(*names):
            yield PairPage(report, out, pair)
    for problem in report.problems:
        if (out / "site" / report.problem_path(problem)).with_suffix(".html").exists():
            yield ProblemPage(report, out, problem)
    yield HomePage(report, out, "index.md")
    if (out / "site/reproduction.html").exists():
        yield ReproductionPage(report, out, "reproduction.md")
