"""What makes importance the same for a table whose columns are reordered, or whose runs are repeated."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.numerics.sampling import ranks
from reportgen.topics.convergence.trials.sample import Sample


def distinct_runs(sample: Sample) -> Sample:
    runs = np.split(np.arange(len(sample.x)), np.flatnonzero(np.diff(sample.run)) + 1)
    firsts = {sample.x[own].tobytes() + sample.cost[own].tobytes(): own for own in reversed(runs)}
    rows = np.sort(np.concatenate(list(firsts.values())))
    x, cost, run, is_feasible = (own[rows] for own in (sample.x, sample.cost, sample.run, sample.is_feasible))
    early, good = (np.searchsorted(rows, own[np.isin(own, rows)]) for own in (sample.early, sample.good))
    sample = replace(sample, x=x, cost=cost, run=run, is_feasible=is_feasible, repeats=sample.repeats[rows])
    return replace(sample, early=early, good=good)


def ordered(columns: Sequence[int], sample: Sample) -> list[int]:
    """By how their ranks go with the cost's, which is the same in any units."""
    by_cost = ranks(sample.cost) - (len(sample.cost) + 1) / 2
    ranked = {j: ranks(np.nan_to_num(sample.x[:, j], nan=np.inf)) for j in columns}
    return sorted(columns, key=lambda j: (-abs(ranked[j] @ by_cost), -abs(ranked[j] ** 2 @ by_cost)))
