"""The pages about the whole study."""

import functools
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import mean

from reportgen.narrate import outline
from reportgen.narrate.algorithm_page import bbob_group, standings
from reportgen.narrate.layout import Outline
from reportgen.narrate.leagues import League
from reportgen.narrate.page import Page
from reportgen.narrate.pooled import PooledPage
from reportgen.present.report import Report, best_informed
from reportgen.topics.registry import schema
from reportgen.warehouse.connection import Row


class HomePage(PooledPage):
    template = "home.md.j2"

    def __init__(self, report: Report, problems: Sequence[str] | None = None) -> None:
        pairs = [names for names in report.pairs if problems is None or names[1] in problems]
        super().__init__(report, "index.md", report.meta["title"], pairs)
        self.standings = {(row["algorithm"], row["problem"]): row for row in standings(report)}
        self.verdicts = Counter(row["verdict"] or "unclear" for row in self.standings.values())
        incomplete = report.rows(
            """SELECT algorithm, problem, list(topic ORDER BY topic) AS topics FROM topic_versions
            WHERE state = 'failed' GROUP BY ALL ORDER BY problem, algorithm"""
        )
        self.failures = self.say_failures([*report.failures, *incomplete])
        self.changes = report.rows("FROM changes ORDER BY problem, algorithm, topic")

    @property
    def outline(self) -> Outline:
        return outline.HOME

    @functools.cached_property
    def maps(self) -> list[Row]:
        """Problems that the same algorithms ran share a table."""
        by_algorithms = defaultdict(list)
        for problem in self.problems:
            by_algorithms[tuple(pair["algorithm"] for pair in self.report.problems[problem])].append(problem)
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
        return [self._mean_ranks(league) for league in self.leagues]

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
        ranks = league.ranks

        def pooled(members: Sequence[str]) -> Row:
            return {"problems": len(members)} | {
                f"mean rank of {a}": mean(ranks[a, p] for p in members) for a in league.algorithms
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


class FunctionPage(HomePage):
    """The instances of one function."""

    noun = "instance"

    def __init__(self, report: Report, function: str) -> None:
        super().__init__(report, report.functions[function])
        self.path, self.title, self.failures = report.function_path(function), function, []

    @property
    def outline(self) -> Outline:
        return outline.FUNCTION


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
