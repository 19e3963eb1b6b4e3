"""The designs that a page offers to choose from."""

import numpy as np

from claims.claim import Checks, claim, equal, near
from claims.pages import PairPage

LIMITS = 8


@claim(PairPage, "offer")
def best_under_limits(page: PairPage) -> Checks:
    """The best first objective under limits on the second, by SQL over every recorded solution."""
    for f in page.findings("offer"):
        rows = page.stored("shortlist")
        yield equal("the designs on offer", f.designs, len(rows))
        if f.kind == "thinned" or not page.pair["objectives"]:
            continue
        signs = np.where(page.pair["maximised"], -1, 1)[:2]
        costs = signs * np.array([row["objectives"][:2] for row in rows])
        true = page.rows(
            f"""SELECT {signs[0]} * avg(objectives[1]) AS first, {signs[1]} * avg(objectives[2]) AS second
            FROM solutions WHERE {page.where} AND fitness IS NOT NULL
            GROUP BY x HAVING 2 * count_if({page.feasible}) >= count(*)"""
        )
        every, levels = np.array([list(row.values()) for row in true]), np.unique(costs[:, 1])
        for limit in levels[:: 1 + len(levels) // LIMITS]:
            offered, best = (own[own[:, 1] <= limit + 1e-12 * abs(limit), 0].min() for own in (costs, every))
            yield near(f"the best under a limit of {signs[1] * limit}", offered, best, 1e-12)
