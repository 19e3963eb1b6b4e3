"""The page of one algorithm, across its problems."""

from collections import defaultdict
from statistics import mean, median

from reportgen.narrate import outline
from reportgen.narrate.layout import Outline
from reportgen.narrate.pooled import PooledPage
from reportgen.present.axes import FitnessAxis, sql_list
from reportgen.present.chart_context import Drawing, algorithm_slots
from reportgen.present.report import Report, best_informed, natural
from reportgen.topics.advice.bias.figures import bias
from reportgen.topics.comparison.ranking.figures import targets_chart
from reportgen.topics.comparison.searches.losses import Loss
from reportgen.warehouse.connection import Row
from reportgen.warehouse.schema import literal

BBOB_GROUP_ENDS = (5, 9, 14, 19, 24)


def bbob_group(pair: Row) -> int | None:
    """From 0."""
    if pair["suite"] not in ("bbobtorch", "bbob"):
        return None
    return sum(int(pair["function"]) > end for end in BBOB_GROUP_ENDS)


def standings(report: Report, condition: str = "true") -> list[Row]:
    """A row for each pair, with its rank among the algorithms on its problem."""
    rows = report.rows(
        f"""FROM (
        SELECT algorithm, problem, rank, max(rank) OVER (PARTITION BY problem) AS worst_rank, finals,
          if(count(median) OVER (PARTITION BY problem) > 0, count(rank) OVER (PARTITION BY problem), 1)
            AS rivals,
          problem IN (SELECT problem FROM problem_findings
            WHERE topic = 'ranking' AND (facts ->> 'unequal_budgets')::BOOLEAN) AS is_uneven,
          coalesce(rank = 1 AND rivals > 1 AND sum((rank = 1)::INTEGER) OVER (PARTITION BY problem) = 1,
            false) AS won,
          median, spread, volume, if(has_path, last_window, NULL) AS last_window, verdict,
          answers.variables AS drivers
        FROM pairs LEFT JOIN rankings USING (algorithm, problem)
        JOIN (SELECT algorithm, problem, median(best_fitness) AS median, list(best_fitness) AS finals,
          quantile_cont(best_fitness, 0.75) - quantile_cont(best_fitness, 0.25) AS spread FROM runs
            GROUP BY ALL) USING (algorithm, problem)
        LEFT JOIN (SELECT algorithm, problem, max(generation) AS last_window FROM windows GROUP BY ALL)
          USING (algorithm, problem)
        LEFT JOIN (SELECT algorithm, problem, median(share) AS volume FROM hypervolumes GROUP BY ALL)
          USING (algorithm, problem)
        JOIN answers USING (algorithm, problem)
        ) WHERE {condition}"""
    )
    for row in rows:
        row |= _against_optimum(_benchmark(report, row), row["median"], row.pop("finals"))
    return sorted(rows, key=lambda row: (natural(row["problem"]), natural(row["algorithm"])))


def _benchmark(report: Report, row: Row) -> Row | None:
    """The BBOB pair whose optimum holds for this row: its own, or one that it is ranked against."""
    own = report.pairs[row["algorithm"], row["problem"]]
    pair = best_informed([own, *report.rivals[row["problem"]]] if row["rank"] else [own])
    return None if bbob_group(pair) is None else pair


def _against_optimum(benchmark: Row | None, middle: float | None, finals: list[float | None]) -> Row:
    """`solved` is the share of runs at the optimum, given where the median gap is too small to tell."""
    if benchmark is None or middle is None:
        return {"gap": None, "solved": None}
    optimum, floor = benchmark["optimum"], FitnessAxis.choose(benchmark, None, None).floor
    solved = mean(final is not None and final - optimum <= floor for final in finals)
    return {"gap": middle - optimum, "solved": float(solved) if middle - optimum <= floor else None}


