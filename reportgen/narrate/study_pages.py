"""The pages about the whole study."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from markupsafe import Markup

from reportgen.narrate import outline, overview_figures
from reportgen.narrate.layout import Outline
from reportgen.narrate.leagues import League
from reportgen.narrate.page import Page
from reportgen.narrate.pair_page import PairPage
from reportgen.narrate.pooled import PooledPage
from reportgen.narrate.standings import bbob_group, standings
from reportgen.present.axes import sql_list
from reportgen.present.report import Report
from reportgen.warehouse.connection import Row


def entries(report: Report, problems: Iterable[str]) -> dict[str, tuple[str, list[str]]]:
    """By name, a page's path and its problems. The instances of a function make one entry."""
    whole = {p: (f, (report.function_path(f), own)) for f, own in report.functions.items() for p in own}
    return dict(whole.get(p) or (p, (report.problem_path(p), [p])) for p in problems)


class HomePage(PooledPage):
    template = "home.md.j2"
    draw = overview_figures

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
        self.changes = report.rows("FROM changes ORDER BY problem, algorithm, topic")

    @property
    def outline(self) -> Outline:
        return outline.UNTESTED_HOME if self.leads else outline.HOME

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
        """Over all its problems, each BBOB group, and each function's instances."""
        groups = defaultdict(list)
        for problem in league.problems:
            groups[bbob_group(self.report, problem)].append(problem)
        scopes: list[tuple[Row, list[str]]] = [({}, league.problems)]
        scopes += [({"group": group}, groups[group]) for group in sorted(g for g in groups if g is not None)]
        scopes += [({"function": name}, own) for name, (_, own) in self.entries.items() if len(own) > 1]
        for scope, problems in scopes:
            part = league.on(problems)
            if not scope or 0 < len(part.problems) < len(league.problems):
                ranks = {f"mean rank of {a}": part.mean_rank(a) for a in part.algorithms}
                totals = {"problems": len(part.problems), "winner": part.winner}
                yield {"group": None, "function": None} | scope | totals | ranks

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
