"""The table that papers print: each result with its spread, marked against one algorithm."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.narrate.leagues import League
from reportgen.present import text
from reportgen.present.axes import sql_list
from reportgen.present.notation import Notation
from reportgen.present.report import Report
from reportgen.topics.comparison.ranking.basis import RANKED_RUNS
from reportgen.topics.comparison.ranking.tests import compare
from reportgen.warehouse.connection import Row

MARKS = ("+", "≈", "−")  # a win, a tie and a loss
FIGURES = {"mean": ("mean", "sd"), "median": ("median", "lower_quartile", "upper_quartile")}


@dataclass(frozen=True)
class Scores:
    """One line of the table. Results are gaps on BBOB, and percentages of the hypervolume for fronts."""

    notation: Notation
    results: Mapping[str, Floats]  # by algorithm, of each run; NaN where it was never feasible
    marks: Mapping[str, str]
    precision: float

    def figures(self, algorithm: str) -> Row:
        own = self.results.get(algorithm, np.empty(0))
        known = own[~np.isnan(own)]
        found: Row = dict.fromkeys((*FIGURES["mean"], *FIGURES["median"]))
        if len(known):
            quartiles = np.quantile(known, [0.5, 0.25, 0.75]).tolist()
            found |= dict(zip(FIGURES["median"], quartiles, strict=True))
            scale = float(np.abs(known).max()) or 1.0  # squares of huge results would overflow
            sd = scale * float(((known - known[0]) / scale).std(ddof=1)) if len(known) > 1 else None
            found |= {"mean": float(known.mean()), "sd": sd}
        return found | {"runs": len(own), "feasible_runs": len(known), "mark": self.marks.get(algorithm)}

    def best(self, figures: Mapping[str, Row], centre: str) -> list[str]:
        """Of those that were feasible most often."""
        pair = self.notation.pair
        sign = -1 if pair["maximise"] or pair["objectives"] else 1
        shares = {a: own["feasible_runs"] / own["runs"] for a, own in figures.items() if own["feasible_runs"]}
        costs = {a: sign * figures[a][centre] for a in shares if shares[a] == max(shares.values())}
        return [name for name, cost in costs.items() if cost <= min(costs.values()) + self.precision]

    def printed(self, value: float) -> str:
        if self.notation.pair["objectives"]:
            return text.fixed(value)
        return self.notation.fitness(value) if self.notation.optimum is None else text.number(value)


class ScoreTable:
    def __init__(self, report: Report, league: League, problems: Sequence[str], pools: bool) -> None:
        """It has a line for each of `problems`. If it `pools`, a BBOB function's instances share one."""
        self.report, self.league = report, league
        self.against = report.against if report.against in league.algorithms else league.order[0]
        rows = report.rows(
            f"""SELECT algorithm, problem,
              list(if(best_fitness IS NULL, 'nan', coalesce(100 * share, best_fitness)) ORDER BY run)
                AS results
            FROM {RANKED_RUNS} SEMI JOIN rankings USING (algorithm, problem)
              LEFT JOIN hypervolumes USING (algorithm, problem, run)
            WHERE problem IN ({sql_list(problems)}) AND algorithm IN ({sql_list(league.algorithms)})
            GROUP BY ALL"""
        )
        self._results = {(row["algorithm"], row["problem"]): np.array(row["results"]) for row in rows}
        self._tests = {
            (row["problem"], row["algorithm"], row["other"]): row
            for row in report.rows("SELECT problem, algorithm, other, a12, effect FROM comparisons")
        }
        self.lines = dict(self._lines(problems, pools))

    def _lines(self, problems: Sequence[str], pools: bool) -> Iterator[tuple[str, Scores]]:
        for function, instances in self.report.instances.items():
            own = [problem for problem in instances if problem in problems]
            is_whole = len(own) > 1 and all(problem in self.league.medians for problem in own)
            if pools and is_whole and all(self._notation(problem).optimum is not None for problem in own):
                yield function, self._pooled(own)
            else:
                yield from ((problem, self._single(problem)) for problem in own)

    def _notation(self, problem: str) -> Notation:
        return self.report.notation(self.report.rivals[problem][0]["algorithm"], problem)

    def _shown(self, problem: str) -> dict[str, Floats]:
        notation, names = self._notation(problem), self.league.algorithms
        results = {a: self._results[a, problem] for a in names if (a, problem) in self._results}
        if notation.optimum is None:
            return results
        gaps = {name: own - notation.optimum for name, own in results.items()}
        return {name: np.where(gap <= notation.least_gap, 0.0, gap) for name, gap in gaps.items()}

    def _precision(self, problem: str) -> float:
        return self.league.medians[problem].precision if problem in self.league.medians else 0.0

    def _single(self, problem: str) -> Scores:
        results, marks = self._shown(problem), {}
        for name in results:
            for sign, names in ((1, (name, self.against)), (-1, (self.against, name))):
                if test := self._tests.get((problem, *names)):
                    # One result each allows no test, so they are compared as they stand.
                    is_tied = test["effect"] == "not significant" and self._has_runs
                    marks[name] = MARKS[1 if is_tied else 1 - sign * int(np.sign(test["a12"] - 0.5))]
        return Scores(self._notation(problem), results, marks, self._precision(problem))

    def _pooled(self, instances: Sequence[str]) -> Scores:
        shown, precision = list(map(self._shown, instances)), max(map(self._precision, instances))
        results = {name: np.concatenate([own[name] for own in shown]) for name in self.league.algorithms}
        _, tests = compare({a: np.where(np.isnan(own), np.inf, own) for a, own in results.items()}, precision)
        marks = {
            name: {name: MARKS[0], None: MARKS[1], self.against: MARKS[2]}[test.winner]
            for test in tests
            for name, rival in ((test.algorithm, test.other), (test.other, test.algorithm))
            if rival == self.against
        }
        return Scores(self._notation(instances[0]), results, marks, precision)

    @property
    def _has_runs(self) -> bool:
        return any(len(own) > 1 for own in self._results.values())

    @property
    def has_spread(self) -> bool:
        return any(len(own) > 1 for line in self.lines.values() for own in line.results.values())

    def totals(self, algorithm: str) -> list[int]:
        """Its wins, ties and losses."""
        times = Counter(line.marks.get(algorithm) for line in self.lines.values())
        return [times[mark] for mark in MARKS]

    def rows(self, centre: str) -> list[Row]:
        """One for each line, and a last one for the totals, which has no problem."""
        rows: list[Row] = []
        keys, names = (*FIGURES[centre], "runs", "feasible_runs", "mark"), self.league.algorithms
        for problem, line in self.lines.items():
            figures = {name: line.figures(name) for name in names}
            cells = {f"{key} of {name}": figures[name][key] for name in names for key in keys}
            rows.append({"problem": problem, "best": line.best(figures, centre)} | cells)
        totals = {f"mark of {a}": "/".join(map(str, self.totals(a))) for a in names if a != self.against}
        return [*rows, dict.fromkeys(rows[0]) | totals]
