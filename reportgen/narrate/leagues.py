"""Algorithms that met on several problems, ranked among themselves as Friedman's test ranks them."""

import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import scipy

from reportgen.core.arrays import Floats
from reportgen.narrate.standings import bbob_group
from reportgen.numerics.friedman import Friedman, critical_difference, friedman, tied_ranks
from reportgen.numerics.rank_tests import SIGNIFICANT, holm, wilcoxon
from reportgen.present.report import Report, dimension_of, natural
from reportgen.topics.comparison.ranking.findings import Ranking
from reportgen.topics.comparison.ranking.standing import are_unequal, budget_of
from reportgen.warehouse.connection import Row

BBOB_DECIMALS = 8  # the benchmark tells nothing finer apart
_WORST = 1e300  # stands for no result, so that differences stay numbers
_DIMENSION = re.compile(r"[-_ ](?:d(?:im)?(\d+)|(\d+)d)$", re.IGNORECASE)


@dataclass(frozen=True)
class Medians:
    """The members' median costs on one problem."""

    costs: Floats
    function: str  # shared by its instances and dimensions
    dimension: int | None = None
    group: int | None = None  # of BBOB
    precision: float = 0.0
    budgets: tuple[int, ...] = (1,)
    has_runs: bool = True  # enough for a test on this problem

    @cached_property
    def ranks(self) -> Floats:
        costs = self.costs if self.group is None else self.costs.round(BBOB_DECIMALS)
        return tied_ranks(costs, self.precision)

    @property
    def differences(self) -> Floats:
        """Of every two members; 0 where they tie."""
        costs = self.costs.clip(-_WORST, _WORST)
        return np.where(self.ranks[:, None] == self.ranks, 0.0, costs[:, None] - costs)


@dataclass(frozen=True)
class Duel:
    algorithm: str  # the one with the better mean rank
    other: str
    wins: int  # blocks, by their medians
    losses: int
    p: float  # Wilcoxon's
    adjusted_p: float
    is_favoured: bool  # by the signed ranks too


@dataclass(frozen=True)
class League:
    algorithms: list[str]
    medians: Mapping[str, Medians]  # by problem
    beaten_by: Mapping[tuple[str, str], set[str]]  # by algorithm and problem; outsiders do not count

    def on(self, problems: Collection[str]) -> "League":
        return replace(self, medians={p: own for p, own in self.medians.items() if p in problems})

    @property
    def problems(self) -> list[str]:
        return list(self.medians)

    @property
    def uneven(self) -> int:
        """The problems on which the members' budgets differ."""
        return sum(are_unequal(own.budgets) for own in self.medians.values())

    @cached_property
    def blocks(self) -> list[list[Medians]]:
        """What the tests count once: a function, or else the problems of the only function."""
        functions = defaultdict(list)
        for own in self.medians.values():
            functions[own.function].append(own)
        return list(functions.values()) if len(functions) > 1 else [[own] for own in self.medians.values()]

    @cached_property
    def ranks(self) -> Floats:
        return np.array([_pooled_ranks(block) for block in self.blocks])

    @cached_property
    def mean_ranks(self) -> dict[str, float]:
        """The best first. Rounded, so that the order of a sum breaks no tie."""
        means = zip(self.algorithms, self.ranks.mean(axis=0).round(12).tolist(), strict=True)
        return dict(sorted(means, key=lambda each: each[1]))

    @property
    def order(self) -> list[str]:
        return list(self.mean_ranks)

    @property
    def leaders(self) -> list[str]:
        least = min(self.mean_ranks.values())
        return [name for name, rank in self.mean_ranks.items() if rank == least]

    @cached_property
    def test(self) -> Friedman:
        return friedman(self.ranks)

    @property
    def critical_difference(self) -> float:
        return critical_difference(len(self.algorithms), len(self.blocks))

    @cached_property
    def duels(self) -> dict[tuple[str, str], Duel]:
        differences = np.array([np.median([own.differences for own in b], axis=0) for b in self.blocks])
        place = {name: index for index, name in enumerate(self.algorithms)}
        leads = {
            (a, b): -differences[:, place[a], place[b]] for a, b in itertools.combinations(self.order, 2)
        }
        tests = [wilcoxon(lead) for lead in leads.values()]
        adjusted = holm([p for _, p in tests])
        return {
            names: Duel(*names, int((lead > 0).sum()), int((lead < 0).sum()), p, corrected, balance > 0)
            for (names, lead), (balance, p), corrected in zip(leads.items(), tests, adjusted, strict=True)
        }

    @property
    def is_small(self) -> bool:
        """Even a win on every block would not pass Wilcoxon's test with Holm's correction."""
        return math.comb(len(self.algorithms), 2) * 0.5 ** (len(self.blocks) - 1) >= SIGNIFICANT

    @property
    def judge(self) -> Literal["wilcoxon", "runs", "nemenyi"]:
        """What tells two algorithms apart."""
        if not self.is_small:
            return "wilcoxon"
        return "runs" if any(own.has_runs for own in self.medians.values()) else "nemenyi"

    def is_ahead(self, algorithm: str, other: str) -> bool:
        if self.mean_ranks[algorithm] >= self.mean_ranks[other]:
            return False
        if self.judge == "runs":
            lead, alarm = self.wins(algorithm, other) - self.wins(other, algorithm), SIGNIFICANT / 2
            problems = len(self.medians)
            return lead == problems or (lead > 0 and scipy.special.bdtrc(lead - 1, problems, alarm) < alarm)
        if not self.test.is_significant:
            return False
        if self.judge == "nemenyi":
            return self.mean_ranks[other] - self.mean_ranks[algorithm] >= self.critical_difference
        duel = self.duels[algorithm, other]
        return duel.is_favoured and duel.adjusted_p < SIGNIFICANT

    @cached_property
    def level(self) -> list[str]:
        """Those of which the first is not clearly ahead."""
        first, *others = self.order
        return [other for other in others if not self.is_ahead(first, other)]

    @property
    def winner(self) -> str | None:
        return None if self.level else self.order[0]

    @property
    def cliques(self) -> list[list[str]]:
        """The longest stretches of the order in which none is clearly ahead of another."""
        order, found, end = self.order, [], 0
        for start in range(len(order)):
            reached, end = end, max(end, start + 1)
            while end < len(order) and not any(self.is_ahead(a, order[end]) for a in order[start:end]):
                end += 1
            if end > max(reached, start + 1):
                found.append(order[start:end])
        return found

    def wins(self, algorithm: str, other: str) -> int:
        """The problems on which its runs were significantly better."""
        return sum(algorithm in self.beaten_by[other, problem] for problem in self.medians)

    @property
    def exceptions(self) -> list[str]:
        """The problems on which the first was beaten."""
        first = self.order[0]
        return [problem for problem in self.medians if self.beaten_by[first, problem]]

    def scopes(self) -> Iterator[tuple[Row, "League"]]:
        """All its problems, each dimension that has several, and each BBOB group."""
        whole = {"dimension": None, "group": None}
        yield whole, self
        for key, least in (("dimension", 2), ("group", 1)):
            values = {problem: getattr(own, key) for problem, own in self.medians.items()}
            for value in sorted(set(values.values()) - {None}):
                problems = [problem for problem in values if values[problem] == value]
                if least <= len(problems) < len(values):
                    yield whole | {key: value}, self.on(problems)


