"""Our figures beside the papers', for the pairs that ran with a paper's settings."""

from statistics import mean

from reportgen.narrate.page import Page
from reportgen.present.report import Report, natural
from reportgen.warehouse.connection import Row

CLEAR_FUNCTIONS = ("F1", "F2", "F3", "F4", "F6", "F12", "F15")


def _published(source: str) -> str:
    return (
        f"(FROM published AS p SEMI JOIN pairs USING (algorithm, problem, paper) WHERE source = '{source}')"
    )


# The cuts for "differs" are stated on the page, and apply to our figures as it rounds them.
FINAL_FITNESS = f"""
    SELECT algorithm, problem, value AS published,
      round(greatest(median(best_fitness - optimum), 0), 2) AS ours,
      round(abs(ours - published), 2) > 0.05
        AND greatest(ours, published) > 2 * least(ours, published) AS differs
    FROM {_published("final_fitness")} JOIN runs USING (algorithm, problem) JOIN pairs
      USING (algorithm, problem)
    WHERE measure = 'gap' GROUP BY algorithm, problem, value"""
_PAPER_WINDOWS = """(
    SELECT algorithm, problem, threshold, round(generation) AS generation
    FROM paper_windows JOIN pairs USING (algorithm, problem) WHERE dropped = if(kind = 'cma-es', 1, 2))"""
WINDOWS = f"""
    SELECT algorithm, problem, list(value ORDER BY threshold) AS published,
      list(generation ORDER BY threshold) AS ours,
      list(abs(generation - value) >= 2 AND greatest(generation, value) > 1.5 * least(generation, value)
        ORDER BY threshold) AS differing,
      list_bool_or(differing) AS differs
    FROM {_published("windows")} JOIN {_PAPER_WINDOWS} USING (algorithm, problem)
    WHERE measure = 'q' || round(100 * threshold)::INTEGER GROUP BY algorithm, problem"""
TOP_VARIABLES = f"""
    SELECT algorithm, problem, component, published, ours, len(list_intersect(published, ours)) AS found,
      found < 3 AS differs, len(variables) AS stable, problem IN {CLEAR_FUNCTIONS} AS is_clear
    FROM (SELECT algorithm, problem, component, list_sort(list(value::INTEGER)) AS published
      FROM {_published("top_variables")} GROUP BY ALL)
    JOIN (SELECT algorithm, problem, component, threshold,
      list_sort(list(position ORDER BY contribution DESC, position)[:4]) AS ours
      FROM contributions JOIN variables USING (algorithm, problem, variable) WHERE threshold = 0.25
        GROUP BY ALL)
      USING (algorithm, problem, component)
    JOIN leaders USING (algorithm, problem, component, threshold)"""
EXPLAINED_VARIANCE = f"""
    SELECT algorithm, problem, list(value ORDER BY measure) AS published,
      list(round(100 * ratio, 1) ORDER BY measure) AS ours,
      list(abs(round(100 * ratio, 1) - value) > 3 ORDER BY measure) AS differing,
      list_bool_or(differing) AS differs
    FROM {_published("explained_variance")} JOIN explained_variance AS e USING (algorithm, problem)
    WHERE measure = 'pc' || e.component || '_percent' GROUP BY algorithm, problem"""
CORRELATIONS = f"""
    SELECT algorithm, problem, measure AS features, round(value, 2) AS published,
      round(c.spearman, 2) AS spearman, pearson,
      round(abs(round(c.spearman, 2) - published), 2) > 0.2 AS differs,
      differs AND round(c.spearman, 2) * published < 0 AS is_reversed,
      differs AND NOT is_reversed AND round(abs(round(pearson, 2) - published), 2) <= 0.2 AS pearson_agrees
    FROM {_published("correlations")} JOIN correlations AS c USING (algorithm, problem)
    WHERE measure = features"""
ELITIST = "SELECT 1 FROM pairs WHERE paper = 'bbob' AND (settings ->> '$.algorithm.CMA_elitist') = 'true'"


class ReproductionPage(Page):
    template = "reproduction.md.j2"

    def __init__(self, report: Report) -> None:
        super().__init__(report, "reproduction.md", "Reproduction")
        self.final_fitness, self.windows = self._sorted(FINAL_FITNESS), self._sorted(WINDOWS)
        self.top_variables, self.correlations = self._sorted(TOP_VARIABLES), self._sorted(CORRELATIONS)
        self.explained_variance = self._sorted(EXPLAINED_VARIANCE)
        self.has_elitist_cma_es = bool(report.rows(ELITIST))

    def _sorted(self, query: str) -> list[Row]:
        rows = self.report.rows(f"{query} ORDER BY ALL")
        return sorted(rows, key=lambda row: (natural(row["problem"]), natural(row["algorithm"])))

    def run_counts(self, paper: str) -> list[int]:
        return sorted({pair["runs"] for pair in self.report.pairs.values() if pair["paper"] == paper})

    @staticmethod
    def found(rows: list[Row]) -> float:
        """How many of the published top four are among ours, on average."""
        return float(mean(row["found"] for row in rows))
