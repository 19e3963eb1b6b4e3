"""The page of one algorithm, across its problems."""

from collections import defaultdict
from statistics import mean

from reportgen.narrate import outline, overview_figures
from reportgen.narrate.layout import Outline
from reportgen.narrate.pooled import PooledPage
from reportgen.narrate.standings import bbob_group, standings
from reportgen.present.report import Report, natural
from reportgen.topics.advice.bias.figures import bias
from reportgen.warehouse.connection import Row
from reportgen.warehouse.schema import literal


class AlgorithmPage(PooledPage):
    template = "algorithm.md.j2"
    draw, draw_bias = overview_figures, staticmethod(bias)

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
        self.context = self
        self.bias = report.rows(f"FROM bias WHERE {self._where} ORDER BY problem LIMIT 1")

    @property
    def outline(self) -> Outline:
        return outline.ALGORITHM

    def is_own(self, winner: str, loser: str) -> bool:
        return loser == self.title

    def groups(self) -> list[Row]:
        """Its contests on each kind of BBOB function, the best kind first."""
        by_group = defaultdict(list)
        for row in self.contested:
            by_group[bbob_group(self.report, row["problem"])].append(row)
        rows = [
            {"group": group, "problems": len(own), "mean_rank": mean(row["rank"] for row in own)}
            for group, own in by_group.items()
            if group is not None
        ]
        return sorted(rows, key=lambda row: (row["mean_rank"], row["group"]))

    def top_variables(self) -> list[Row]:
        """For each problem and component: the stable set, and the rest of the four largest."""
        columns = ", ".join(
            f"coalesce(any_value({kind}) FILTER (component = {n}), []) AS {kind}_{n}"
            for n in (1, 2, 3)
            for kind in ("stable", "others")
        )
        rows = self.report.rows(
            f"""SELECT problem, {columns} FROM (SELECT problem, component, l.variables AS stable,
              list(variable ORDER BY position)
                FILTER (NOT list_contains(l.variables, variable) AND contribution > 0) AS others
            FROM (FROM contributions JOIN variables USING (algorithm, problem, variable) WHERE {self._where}
              QUALIFY threshold = min(threshold) OVER (PARTITION BY problem)
                AND row_number() OVER (PARTITION BY problem, threshold, component
                  ORDER BY contribution DESC, position) <= 4)
            JOIN leaders AS l USING (algorithm, problem, threshold, component)
            JOIN answers USING (algorithm, problem) WHERE has_path GROUP BY ALL) GROUP BY problem"""
        )
        return sorted(rows, key=lambda row: natural(row["problem"]))
