"""The page of one problem: what it is like, and how the algorithms compare on it."""

from typing import Any

from reportgen.charts import comparison as charts
from reportgen.narrate.axes import FitnessAxis, VariableAxis, sql_list
from reportgen.narrate.page import Drawing, Page
from reportgen.narrate.report import Report
from reportgen.narrate.text import digits_to_show
from reportgen.narrate.voice import Voice
from reportgen.warehouse.connection import Row, where_pair
from reportgen.warehouse.schema import literal

MOST_DOTS = 300  # for each algorithm
MOST_SHARE_BARS = 12


def algorithm_slots(report: Report, names: list[str]) -> dict[str, Any]:
    colours = [report.colours[name] for name in names]
    return {
        "legend_columns": max(1, 36 // (max(map(len, names), default=0) + 3)),
        "algorithms": names,
        "algorithm_colours": colours,
        "algorithm_dashes": charts.dashes_for(colours),
    }


class ProblemPage(Page):
    template = "problem.md.j2"

    def __init__(self, report: Report, problem: str) -> None:
        super().__init__(report, report.problem_path(problem), problem)
        self._where = f"problem = {literal(problem)}"
        self.results = report.rows(
            f"""SELECT algorithm, rank, count(*) AS runs, count(best_fitness) AS feasible_runs,
              median(best_fitness) AS median,
            if(maximise, max(best_fitness), min(best_fitness)) AS best,
              if(maximise, min(best_fitness), max(best_fitness)) AS worst,
            quantile_cont(best_fitness, 0.75) - quantile_cont(best_fitness, 0.25) AS interquartile_range,
            median(r.evaluations) AS evaluations, verdict, drivers
            FROM rankings JOIN pairs USING (algorithm, problem) JOIN runs AS r USING (algorithm, problem)
            LEFT JOIN (FROM verdicts WHERE threshold - from_threshold = 1) USING (algorithm, problem)
            WHERE {self._where} GROUP BY algorithm, rank, position, maximise, verdict, drivers
              ORDER BY position"""
        )
        names = [row["algorithm"] for row in self.results]
        self.voice = report.voice(names[0], problem)
        self.pair = self.voice.pair
        self.left_out = [
            pair["algorithm"] for pair in report.problems[problem] if pair["algorithm"] not in names
        ]
        self.drawings = ProblemDrawings(report, self.voice, names)

    def findings(self, *topics: str) -> list[Row]:
        return self.report.rows(
            f"FROM problem_findings WHERE {self._where} AND topic IN ({sql_list(topics)}) ORDER BY position"
        )

    def digits_for_results(self) -> int:
        values = [row[key] for row in self.results for key in ("best", "worst") if row[key] is not None]
        return digits_to_show(max(values, default=0), max(values, default=0) - min(values, default=0))

    def median_lead(self, algorithm: str, other: str) -> float | None:
        """None where a median leaves out infeasible runs, and so would flatter."""
        rows = [next(row for row in self.results if row["algorithm"] == name) for name in (algorithm, other)]
        if any(row["feasible_runs"] < row["runs"] for row in rows):
            return None
        return float(rows[0]["median"] - rows[1]["median"]) * (1 if self.pair["maximise"] else -1)

    def comparisons(self) -> list[Row]:
        return self.report.rows(
            f"""SELECT algorithm, other, a12, p, adjusted_p FROM comparisons JOIN rankings
              USING (algorithm, problem)
            WHERE {self._where} ORDER BY position, a12, other"""
        )

    def selections(self) -> list[Row]:
        return self.report.rows(
            f"""SELECT algorithm, settings ->> '$.algorithm.selection' AS selection,
            (SELECT median(best_fitness) FROM runs WHERE algorithm = p.algorithm AND problem = p.problem)
              AS median,
            (SELECT max(generation) FROM windows WHERE algorithm = p.algorithm AND problem = p.problem)
              AS last_window,
            (facts ->> 'plateau')::INTEGER AS plateau
            FROM pairs AS p JOIN findings USING (algorithm, problem)
            WHERE {self._where} AND topic = 'pace' AND selection IS NOT NULL ORDER BY p.kind, algorithm"""
        )


class ProblemDrawings:
    def __init__(self, report: Report, voice: Voice, algorithms: list[str]) -> None:
        self._report, self._voice, problem = report, voice, voice.pair["problem"]
        self._where = f"problem = {literal(problem)}"
        if len(algorithms) < len(report.problems[problem]):
            self._where += f" AND algorithm IN ({sql_list(algorithms)})"
        self._algorithms = algorithm_slots(report, algorithms)
        views = report.rows(
            f"""SELECT algorithm, kind, first_variable, second_variable, min(fitness) AS low,
              max(fitness) AS high
            FROM landscape JOIN rankings USING (algorithm, problem) WHERE {self._where}
            GROUP BY 1, 2, 3, 4 HAVING low IS NOT NULL
            ORDER BY kind = 'recorded', min(rankings.position) LIMIT 1"""
        )
        self.view = views[0] if views else None
        self.fitness = self._axis("convergence", "lower_quartile", "upper_quartile")
        self.final_fitness = self._axis("runs", "best_fitness", "best_fitness")

    def _axis(self, table: str, low: str, high: str) -> FitnessAxis:
        (extent,) = self._report.rows(
            f"SELECT min({low}) AS low, max({high}) AS high FROM {table} WHERE {self._where}"
        )
        return FitnessAxis.choose(self._voice.pair, extent["low"], extent["high"])

    def landscape(self) -> Drawing | None:
        if not self.view:
            return None
        names = self.view["algorithm"], self._voice.pair["problem"]
        axis, voice = (
            FitnessAxis.choose(self._voice.pair, self.view["low"], self.view["high"]),
            self._report.voice(*names),
        )
        source = f"FROM landscape WHERE {where_pair(*names)}"
        if self.view["kind"] == "flips":
            return Drawing(
                charts.flips(),
                f"SELECT first_value AS flipped, fitness {source} ORDER BY position",
                axis.slots,
            )
        slots = axis.slots
        for side, name in (("x", self.view["first_variable"]), ("y", self.view["second_variable"])):
            slots |= {
                f"{side}_title": voice.titled(name),
                f"{side}_zero": None if voice.variable(name)["log_scaled"] else False,
                f"{side}_scale": "log" if voice.variable(name)["log_scaled"] else "linear",
            }
        points = f"SELECT first_value AS x, second_value AS y, {axis.of('fitness')} AS fitness"
        if self.view["kind"] == "recorded":
            sql = f"{points}\n{source} AND x + y IS NOT NULL ORDER BY position"
            return Drawing(charts.landscape(False), sql, slots)
        edges = ",\n  ".join(
            (
                f"({side} + {step}({side}, 1, {side}) OVER (PARTITION BY {other} ORDER BY {side})) / 2 "
                f"AS {side}_{end}"
            )
            for side, other in ("xy", "yx")
            for step, end in (("lag", "from"), ("lead", "to"))
        )
        sql = f"{points},\n  {edges}\n{source}\nQUALIFY landscape.fitness IS NOT NULL ORDER BY position"
        return Drawing(charts.landscape(True), sql, slots)

    def race(self) -> Drawing:
        f = self.fitness.of
        sql = f"""SELECT algorithm, evaluations, {f("median")} AS median,
              {f("lower_quartile")} AS lower_quartile,
              {f("upper_quartile")} AS upper_quartile
            FROM convergence WHERE {self._where} AND sampled AND convergence.median IS NOT NULL
            ORDER BY algorithm, generation"""
        return Drawing(charts.race(), sql, self.fitness.slots | self._algorithms)

    def finals(self) -> Drawing:
        axis = self.final_fitness
        sql = f"""SELECT algorithm, run, {axis.of("best_fitness")} AS fitness
            FROM runs WHERE {self._where} AND best_fitness IS NOT NULL
            QUALIFY row_number() OVER (PARTITION BY algorithm ORDER BY run) <= {MOST_DOTS}
            ORDER BY algorithm, run"""
        height = {"height": 50 + 40 * len(self._algorithms["algorithms"])}
        return Drawing(charts.finals(), sql, axis.slots | self._algorithms | height)

    def shared_paths(self) -> Drawing:
        sql = f"""SELECT algorithm, run, generation, round(pc1, 3) AS pc1, round(pc2, 3) AS pc2,
              generation = max(generation) OVER (PARTITION BY algorithm, run) AS is_end
            FROM shared_paths WHERE {self._where} ORDER BY algorithm, run, generation"""
        return Drawing(charts.shared_paths(), sql, self._algorithms)

    def shares(self) -> Drawing:
        source = f"""FROM credit JOIN verdicts USING (algorithm, problem, from_threshold, threshold)
            WHERE {self._where} AND threshold - from_threshold = 1 AND verdict != 'joint'"""
        sizes = {
            row["variable"]: row["size"]
            for row in self._report.rows(f"SELECT variable, max(share) AS size {source} GROUP BY 1")
        }
        bars = VariableAxis.largest(self._voice, sizes, MOST_SHARE_BARS)
        sql = f"""SELECT algorithm, variable, round(share, 4) AS share, round(low, 4) AS low,
              round(high, 4) AS high
            {source}
              {bars.condition}
            ORDER BY algorithm, variable"""
        return Drawing(charts.shares(), sql, bars.slots | self._algorithms)