class AlgorithmPage(PooledPage):
    template = "algorithm.md.j2"

    def __init__(self, report: Report, algorithm: str) -> None:
        pairs = [names for names in report.pairs if names[0] == algorithm]
        super().__init__(report, report.algorithm_path(algorithm), algorithm, pairs)
        self._where = f"algorithm = {literal(algorithm)}"
        self.pair = report.algorithms[algorithm][0]
        self.results = standings(report, self._where)
        self.contested = [row for row in self.results if row["rank"] and row["rivals"] > 1]
        self.won = [row["problem"] for row in self.contested if row["won"]]
        self.tied = [row["problem"] for row in self.contested if row["rank"] == 1 and not row["won"]]
        self.helpful = self.rows("FROM advice WHERE outcome = 'helps' AND position = 1 ORDER BY problem")
        self.context, self.targets, self.draw_bias = self, targets, bias
        self.bias = report.rows(f"FROM bias WHERE {self._where} ORDER BY problem LIMIT 1")

    @property
    def outline(self) -> Outline:
        return outline.ALGORITHM

    def is_own(self, loss: Loss) -> bool:
        return loss.algorithm == self.title

    def groups(self) -> list[Row]:
        by_group = defaultdict(list)
        for row in self.results:
            group = bbob_group(self.report.pairs[self.title, row["problem"]])
            if group is not None and row["rank"]:
                by_group[group].append(row)
        return [
            {
                "group": group,
                "problems": len(rows),
                "mean_rank": mean(row["rank"] for row in rows),
                "wins": sum(row["won"] for row in rows),
                "last_window": median(times)
                if (times := [r["last_window"] for r in rows if r["last_window"] is not None])
                else None,
                "joint": sum(row["verdict"] == "joint" for row in rows),
            }
            for group, rows in sorted(by_group.items())
        ]

    def top_variables(self) -> list[Row]:
        """For each problem and component: the stable set, and the rest of the four largest."""
        rows = self.report.rows(
            f"""SELECT problem, component, l.variables AS stable,
              list(variable ORDER BY position)
                FILTER (NOT list_contains(l.variables, variable) AND contribution > 0) AS others
            FROM (FROM contributions JOIN variables USING (algorithm, problem, variable) WHERE {self._where}
              QUALIFY threshold = min(threshold) OVER (PARTITION BY problem)
                AND row_number() OVER (PARTITION BY problem, threshold, component
                  ORDER BY contribution DESC, position) <= 4)
            JOIN leaders AS l USING (algorithm, problem, threshold, component)
            JOIN answers USING (algorithm, problem) WHERE has_path GROUP BY ALL"""
        )
        table: dict[str, Row] = {}
        for row in sorted(rows, key=lambda row: natural(row["problem"])):
            blank: Row = {f"{kind}_{n}": [] for n in (1, 2, 3) for kind in ("stable", "others")}
            entry = table.setdefault(row["problem"], {"problem": row["problem"]} | blank)
            entry |= {f"{kind}_{row['component']}": row[kind] or [] for kind in ("stable", "others")}
        return list(table.values())


def targets(page: AlgorithmPage) -> Drawing:
    problems = [row["problem"] for row in page.results if row["rank"]]
    rivals = [
        name
        for name in page.report.algorithms
        if all((name, problem) in page.report.pairs for problem in problems) or name == page.title
    ]
    # A run keeps the targets that it reached after it has stopped, so each curve is carried on to
    # the right.
    sql = f"""WITH chosen AS (
          FROM targets WHERE algorithm IN ({sql_list(rivals)})
            AND problem IN ({sql_list(problems or [""])}))
        SELECT grid.algorithm, grid.evaluations, round(avg(coalesce(share, 0)), 4) AS share,
          if(grid.algorithm = {literal(page.title)}, 3.5, 1.3)::DOUBLE AS line_width
        FROM (FROM (SELECT DISTINCT algorithm, problem FROM chosen),
          (SELECT DISTINCT evaluations FROM chosen)) AS grid
        ASOF LEFT JOIN chosen ON grid.algorithm = chosen.algorithm AND grid.problem = chosen.problem
          AND grid.evaluations >= chosen.evaluations
        GROUP BY ALL ORDER BY ALL"""
    return Drawing(targets_chart(), sql, algorithm_slots(page.report, rivals))
