"""How each pair did among the algorithms on its problem."""

import re

from reportgen.present.axes import BBOB_GROUP_ENDS, BBOB_SUITES
from reportgen.present.report import Report, best_informed, natural
from reportgen.topics.comparison.ranking.basis import RANKED_RUNS
from reportgen.topics.comparison.ranking.findings import Ranking
from reportgen.warehouse.connection import Row

_BBOB_NAME = re.compile(r"bbob[-_]f0*([1-9]|1\d|2[0-4])(?!\d)", re.IGNORECASE)


def bbob_group(report: Report, problem: str) -> int | None:
    """From 0. A table of results tells the function only by the problem's name."""
    pair, named = best_informed(report.problems[problem]), _BBOB_NAME.match(problem)
    function = pair["function"] if pair["suite"] in BBOB_SUITES else named and named[1]
    return sum(int(function) > end for end in BBOB_GROUP_ENDS) if function else None


def standings(report: Report, condition: str) -> list[Row]:
    """A row for each pair. `size` orders results as they are printed."""
    rows = report.rows(
        f"""FROM (
        SELECT algorithm, problem, rank,
          if(count(median) OVER problems > 0, count(rank) OVER problems, 1) AS rivals,
          problem IN (SELECT problem FROM problem_findings
            WHERE topic = '{Ranking.topic}' AND (facts ->> 'unequal_budgets')::BOOLEAN) AS is_uneven,
          coalesce(rank = 1 AND rivals > 1 AND count_if(rank = 1) OVER problems = 1, false) AS won,
          CASE WHEN rank IS NULL THEN 'apart' WHEN rivals = 1 OR max(rank) OVER problems = 1 THEN 'middle'
            WHEN rank = 1 THEN 'first' WHEN rank = max(rank) OVER problems THEN 'last' ELSE 'middle' END
            AS place,
          median, volume, coalesce(volume, median - coalesce(optimum, 0), 'inf') AS size,
          runs, feasible_runs, variables AS drivers
        FROM pairs LEFT JOIN rankings USING (algorithm, problem) JOIN answers USING (algorithm, problem)
        JOIN (SELECT algorithm, problem, median(best_fitness) AS median, median(share) AS volume,
            count(best_fitness) AS feasible_runs
          FROM {RANKED_RUNS} LEFT JOIN hypervolumes USING (algorithm, problem, run) GROUP BY ALL)
          USING (algorithm, problem)
        WINDOW problems AS (PARTITION BY problem)
        ) WHERE {condition}"""
    )
    for row in rows:
        row["is_gap"] = report.notation(row["algorithm"], row["problem"]).shows_gap
        pair = report.pairs[row["algorithm"], row["problem"]]
        if pair["direction_known"] is False:
            # A run's best depends on the direction, unless it has only one value.
            median = row["median"] if pair["data"] == "final_results" else None
            row |= {"rank": None, "won": False, "place": "middle", "median": median, "volume": None}
    return sorted(rows, key=lambda row: (natural(row["problem"]), natural(row["algorithm"])))