def _pooled_ranks(block: Sequence[Medians]) -> Floats:
    """Instances give their function one ranking in each dimension, and those are averaged."""
    dimensions = defaultdict(list)
    for own in block:
        dimensions[own.dimension].append(own.ranks)
    return np.asarray(np.mean([tied_ranks(np.sum(each, axis=0)) for each in dimensions.values()], axis=0))


def leagues(report: Report, among: Sequence[str]) -> Iterator[League]:
    rows = report.rows(f"FROM problem_findings WHERE topic = '{Ranking.topic}' AND kind != 'no_results'")
    rankings = {row["problem"]: Ranking.from_row(row) for row in rows}
    fields = {p: frozenset(pair["algorithm"] for pair in report.rivals[p]) for p in among if p in rankings}
    beaten_by = defaultdict(set)
    for row in report.rows(f"FROM comparisons WHERE adjusted_p < {SIGNIFICANT}"):
        winner, loser = ("algorithm", "other") if row["a12"] > 0.5 else ("other", "algorithm")
        beaten_by[row[loser], row["problem"]].add(row[winner])
    ends = report.rows(
        """SELECT algorithm, problem, coalesce(median_cost, 'inf') AS cost, max(evaluations) AS most
        FROM rankings JOIN runs USING (algorithm, problem) GROUP BY ALL"""
    )
    end = {(row["algorithm"], row["problem"]): row for row in ends}
    function_of = {problem: name for name, problems in report.instances.items() for problem in problems}

    def medians(problem: str, names: list[str]) -> Medians:
        named = _DIMENSION.search(function_of[problem])
        return Medians(
            np.array([end[name, problem]["cost"] for name in names]),
            _DIMENSION.sub("", function_of[problem]),
            int(named[1] or named[2]) if named else dimension_of(report.rivals[problem][0]) or None,
            bbob_group(report, problem),
            rankings[problem].precision or 0.0,
            tuple(budget_of(report.pairs[name, problem], end[name, problem]["most"]) for name in names),
            rankings[problem].kind != "too_few_runs",
        )

    for members, problems in memberships(fields).items():
        names = sorted(members, key=natural)
        yield League(
            names,
            {problem: medians(problem, names) for problem in problems},
            {(a, p): beaten_by[a, p] & members for a in members for p in problems},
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
