"""What the figures on one page have in common: its rows, its axes and its colours."""

import functools
from dataclasses import dataclass, field
from typing import Any

from reportgen.present.axes import MOST_BARS, FitnessAxis, VariableAxis, sql_list
from reportgen.present.charts import by_variable, dashes_for
from reportgen.present.notation import Notation
from reportgen.present.report import Report, best_informed
from reportgen.warehouse.connection import Row, where_pair
from reportgen.warehouse.schema import literal

MOST_COLUMNS = 200
SPAN = "format('{:g}–{:g}%', 100 * from_threshold, 100 * threshold)"
_COMPONENTS = ["Component 1", "Component 2", "Component 3"]


@dataclass(frozen=True)
class Drawing:
    """A chart's template, the query that feeds it, and the values for its slots."""

    chart: str
    sql: str
    slots: dict[str, Any] = field(default_factory=dict)

    def slots_for(self, rows: list[Row]) -> dict[str, Any]:
        """Without the algorithms that have nothing to draw, which a legend would still list."""
        if "algorithm_dashes" not in self.slots or "algorithm" not in rows[0]:
            return self.slots
        drawn = {row["algorithm"] for row in rows}
        kept = [place for place, name in enumerate(self.slots["algorithms"]) if name in drawn]
        return self.slots | {
            key: [self.slots[key][place] for place in kept]
            for key in ("algorithms", "algorithm_colours", "algorithm_dashes")
        }


class ChartContext:
    def __init__(self, report: Report, notation: Notation, where: str) -> None:
        self.report, self.notation, self.pair, self.where = report, notation, notation.pair, where

    def rows(self, query: str) -> list[Row]:
        return self.report.rows(query)


class PairContext(ChartContext):
    def __init__(self, report: Report, notation: Notation) -> None:
        super().__init__(report, notation, where_pair(notation.pair["algorithm"], notation.pair["problem"]))
        self.colour = {"colour": report.colours[self.pair["algorithm"]]}
        (extent,) = report.rows(
            f"""SELECT min(lower_quartile) AS low, max(upper_quartile) AS high,
            min(generation) FILTER (median IS NOT NULL) AS first,
            (SELECT count(DISTINCT component) FROM explained_variance WHERE {self.where}
              AND ratio > 1e-10) AS components
            FROM convergence WHERE {self.where}"""
        )
        self.fitness = FitnessAxis.choose(self.pair, extent["low"], extent["high"])
        self.starts_early = (extent["first"] or 0) < 3  # under constraints the curve may start late
        self.components = _COMPONENTS[: extent["components"]]

    @functools.cached_property
    def bars(self) -> VariableAxis:
        most = (
            2 * MOST_BARS
            if self.notation.is_numbered and len(self.notation.variables) <= 2 * MOST_BARS
            else MOST_BARS
        )
        sizes = self.rows(
            f"""SELECT variable, max(size) AS size FROM (
            SELECT variable, abs(share) / max(abs(share)) OVER () AS size FROM credit
            WHERE {self.where} AND threshold - from_threshold = 1
            UNION ALL SELECT variable, 0.5 * contribution / nullif(max(contribution) OVER (), 0)
              FROM contributions
            WHERE {self.where} AND component = 1) GROUP BY variable"""
        )
        return VariableAxis.largest(self.notation, {row["variable"]: row["size"] or 0 for row in sizes}, most)

    @functools.cached_property
    def columns(self) -> VariableAxis:
        return VariableAxis.largest(self.notation, {}, MOST_COLUMNS)

    def by_variable(self, table: str, column: str, title: str) -> Drawing:
        """Bars for a column that holds a share for each variable."""
        sql = f"""SELECT variable, round({column}, 4) AS {column} FROM {table}
            WHERE {self.where} AND {column} IS NOT NULL
              {self.bars.condition}
            ORDER BY variable"""
        return Drawing(by_variable(column, title), sql, self.bars.slots)


class ProblemContext(ChartContext):
    def __init__(self, report: Report, problem: str) -> None:
        where = f"problem = {literal(problem)}"
        rivals = report.rivals[problem]
        self.algorithms: list[str] = [pair["algorithm"] for pair in rivals]
        if len(self.algorithms) < len(report.problems[problem]):
            where += f" AND algorithm IN ({sql_list(self.algorithms)})"
        super().__init__(report, report.notation(best_informed(rivals)["algorithm"], problem), where)
        self.slots = algorithm_slots(report, self.algorithms)
        self.fitness = self._axis("convergence", "lower_quartile", "upper_quartile")
        self.final_fitness = self._axis("runs", "best_fitness", "best_fitness")

    def _axis(self, table: str, low: str, high: str) -> FitnessAxis:
        (extent,) = self.rows(
            f"SELECT min({low}) AS low, max({high}) AS high FROM {table} WHERE {self.where}"
        )
        return FitnessAxis.choose(self.pair, extent["low"], extent["high"])


def algorithm_slots(report: Report, names: list[str]) -> dict[str, Any]:
    colours = [report.colours[name] for name in names]
    return {
        "legend_columns": max(1, 36 // (max(map(len, names), default=0) + 3)),
        "algorithms": names,
        "algorithm_colours": colours,
        "algorithm_dashes": dashes_for(colours),
    }
