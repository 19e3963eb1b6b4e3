"""The pages about the whole study."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict

from markupsafe import Markup

from reportgen.narrate import league_figures, outline, overview_figures
from reportgen.narrate.budget_ranks import by_budget
from reportgen.narrate.changes import lead_with_changes
from reportgen.narrate.layout import Outline
from reportgen.narrate.leagues import League
from reportgen.narrate.page import Page
from reportgen.narrate.pair_page import PairPage
from reportgen.narrate.pooled import PooledPage
from reportgen.narrate.score_table import ScoreTable
from reportgen.narrate.standings import bbob_group, standings
from reportgen.present.axes import sql_list
from reportgen.present.report import Report, natural
from reportgen.warehouse.connection import Row


def entries(report: Report, problems: Iterable[str]) -> dict[str, tuple[str, list[str]]]:
    """By name, a page's path and its problems. The instances of a function make one entry."""
    whole = {p: (f, (report.function_path(f), own)) for f, own in report.functions.items() for p in own}
    return dict(whole.get(p) or (p, (report.problem_path(p), [p])) for p in problems)


def _ranks(league: League) -> Row:
    return {f"mean rank of {name}": league.mean_ranks[name] for name in league.algorithms}


class HomePage(PooledPage):
    template = "home.md.j2"
    draw, draw_league = overview_figures, league_figures

    def __init__(self, report: Report, problems: Sequence[str] | None = None) -> None:
        pairs = [names for names in report.pairs if problems is None or names[1] in problems]
        super().__init__(report, "index.md", report.meta["title"], pairs)
        self.context, self.entries = self, entries(report, self.problems)
        rows = standings(report, f"problem IN ({sql_list(self.problems or [''])})")
        self.standings = {(row["algorithm"], row["problem"]): row for row in rows}
        incomplete = report.rows(
            """SELECT algorithm, problem, list(topic ORDER BY topic) AS topics FROM topic_versions
            WHERE state = 'failed' GROUP BY ALL ORDER BY problem, algorithm"""
        )
        self.failures = self.say_failures([*report.failures, *incomplete])
        if problems is None:
            lead_with_changes(self)

    @property
    def outline(self) -> Outline:
        return outline.UNTESTED_HOME if self.leads and not self.is_ranked else outline.HOME

    def results(self) -> dict[tuple[int | None, tuple[str, ...]], list[Row]]:
        """Tables, by BBOB group and algorithms."""
        tables = defaultdict(list)
        for name, (_, problems) in self.entries.items():
            names = tuple({pair["algorithm"]: None for p in problems for pair in self.report.problems[p]})
            medians = {f"median of {a}": self.standings.get((a, name), {}).get("median") for a in names}
            tables[bbob_group(self.report, problems[0]), names].append({"problem": name} | medians)
        return tables

    def cells(self, algorithm: str, entry: str) -> list[Row]:
        """Its standings on an entry's problems, from the lowest result to the highest."""
        own = filter(None, (self.standings.get((algorithm, p)) for p in self.entries[entry][1]))
        return sorted(own, key=lambda row: row["size"])

    def mean_ranks(self, league: League) -> Iterator[Row]:
        """Over each of its scopes, and each function's instances."""
        scopes = [(scope | {"function": None}, part) for scope, part in league.scopes()]
        for name, (_, own) in self.entries.items():
            if len(own) > 1 and 0 < len((part := league.on(own)).problems) < len(league.problems):
                scopes.append((scopes[0][0] | {"function": name}, part))
        for scope, part in scopes:
            totals = {"problems": len(part.problems), "winner": part.winner}
            yield scope | totals | _ranks(part) | {"p": part.test.p if len(part.blocks) > 1 else None}

    def left_out(self, league: League) -> tuple[list[str], list[str]]:
        """The problems on which only some of its members met, and the outsiders on its own problems."""
        fields = {
            problem: {pair["algorithm"] for pair in self.report.rivals[problem]}
            for problem in self.problems
            if problem not in self.assumed
        }
        members = set(league.algorithms)
        outsiders = {name for problem in league.problems for name in fields[problem]} - members
        partial = [problem for problem, field in fields.items() if field & members and members - field]
        return partial, sorted(outsiders, key=natural)

    def duels(self, league: League) -> list[Row]:
        return [asdict(duel) for duel in league.duels.values()]

    def scores(self, league: League) -> ScoreTable:
        problems = league.problems + self.left_out(league)[0]
        return ScoreTable(self.report, league, problems, pools=len(self.entries) < len(self.problems))

    @functools.cached_property
    def stages(self) -> dict[int, League]:
        return by_budget(self.report, self.league) if self.league else {}

    def stage_rows(self) -> list[Row]:
        return [{"percent": percent} | _ranks(stage) for percent, stage in self.stages.items()]

    def highlights(self) -> Iterator[tuple[Row, Markup, Markup]]:
        """Each pair once: with its result, and what its answer says of the finding that stands out."""
        for row in self.rows(
            """FROM highlights WHERE kind != 'unclear'
            QUALIFY position = min(position) OVER (PARTITION BY algorithm, problem) ORDER BY position"""
        ):
            if row["problem"] in self.assumed:
                continue
            page = PairPage(self.report, (row["algorithm"], row["problem"]))
            finding = page.all_findings.get(row["finding"])
            told = (said.markdown for said in page.answer.sentences if finding and said.finding is finding)
            yield row, page.said("result"), next(told, Markup(""))


class FunctionPage(HomePage):
    """The instances of one function."""

    noun = "instance"

    def __init__(self, report: Report, function: str) -> None:
        super().__init__(report, report.functions[function])
        self.path, self.title, self.failures = report.function_path(function), function, []
        self.entries = {problem: (report.problem_path(problem), [problem]) for problem in self.problems}

    @property
    def outline(self) -> Outline:
        return outline.FUNCTION


class ProblemIndex(Page):
    template = "problems.md.j2"

    def __init__(self, report: Report) -> None:
        super().__init__(report, "problems/index.md", "Problems")
        self.entries = entries(report, report.problems)
        self.rows = [
            {"problem": name, "instances": len(own), "variables": report.problems[own[0]][0]["dimension"]}
            for name, (_, own) in self.entries.items()
        ]


class AlgorithmIndex(Page):
    template = "algorithms.md.j2"

    def __init__(self, report: Report) -> None:
        super().__init__(report, "algorithms/index.md", "Algorithms")
        self.rows = [{"algorithm": name, "problems": len(pairs)} for name, pairs in report.algorithms.items()]
