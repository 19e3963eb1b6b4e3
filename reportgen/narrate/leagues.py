"""Algorithms that met on several problems, ranked among themselves."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import mean

import scipy

from reportgen.numerics.rank_tests import SIGNIFICANT
from reportgen.present.report import Report, natural
from reportgen.topics.comparison.ranking.findings import Ranking
from reportgen.topics.comparison.ranking.standing import are_unequal, budget_of


@dataclass(frozen=True)
class League:
    algorithms: list[str]
    problems: list[str]
    beaten_by: Mapping[tuple[str, str], set[str]]  # by algorithm and problem; outsiders do not count
    uneven: int  # the problems on which the members' budgets differ

    def on(self, problems: Collection[str]) -> "League":
        return replace(self, problems=[problem for problem in self.problems if problem in problems])

    def mean_rank(self, algorithm: str) -> float:
        return 1 + mean(len(self.beaten_by[algorithm, problem]) for problem in self.problems)

    @property
    def order(self) -> list[str]:
        return sorted(self.algorithms, key=self.mean_rank)

    def wins(self, algorithm: str, other: str) -> int:
        return sum(algorithm in self.beaten_by[other, problem] for problem in self.problems)

    def unbeaten_on(self, algorithm: str) -> list[str]:
        return [problem for problem in self.problems if not self.beaten_by[algorithm, problem]]

    @property
    def winner(self) -> str | None:
        """The first by mean rank, if false alarms cannot explain its net wins over the second."""
        first, second = self.order[:2]
        lead, alarm = self.wins(first, second) - self.wins(second, first), SIGNIFICANT / 2
        by_chance = scipy.special.bdtrc(lead - 1, len(self.problems), alarm) if lead > 0 else 1
        is_clear = by_chance < alarm or lead == len(self.problems)
        return first if is_clear and self.mean_rank(first) < self.mean_rank(second) else None

    @property
    def exceptions(self) -> list[str]:
        """The problems on which the first was beaten."""
        first = self.order[0]
        return [problem for problem in self.problems if self.beaten_by[first, problem]]


def leagues(report: Report, among: Sequence[str]) -> Iterator[League]:
    rows = report.rows(f"FROM problem_findings WHERE topic = '{Ranking.topic}' AND kind != 'no_results'")
    ranked = {row["problem"] for row in rows}
    fields = {p: frozenset(pair["algorithm"] for pair in report.rivals[p]) for p in among if p in ranked}
    beaten_by = defaultdict(set)
    for row in report.rows(f"FROM comparisons WHERE adjusted_p < {SIGNIFICANT}"):
        winner, loser = ("algorithm", "other") if row["a12"] > 0.5 else ("other", "algorithm")
        beaten_by[row[loser], row["problem"]].add(row[winner])
    spent = report.rows("SELECT algorithm, problem, max(evaluations) AS most FROM runs GROUP BY ALL")
    most = {(row["algorithm"], row["problem"]): row["most"] for row in spent}
    for members, problems in memberships(fields).items():
        budgets = [[budget_of(report.pairs[a, p], most[a, p]) for a in members] for p in problems]
        yield League(
            sorted(members, key=natural),
            problems,
            {(a, p): beaten_by[a, p] & members for a in members for p in problems},
            sum(map(are_unequal, budgets)),
        )


def memberships(fields: Mapping[str, frozenset[str]]) -> dict[frozenset[str], list[str]]:
    """The sets of algorithms that are worth pooling, each with every problem on which they all met."""
    contested = {problem: field for problem, field in fields.items() if len(field) > 1}
    found: dict[frozenset[str], list[str]] = {}

    def add(members: frozenset[str]) -> None:
        problems = [problem for problem, field in contested.items() if members <= field]
        if len(members) > 1 and len(problems) > 1:
            found[members] = problems

    for field, count in Counter(contested.values()).most_common():
        # One problem that lacks an algorithm does not earn a near copy of the others' table.
        if count > 1 or not any(field < members for members in found):
            add(field)
    left = [field for field in contested.values() if not any(members <= field for members in found)]
    if len(left) > 1:  # each may have an extra algorithm of its own
        add(frozenset.intersection(*left))
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))
