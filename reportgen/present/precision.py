"""The digits in which a problem's results are printed: enough to tell rivals apart, and no more."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable

from reportgen.present.text import DOUBLE_DIGITS, MAX_DIGITS
from reportgen.warehouse.connection import Connection, fetch

LEAST_DIGITS = 4


def _to_tell(values: Iterable[float | None], most: int, extra: int = 0) -> int:
    """The significant digits in which these values all differ, with `extra` digits of each difference."""
    ordered = sorted({value for value in values if value is not None})
    needed = (
        math.floor(math.log10(max(abs(low), abs(high)))) - math.floor(math.log10(high - low)) + 1 + extra
        for low, high in itertools.pairwise(ordered)
        if math.isfinite(high - low)
    )
    return min(most, max([LEAST_DIGITS, *needed]))


def digits_for_range(low: float, high: float) -> int:
    """For a column of values between these, so that a thousandth of its range shows."""
    return _to_tell([low, high], DOUBLE_DIGITS, extra=3)


def digits_by_problem(connection: Connection) -> dict[str, dict[int, int]]:
    """By the objective's index. A change must show even on top of a large constant."""
    found: dict[str, dict[int, int]] = defaultdict(dict)
    rows = fetch(
        connection,
        """WITH medians AS (
          SELECT problem, median(best_fitness) AS value FROM runs JOIN rankings USING (algorithm, problem)
          GROUP BY problem, algorithm, rank
          QUALIFY row_number() OVER (PARTITION BY problem, rank ORDER BY algorithm) = 1
        ), extremes AS (
          SELECT problem, 0 AS objective, median AS value FROM convergence
          UNION ALL SELECT problem, 0, fitness FROM trials
          UNION ALL SELECT problem, generate_subscripts(objectives, 1) - 1, unnest(objectives)
            FROM front_designs
        )
        SELECT problem, 0 AS objective, list(value) AS values, false AS is_range FROM medians GROUP BY ALL
        UNION ALL SELECT problem, 0, list(fitness), false FROM trials WHERE rank <= 2
          GROUP BY problem, algorithm
        UNION ALL SELECT problem, objective, [min(value), max(value)], true FROM extremes GROUP BY ALL""",
    )
    for row in rows:
        own, is_range = found[row["problem"]], row["is_range"]
        digits = _to_tell(row["values"], DOUBLE_DIGITS if is_range else MAX_DIGITS, extra=is_range)
        own[row["objective"]] = max(digits, own.get(row["objective"], 0))
    return found
