"""The expected running times."""

import numpy as np

from claims.claim import Checks, claim, equal, near
from claims.pages import PairPage


@claim(PairPage)
def expected_running_times(page: PairPage) -> Checks:
    """Worked out again from every solution, for some of the targets."""
    stored = page.stored("runtimes", "level IN (5, 15, 30, 50) ORDER BY level")
    if not stored or page.pair["coverage"] != "full" or page.pair["engine"] != "batched":
        return
    is_gap = page.pair["optimum"] is not None and page.pair["suite"] not in ("bits", "permutations")
    for row in stored:
        cost = page.sign * page.pair["optimum"] + row["target"] if is_gap else page.sign * row["target"]
        is_reached = page.best_so_far <= cost
        hits = is_reached.any(axis=1)
        yield equal(f"the successes at {row['target']}", row["successes"], hits.sum())
        if hits.any():
            # The generation of a hit bounds its evaluation.
            spent = np.array([run["evaluations"] for run in page.runs])
            size = spent / [run["generations"] for run in page.runs]
            middle = np.where(hits, (is_reached.argmax(axis=1) + 0.5) * size, spent).sum() / hits.sum()
            yield near(f"the ERT to {row['target']}", row["ert"], middle, size.max())
