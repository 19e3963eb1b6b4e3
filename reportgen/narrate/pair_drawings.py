"""The query and the chart behind each figure on a pair's page."""

import functools

from reportgen.charts import pair as charts
from reportgen.narrate.axes import MOST_BARS, FitnessAxis, VariableAxis
from reportgen.narrate.page import Drawing
from reportgen.narrate.report import Report
from reportgen.narrate.voice import Voice
from reportgen.warehouse.connection import where_pair

MOST_PATHS = 100
MOST_COLUMNS = 200
MOST_CELLS = 5000
_SPAN = "format('{:g}–{:g}%', 100 * from_threshold, 100 * threshold)"
_COMPONENTS = ["Component 1", "Component 2", "Component 3"]


class PairDrawings:
    def __init__(self, report: Report, voice: Voice) -> None:
        self._report, self._voice, self._pair = report, voice, voice.pair
        self._where = where_pair(self._pair["algorithm"], self._pair["problem"])
        self._colour = {"colour": report.colours[self._pair["algorithm"]]}
        (extent,) = report.rows(
            f"""SELECT min(lower_quartile) AS low, max(upper_quartile) AS high,
            min(generation) FILTER (median IS NOT NULL) AS first,
            (SELECT count(DISTINCT component) FROM explained_variance WHERE {self._where}
              AND ratio > 1e-10) AS components
            FROM convergence WHERE {self._where}"""
        )
        self.fitness = FitnessAxis.choose(self._pair, extent["low"], extent["high"])
        self._starts_early = (extent["first"] or 0) < 3  # under constraints the curve may start late
        self._components = _COMPONENTS[: extent["components"]]

    @functools.cached_property
    def bars(self) -> VariableAxis:
        most = (
            2 * MOST_BARS
            if self._voice.is_numbered and len(self._voice.variables) <= 2 * MOST_BARS
            else MOST_BARS
        )
        sizes = self._report.rows(
            f"""SELECT variable, max(size) AS size FROM (
            SELECT variable, abs(share) / max(abs(share)) OVER () AS size FROM credit
            WHERE {self._where} AND threshold - from_threshold = 1
            UNION ALL SELECT variable, 0.5 * contribution / nullif(max(contribution) OVER (), 0)
              FROM contributions
            WHERE {self._where} AND component = 1) GROUP BY variable"""
        )
        return VariableAxis.largest(self._voice, {row["variable"]: row["size"] or 0 for row in sizes}, most)

    @functools.cached_property
    def columns(self) -> VariableAxis:
        return VariableAxis.largest(self._voice, {}, MOST_COLUMNS)

    def convergence(self) -> Drawing:
        f = self.fitness.of
        sql = f"""SELECT generation, {f("median")} AS median,
              {f("lower_quartile")} AS lower_quartile,
              {f("upper_quartile")} AS upper_quartile, reached
            FROM convergence LEFT JOIN (
              SELECT last_generation AS generation,
                string_agg(format('{{:g}}%', 100 * threshold), ', ' ORDER BY threshold) AS reached
              FROM windows WHERE {self._where} GROUP BY ALL) USING (generation)
            WHERE {self._where} AND convergence.median IS NOT NULL
              AND (sampled OR reached IS NOT NULL)
            ORDER BY generation"""
        # The windows' labels go in the corner that the early curve leaves free.
        label_y, label_align = ("height", "left") if self.fitness.falls else (0, "right")
        labels = {"label_y": label_y, "label_align": label_align}
        return Drawing(
            charts.convergence(self._starts_early), sql, self.fitness.slots | self._colour | labels
        )

    def credit(self) -> Drawing:
        sql = f"""SELECT if(threshold - from_threshold = 1, 'Whole run',
                {_SPAN} || ' of the gain') AS span,
              if(span = 'Whole run', 0, threshold) AS place, variable,
              round(share, 4) AS share, round(low, 4) AS low, round(high, 4) AS high
            FROM credit WHERE {self._where}
              {self.bars.condition}
            ORDER BY place, variable"""
        (wild,) = self._report.rows(
            f"SELECT max(abs(share)) > 1.5 AS is_wild FROM credit WHERE {self._where}"
        )
        return Drawing(
            charts.credit(),
            sql,
            self.bars.slots | {"y_scales": "independent" if wild["is_wild"] else "shared"},
        )

    def contributions(self) -> Drawing:
        sql = f"""SELECT {_SPAN} || ' of the gain' AS span,
              threshold AS place, 'Component ' || component AS component, variable,
              round(contribution, 4) AS contribution, round(c.low, 4) AS low, round(c.high, 4) AS high
            FROM contributions AS c JOIN windows USING (algorithm, problem, threshold)
            WHERE {self._where}
              {self.bars.condition}
            ORDER BY place, component, variable"""
        return Drawing(charts.contributions(), sql, self.bars.slots | {"series": self._components})

    def path_and_credit(self) -> Drawing:
        sql = f"""FROM (
              SELECT variable,
                round(contribution / nullif(sum(contribution) OVER (), 0), 4) AS contribution_to_the_path,
                round(share, 4) AS credit_for_the_gain
              FROM contributions JOIN credit USING (algorithm, problem, threshold, variable)
              WHERE {self._where} AND component = 1 AND from_threshold = 0)
            WHERE credit_for_the_gain IS NOT NULL {self.bars.condition}
            ORDER BY variable"""
        chart = charts.side_by_side(
            "contribution_to_the_path", "credit_for_the_gain", "Share of the total", "%"
        )
        return Drawing(
            chart, sql, self.bars.slots | {"series": ["contribution to the path", "credit for the gain"]}
        )

    def _settling(self, column: str, title: str) -> Drawing:
        sql = f"""SELECT variable, round({column}, 4) AS {column} FROM settling
            WHERE {self._where} AND {column} IS NOT NULL
              {self.bars.condition}
            ORDER BY variable"""
        return Drawing(charts.by_variable(column, title), sql, self.bars.slots)

    def travel(self) -> Drawing:
        return self._settling("travel", "Move, as a share of the range")

    def influence(self) -> Drawing:
        return self._settling("influence", "Share of the response")

    def interactions(self) -> Drawing:
        sql = f"""SELECT variable || ' with ' || other AS variables, round(strength, 4) AS strength,
              round(low, 4) AS low, round(high, 4) AS high
            FROM interactions WHERE {self._where} AND threshold - from_threshold = 1
            ORDER BY strength DESC, variables LIMIT 8"""
        return Drawing(charts.interactions(), sql)

    def explained_variance(self) -> Drawing:
        sql = f"""SELECT component, round(ratio, 4) AS ratio FROM explained_variance
            WHERE {self._where} AND component <= 12 ORDER BY component"""
        return Drawing(charts.explained_variance(), sql)

    def alignment(self) -> Drawing:
        sql = f"""SELECT unnest(['All variables', 'The component''s top four']) AS "over",
              unnest([1, 2]) AS place,
              generation, {self.fitness.of("median")} AS fitness,
              'Component ' || component AS component,
              round(unnest([all_variables, top_variables]), 3) AS aligned,
              round(unnest([chance, top_chance]), 3) AS chance
            FROM alignment JOIN convergence USING (algorithm, problem, generation)
            WHERE {self._where} AND sampled AND median IS NOT NULL
            ORDER BY place, component, generation"""
        return Drawing(charts.alignment(), sql, self.fitness.slots | {"series": self._components})

    @property
    def _planes(self) -> dict[str, list[str]]:
        return {"planes": ["pc2", "pc3"] if len(self._components) > 2 else ["pc2"]}

    def paths(self) -> Drawing:
        sql = f"""SELECT run, generation, round(pc1, 2) AS pc1, round(pc2, 2) AS pc2, round(pc3, 2) AS pc3
            FROM paths WHERE {self._where}
            QUALIFY dense_rank() OVER (ORDER BY run) <= {MOST_PATHS}
            ORDER BY run, generation"""
        opacity = {"opacity": 0.25 if self._pair["runs"] > 10 else 0.9}
        return Drawing(charts.paths(), sql, self._colour | self._planes | opacity)

    def cloud(self) -> Drawing:
        scores = "generation, round(pc1, 2) AS pc1, round(pc2, 2) AS pc2, round(pc3, 2) AS pc3"
        sql = f"""SELECT 'solution' AS point, {scores}
            FROM cloud WHERE {self._where}
            UNION ALL SELECT 'centroid', {scores}
            FROM paths SEMI JOIN cloud USING (algorithm, problem, run) WHERE {self._where}
            ORDER BY ALL"""
        return Drawing(charts.cloud(), sql, self._planes)

    def learning(self) -> Drawing:
        sql = f"""SELECT against, place, generation,
              round(gain / nullif(max(gain) OVER (PARTITION BY place), 0), 3) AS information_gain,
              round(turn / nullif(max(turn) OVER (PARTITION BY place), 0), 3) AS angle
            FROM (
              SELECT unnest(['Against generation 0', 'Against the generation before']) AS against,
                unnest([1, 2]) AS place, generation, sampled,
                unnest([global_gain, local_gain]) AS gain, unnest([origin_angle, step_angle]) AS turn
              FROM learning JOIN convergence USING (algorithm, problem, generation)
              WHERE {self._where})
            QUALIFY sampled AND max(gain) OVER () > 0
            ORDER BY place, generation"""
        return Drawing(charts.learning(), sql, {"series": ["information gain", "angle"]})

    def loadings(self) -> Drawing:
        sql = f"""SELECT variable, round(loading / nullif(max(abs(loading)) OVER (), 0), 3) AS mean_loading,
              round(probe / nullif(max(abs(probe)) OVER (), 0), 3) AS surrogate_probe
            FROM loadings WHERE {self._where}
              {self.columns.condition}
            QUALIFY mean_loading IS NOT NULL ORDER BY variable"""
        chart = charts.side_by_side("mean_loading", "surrogate_probe", "Scaled to the largest", "")
        return Drawing(chart, sql, self.columns.slots | {"series": ["mean loading", "surrogate probe"]})

    def run_loadings(self) -> Drawing | None:
        sql = f"""SELECT run, variable, round(loading, 3) AS loading
            FROM run_loadings WHERE {self._where}
              {self.columns.condition}
            QUALIFY dense_rank() OVER (ORDER BY run) <= {MOST_CELLS // len(self.columns.names)}
            ORDER BY run, variable"""
        if self._pair["runs"] == 1 or not self._components:
            return None
        (row,) = self._report.rows(f"SELECT max(abs(loading)) AS most FROM run_loadings WHERE {self._where}")
        return Drawing(
            charts.run_loadings(), sql, self.columns.slots | {"loading_range": [-row["most"], 0, row["most"]]}
        )

    def frequencies(self) -> Drawing:
        step = 1 + 60 * len(self.columns.names) // MOST_CELLS
        sql = f"""SELECT generation, lead(generation, 1, generation + 1)
              OVER (PARTITION BY variable ORDER BY generation) AS until,
              variable, round(first_run, 2) AS first_run, round(frequency, 2) AS all_runs
            FROM (FROM frequencies WHERE {self._where}
              {self.columns.condition}
              QUALIFY (dense_rank() OVER (ORDER BY generation) - 1) % {step} = 0)
            ORDER BY generation, variable"""
        shown = ["first_run", "all_runs"] if self._pair["runs"] > 1 else ["first_run"]
        return Drawing(charts.frequencies(), sql, self.columns.slots | {"shown_runs": shown})
