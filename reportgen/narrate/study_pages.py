"""The pages about the whole study, and the list of every page."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import mean

from reportgen.narrate.algorithm_page import AlgorithmPage, bbob_group, standings
from reportgen.narrate.leagues import League, leagues
from reportgen.narrate.page import Page, environment
from reportgen.narrate.pair_page import PairPage
from reportgen.narrate.problem_page import ProblemPage
from reportgen.narrate.reproduction_page import ReproductionPage
from reportgen.narrate.settings_page import SettingsPage
from reportgen.present.notation import Notation
from reportgen.present.report import Report, best_informed
from reportgen.present.text import unlinked
from reportgen.topics.finding import Finding
from reportgen.topics.registry import read_finding, schema
from reportgen.warehouse.connection import Row


class HomePage(Page):
    template = "home.md.j2"

    def __init__(self, report: Report) -> None:
        super().__init__(report, "index.md", report.meta["title"])
        self.standings = {(row["algorithm"], row["problem"]): row for row in standings(report)}
        self.verdicts = Counter(row["verdict"] or "unclear" for row in self.standings.values())
        self.only = PairPage(report, next(iter(report.pairs))) if len(report.pairs) == 1 else None
        self.failures = report.failures
        self.incomplete = report.rows(
            """SELECT algorithm, problem, list(topic ORDER BY topic) AS topics FROM topic_versions
            WHERE state = 'failed' GROUP BY ALL ORDER BY problem, algorithm"""
        )
        self.changes = report.rows("FROM changes ORDER BY problem, algorithm, topic")

    @functools.cached_property
    def maps(self) -> list[Row]:
        """Problems that the same algorithms ran share a table."""
        by_algorithms = defaultdict(list)
        for problem, pairs in self.report.problems.items():
            by_algorithms[tuple(pair["algorithm"] for pair in pairs)].append(problem)
        return [
            {
                "algorithms": algorithms,
                "rows": problems,
                "sections": self._sections(algorithms, problems),
                "uneven": sum(self.standings[algorithms[0], p]["is_uneven"] for p in problems),
                "winners": Counter(
                    a for p in problems for a in algorithms if self.standings[a, p]["won"]
                ).most_common(),
            }
            for algorithms, problems in by_algorithms.items()
        ]

    @functools.cached_property
    def mean_ranks(self) -> list[Row]:
        return [self._mean_ranks(league) for league in leagues(self.report)]

    def subject(self, problem: str) -> Row:
        return best_informed(self.report.problems[problem])

    def _by_group(self, problems: Sequence[str]) -> dict[int | None, list[str]]:
        groups = defaultdict(list)
        for problem in problems:
            groups[bbob_group(self.subject(problem))].append(problem)
        return dict(sorted(groups.items(), key=lambda item: (item[0] is None, item[0])))

    def _sections(self, algorithms: Sequence[str], problems: Sequence[str]) -> list[Row]:
        volumes = [("volume", "median hypervolume")] * any(
            self.subject(p)["objectives"] is not None for p in problems
        )

        def row(problem: str) -> Row:
            return {"problem": problem} | {
                f"{heading} of {a}": self.standings[a, problem][key]
                for key, heading in (("median", "median"), ("gap", "median gap"), *volumes)
                for a in algorithms
            }

        return [
            {"group": group, "rows": [row(problem) for problem in members]}
            for group, members in self._by_group(problems).items()
        ]

    def _mean_ranks(self, league: League) -> Row:
        """Over all its problems, each BBOB group, and each function's instances."""

        def pooled(members: Sequence[str]) -> Row:
            return {"problems": len(members)} | {
                f"mean rank of {a}": mean(league.ranks[a, p] for p in members) for a in league.algorithms
            }

        instances = defaultdict(list)
        for problem in league.problems:
            if bbob_group(pair := self.subject(problem)) is not None:
                instances[int(pair["function"]), pair["dimension"], pair["suite"]].append(problem)
        by_group = self._by_group(league.problems)
        functions = [
            {"function": function, "variables": dimension} | pooled(members)
            for (function, dimension, _), members in sorted(instances.items())
        ]
        return {
            "algorithms": league.algorithms,
            "uneven": league.uneven,
            "overall": {"group": None} | pooled(league.problems),
            "groups": [
                {"group": group} | pooled(members)
                for group, members in by_group.items()
                if group is not None and len(by_group) > 1
            ],
            "functions": functions if any(row["problems"] > 1 for row in functions) else [],
        }

    @staticmethod
    def leaders(row: Row, algorithms: Sequence[str]) -> list[str]:
        """Those with the best mean rank in a pooled row."""
        best = min(row[f"mean rank of {a}"] for a in algorithms)
        return [a for a in algorithms if row[f"mean rank of {a}"] == best]

    def highlights(self) -> list[tuple[Notation, Finding]]:
        rows = self.report.rows(
            """SELECT f.* FROM highlights AS h JOIN findings AS f USING (algorithm, problem)
            WHERE f.position = h.finding ORDER BY h.position"""
        )
        return [(self.report.notation(row["algorithm"], row["problem"]), read_finding(row)) for row in rows]


