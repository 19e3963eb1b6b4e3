"""The page of one problem: its best solution, and how the algorithms compare on it."""

import functools

from markupsafe import Markup

from reportgen.narrate import outline
from reportgen.narrate.best_pair import best_pair
from reportgen.narrate.best_settings import BestSettings
from reportgen.narrate.layout import Outline
from reportgen.narrate.page import Page
from reportgen.narrate.pair_page import PairPage
from reportgen.present import text
from reportgen.present.chart_context import ProblemContext
from reportgen.present.report import Report
from reportgen.topics.comparison.ranking.basis import RANKED_RUNS
from reportgen.topics.comparison.ranking.findings import Ranking
from reportgen.topics.comparison.searches.losses import Loss
from reportgen.topics.comparison.spaces.compute import SpaceChange
from reportgen.topics.registry import PROBLEM_TOPICS, read_findings
from reportgen.topics.solution.robustness.findings import AsBuilt
from reportgen.topics.topic import shape_of
from reportgen.warehouse.connection import Row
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
        where = f"problem = {literal(problem)}"
        failed = report.rows(f"FROM topic_versions WHERE {where} AND state = 'failed'")
        self.missing |= {row["topic"] for row in failed} & {topic.name for topic in PROBLEM_TOPICS}
        self.all_findings = read_findings(
            report.rows(f"FROM problem_findings WHERE {where} ORDER BY position")
        )

    @property
    def is_benchmark(self) -> bool:
        """Its readers ask who won, and those of their own problem ask for its best solution."""
        return self.pair["suite"] in ("bbobtorch", "bbob", "bits", "permutations")

    @property
    def has_only_results(self) -> bool:
        return any(pair["data"] == "final_results" for pair in self.report.rivals[self.pair["problem"]])

    @property
    def stands_for_pairs(self) -> bool:
        """They have no pages of their own."""
        return not self.report.has_page(self.pair["algorithm"], self.pair["problem"])

    @property
    def reading_notes(self) -> dict[str, list[str]]:
        """Each with the algorithms that it is about."""
        found: dict[str, list[str]] = {}
        for pair in self.report.problems[self.pair["problem"]]:
            for note in dict.fromkeys(pair["notes"]):
                found.setdefault(note, []).append(pair["algorithm"])
        return found

    @property
    def absent(self) -> list[str]:
        """The algorithms that its table of final results has only on other problems."""
        sources = {pair["command"] for pair in self.report.problems[self.pair["problem"]]}
        return [
            name
            for name, pairs in self.report.algorithms.items()
            if name not in self.context.algorithms
            and any(pair["data"] == "final_results" and pair["command"] in sources for pair in pairs)
        ]

    @property
    def best_medians(self) -> list[tuple[float, list[str]]]:
        """Each median with the algorithms that have it, the best first."""
        found = {median for median in self.medians.values() if median is not None}
        return [
            (median, [name for name, own in self.medians.items() if own == median])
            for median in sorted(found, reverse=self.pair["maximise"])
        ]

    @property
    def two_studies(self) -> SpaceChange | None:
        """Their comparison, if the problem holds nothing else."""
        found = self.first(SpaceChange)
        return (
            found if found and found.trials and len(self.report.problems[self.pair["problem"]]) == 2 else None
        )

    @property
    def is_directed(self) -> bool:
        return all(pair["direction_known"] is not False for pair in self.report.rivals[self.pair["problem"]])

    @functools.cached_property
    def ends(self) -> list[tuple[str, float]]:
        """The lowest fitness of all and the highest, each with its algorithm."""
        pages = {
            name: PairPage(self.report, (name, self.pair["problem"])) for name in self.context.algorithms
        }
        if not all(page.ends for page in pages.values()):
            return []
        found = [(name, end.fitness) for name, page in pages.items() for end in page.ends]
        return [choose(found, key=lambda end: end[1]) for choose in (min, max)]

    @property
    def outline(self) -> Outline:
        if not self.is_directed:
            return outline.UNDIRECTED_PROBLEM
        if self.shape == "curve":
            return outline.RESULTS_PROBLEM if self.has_only_results else outline.CURVES
        if self.two_studies:
            return outline.TWO_STUDIES
        return outline.BENCHMARK_PROBLEM if self.is_benchmark else outline.OWN_PROBLEM

    @functools.cached_property
    def _results(self) -> list[Row]:
        """The best ranked first."""
        return self.report.rows(
            f"""SELECT algorithm, rank, median(result) AS median,
              {"max" if self.pair["maximise"] else "min"}(best_fitness) AS best
            FROM runs JOIN (SELECT algorithm, problem, run, best_fitness AS result FROM {RANKED_RUNS})
              USING (algorithm, problem, run)
            LEFT JOIN rankings USING (algorithm, problem) WHERE {self.context.where}
            GROUP BY algorithm, rank, position ORDER BY position, algorithm"""
        )

    @property
    def medians(self) -> dict[str, float | None]:
        return {row["algorithm"]: row["median"] for row in self._results}

    @functools.cached_property
    def _best(self) -> Row:
        rows = {row["algorithm"]: row for row in self._results}
        best = None if self.shape == "front" else best_pair(self.report, self.pair["problem"], list(rows))
        return rows[best.algorithm] | {"best": best.fitness} if best else self._results[0]

    @property
    def best_fitness(self) -> float | None:
        best: float | None = self._best["best"]
        return best

    @functools.cached_property
    def leader(self) -> PairPage:
        """Of the pair with the best solution, or the best front."""
        return PairPage(self.report, (self._best["algorithm"], self.pair["problem"]))

    def from_leader(self, line: str) -> Markup:
        """That line's first sentence on the leader's page, with its name if it has rivals."""
        said = self.leader.said(line)
        first = next((each for each in self.leader.answer.sentences if each.line == line), None)
        is_of_design = first is not None and isinstance(first.finding, AsBuilt)  # whoever found it
        if len(self.context.algorithms) == 1 or self.leader.is_doubtful or is_of_design:
            return said
        return Markup("For {}: {}").format(text.escape(self.leader.pair["algorithm"]), said)

    def is_closest(self, loss: Loss) -> bool:
        """Whether the loser is the rival that the result names."""
        return any(loss.algorithm in (f.closest, *f.beaten[:1]) for f in self.of_type(Ranking))

    @property
    def finders(self) -> list[str]:
        """The algorithms whose best solution is within the tolerance of the best of all."""
        if any(f.basis != "seen" for f in self.of_type(Ranking)):
            return []
        found = (row for row in self._results if row["best"] is not None and self.shape != "front")
        return [
            row["algorithm"]
            for row in found
            if abs(row["best"] - self._best["best"]) <= self.leader.tolerance
        ]

    @property
    def best_settings(self) -> BestSettings | None:
        return None if self.is_benchmark or not self.is_directed else self.leader.best_settings
