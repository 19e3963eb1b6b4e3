"""The studies side by side."""

from reportgen.present.chart_context import ProblemContext
from reportgen.warehouse.connection import Row


def studies(context: ProblemContext) -> list[Row]:
    best = "max" if context.pair["maximise"] else "min"
    return context.rows(
        f"""SELECT algorithm, {best}(fitness) FILTER (feasible) AS best,
          count(DISTINCT trial) AS trials
        FROM (SELECT algorithm, problem, trial, fitness, feasible FROM trials
            ANTI JOIN pruned_trials USING (algorithm, problem, run, trial)
          UNION ALL SELECT algorithm, problem, trial, NULL, false FROM pruned_trials)
        WHERE {context.where} GROUP BY algorithm ORDER BY algorithm"""
    )