class ProblemIndex(Page):
    template = "problems.md.j2"

    def __init__(self, report: Report) -> None:
        super().__init__(report, "problems/index.md", "Problems")
        self.rows = [
            {
                "problem": name,
                "variables": pairs[0]["dimension"],
                "algorithms": [pair["algorithm"] for pair in pairs],
            }
            for name, pairs in report.problems.items()
        ]


class AlgorithmIndex(Page):
    template = "algorithms.md.j2"

    def __init__(self, report: Report) -> None:
        super().__init__(report, "algorithms/index.md", "Algorithms")
        self.rows = [{"algorithm": name, "problems": len(pairs)} for name, pairs in report.algorithms.items()]


class DataPage(Page):
    template = "data.md.j2"

    def __init__(self, report: Report) -> None:
        super().__init__(report, "data.md", "Data")
        self.schema = list(schema().values())
        self.studies = sorted(
            {(pair["command"], pair["study"]) for pair in report.pairs.values() if pair["study"]}
        )
        self.is_general = not self.studies


def _study_pages(report: Report) -> Iterator[Page]:
    yield from (page(report) for page in (HomePage, ProblemIndex, AlgorithmIndex, DataPage))
    if any(pair["paper"] for pair in report.pairs.values()):
        yield ReproductionPage(report)
    if (settings := SettingsPage(report)).grids:
        yield settings


def overviews(report: Report) -> Iterator[Page]:
    """The pages that draw on more than one problem."""
    yield from _study_pages(report)
    yield from (AlgorithmPage(report, name) for name in report.algorithms)


def all_pages(report: Report, algorithm: str | None = None, problem: str | None = None) -> Iterator[Page]:
    """Every generated page, or only those of one algorithm or problem."""
    if algorithm is None and problem is None:
        yield from _study_pages(report)
    if algorithm is None:
        yield from (ProblemPage(report, name) for name in report.problems if problem in (None, name))
    if problem is None:
        yield from (AlgorithmPage(report, name) for name in report.algorithms if algorithm in (None, name))
    yield from (
        PairPage(report, names)
        for names in report.pairs
        if algorithm in (None, names[0]) and problem in (None, names[1])
    )


def summary_of(report: Report) -> str:
    """The headline findings as Markdown without links, for a CI job or a Prefect artifact."""
    markdown = environment().get_template("summary.md.j2").render(page=HomePage(report), report=report)
    # It is also read raw, in logs. Once no link is left, spaces, quotes and round brackets are inert, as is
    # an underscore inside a word and a colon inside a time.
    markdown = re.sub(r"(?<=[^\W_])&#95;(?=[^\W_])", "_", unlinked(markdown))
    markdown = re.sub(r"(?<=\d)&#58;(?=\d)", ":", markdown)
    return re.sub(r"&#(32|39|40|41);", lambda match: chr(int(match[1])), markdown)
