"""What the answers about several problems rest on."""

import functools
from collections import Counter
from collections.abc import Sequence

from reportgen.core.runs import Names
from reportgen.core.words import count
from reportgen.narrate.best_pair import best_pair
from reportgen.narrate.leads import Leads, count_leads
from reportgen.narrate.leagues import League, leagues
from reportgen.narrate.page import Page
from reportgen.numerics.rank_tests import SIGNIFICANT
from reportgen.present.report import Report, dimension_of, natural
from reportgen.topics.comparison.ranking.figures import has_curve
from reportgen.topics.comparison.ranking.findings import Ranking
from reportgen.topics.comparison.searches.losses import Loss
from reportgen.warehouse.connection import Row


class PooledPage(Page):
    """A page about several pairs."""

    noun = "problem"

    def __init__(self, report: Report, path: str, title: str, pairs: Sequence[Names]) -> None:
        super().__init__(report, path, title)
        self.pairs = set(pairs)
        self.problems = list(dict.fromkeys(problem for _, problem in pairs))

    def rows(self, query: str) -> list[Row]:
        """Those about its own pairs."""
        return [row for row in self.report.rows(query) if (row["algorithm"], row["problem"]) in self.pairs]

    @property
    def facts(self) -> list[str]:
        algorithms = {algorithm for algorithm, _ in self.pairs}
        return [count(len(self.problems), self.noun), count(len(algorithms), "algorithm")]

    @functools.cached_property
    def leagues(self) -> list[League]:
        return list(leagues(self.report, [name for name in self.problems if name not in self.assumed]))

    @property
    def league(self) -> League | None:
        return next(iter(self.leagues), None)

    @property
    def is_ranked(self) -> bool:
        """Whether there are problems enough for Friedman's test to stand in for tests of runs."""
        return self.league is not None and len(self.league.blocks) > 2

    @property
    def is_one_function(self) -> bool:
        return self.problems in self.report.functions.values() and self.median_range is not None

    @functools.cached_property
    def assumed(self) -> list[str]:
        """The problems whose direction is not known, on which nothing is ranked or called best."""
        pairs = (self.report.pairs[names] for names in self.pairs)
        return sorted({pair["problem"] for pair in pairs if pair["direction_known"] is False}, key=natural)

    @functools.cached_property
    def states(self) -> list[tuple[str, int]]:
        """How many runs of searches ended in each, the commonest first. A level run's may be unknown."""
        rows = self.rows(
            """SELECT algorithm, problem, state, count(*) AS runs
            FROM diagnoses JOIN pairs USING (algorithm, problem)
            WHERE data = 'search' AND direction_known IS NOT false GROUP BY ALL ORDER BY state"""
        )
        counts = sum((Counter({row["state"]: row["runs"]}) for row in rows), Counter[str]()).most_common()
        return counts if counts and counts[0][0] != "unknown" else []

    def rows_of_problems(self, query: str) -> list[Row]:
        told = set(self.problems) - set(self.assumed)
        return [row for row in self.report.rows(query) if row["problem"] in told]

    def is_own(self, winner: str, loser: str) -> bool:
        return self.league is not None and winner == self.league.winner

    @property
    def commonest_loss(self) -> str | None:
        """The state behind most of the losses that the page is about."""
        losses = self.rows_of_problems(f"FROM problem_findings WHERE topic = '{Loss.topic}'")
        kinds = Counter(
            loss.kind for loss in map(Loss.from_row, losses) if self.is_own(loss.winner, loss.algorithm)
        )
        defeats = self.rows_of_problems(
            f"""SELECT algorithm, other, problem FROM comparisons JOIN rankings USING (algorithm, problem)
            WHERE position = 1 AND a12 > 0.5 AND adjusted_p < {SIGNIFICANT}"""
        )
        total = sum(self.is_own(row["algorithm"], row["other"]) for row in defeats)
        return next((kind for kind, times in kinds.items() if 2 * times > total and kind != "moves"), None)

    @property
    def has_only_results(self) -> bool:
        return {self.report.pairs[names]["data"] for names in self.pairs} == {"final_results"}

    @functools.cached_property
    def leads(self) -> Leads | None:
        """Who has the best median most often, where no final results can be tested."""
        if not self.has_only_results or self.assumed:
            return None
        decided = f"topic = '{Ranking.topic}' AND kind IN ('winner', 'shared', 'level')"
        is_tested = self.rows_of_problems(f"FROM problem_findings WHERE {decided}")
        return None if is_tested else count_leads(self.report, self.problems, "best")

    @functools.cached_property
    def leads_either_way(self) -> list[Leads]:
        """Who has the lowest median most often, and who the highest, where either may be the best."""
        if not self.has_only_results or len(self.assumed) < len(self.problems):
            return []
        ends = (
            count_leads(self.report, self.problems, "lowest"),
            count_leads(self.report, self.problems, "highest"),
        )
        return [end for end in ends if end]

    @property
    def has_variables(self) -> bool:
        return any(self.report.pairs[names]["dimension"] for names in self.pairs)

    @functools.cached_property
    def dimensions(self) -> list[int]:
        """Of the problems on which progress can be drawn, the commonest first."""
        pairs = (self.report.pairs[names] for names in sorted(self.pairs))
        drawn = (pair for pair in pairs if has_curve(pair, len(self.report.rivals[pair["problem"]]) == 1))
        sizes = Counter(dimension_of(pair) for pair in drawn if not pair["objectives"])
        return [size for size, _ in sizes.most_common()]

    @property
    def without_positions(self) -> set[str]:
        """The problems on which a benchmark's log holds none."""
        pairs = (self.report.pairs[names] for names in self.pairs)
        return {pair["problem"] for pair in pairs if pair.get("benchmark") and not pair["dimension"]}

    @property
    def common_variables(self) -> tuple[list[str], int] | None:
        """Those that are named on most problems, and on how many."""
        named = {(row["problem"], name) for row in self.rows("FROM answers") for name in row["variables"]}
        times = Counter(name for _, name in named)
        most = max(times.values(), default=0)
        names = sorted((name for name in times if times[name] == most), key=natural)
        return (names, most) if 2 * most > len(self.problems) else None

    @functools.cached_property
    def bests(self) -> list[Row]:
        """For each problem with one objective, the pair that has its best solution."""
        rows = self.rows(
            """SELECT algorithm, problem, median(best_fitness) AS median
            FROM runs JOIN pairs USING (algorithm, problem) LEFT JOIN rankings USING (algorithm, problem)
            WHERE best_fitness IS NOT NULL AND objectives IS NULL AND direction_known IS NOT false
            GROUP BY algorithm, problem, rankings.position ORDER BY rankings.position, algorithm"""
        )
        medians = {(row["algorithm"], row["problem"]): row["median"] for row in rows}
        ends = []
        for problem in sorted({problem for _, problem in medians}, key=natural):
            names = [algorithm for algorithm, own in medians if own == problem]
            rivals = {pair["algorithm"] for pair in self.report.rivals[problem]}
            if best := best_pair(self.report, problem, [name for name in names if name in rivals] or names):
                notation = self.report.notation(best.algorithm, problem)
                median = medians[best.algorithm, problem]
                ends.append({"problem": problem, "best": best, "median": median, "notation": notation})
        return ends

    @property
    def median_range(self) -> Row | None:
        ends = sorted(self.bests, key=lambda row: row["median"] - (row["notation"].optimum or 0))
        if not ends:
            return None
        low, high = (row["notation"].result(row["median"]) for row in (ends[0], ends[-1]))
        return {"name": ends[0]["notation"].result_name, "low": low, "high": high}
