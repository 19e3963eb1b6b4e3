"""How a league's mean ranks change with the budget."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from reportgen.narrate.leagues import League
from reportgen.present.axes import sql_list
from reportgen.present.report import Report
from reportgen.topics.comparison.ranking.figures import has_curve
from reportgen.warehouse.schema import literal

PERCENTS = [5, 10, 20, 30, 50, 75, 100]


def by_budget(report: Report, league: League) -> dict[int, League]:
    """By percent of each problem's smallest budget, from the first at which every run has a record."""
    pairs = [report.pairs[name, problem] for name in league.algorithms for problem in league.problems]
    if not all(has_curve(pair, is_alone=False) and not pair["objectives"] for pair in pairs):
        return {}
    budgets = ", ".join(f"({literal(p)}, {min(own.budgets)}::BIGINT)" for p, own in league.medians.items())
    rows = report.rows(
        f"""SELECT algorithm, problem, percent, list(cost) AS costs FROM (
          SELECT algorithm, problem, run, percent,
            min(coalesce(if(maximise, -best_fitness, best_fitness), 'inf'))
              FILTER (100 * progress.evaluations <= percent * budget) AS cost
          FROM progress JOIN pairs USING (algorithm, problem)
            JOIN (VALUES {budgets}) AS budgets(problem, budget) USING (problem),
            unnest({PERCENTS}) AS percents(percent)
          WHERE algorithm IN ({sql_list(league.algorithms)}) GROUP BY ALL) GROUP BY ALL"""
    )
    costs: dict[int, dict[tuple[str, str], float]] = defaultdict(dict)
    for row in rows:
        if None not in row["costs"]:
            costs[row["percent"]][row["algorithm"], row["problem"]] = float(np.median(row["costs"]))
    return {
        percent: replace(
            league,
            medians={
                problem: replace(own, costs=np.array([costs[percent][a, problem] for a in league.algorithms]))
                for problem, own in league.medians.items()
            },
        )
        for percent in PERCENTS
        if len(costs[percent]) == len(pairs)
    }
