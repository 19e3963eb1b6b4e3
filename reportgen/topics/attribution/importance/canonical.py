"""An order of a sample's columns, and of a design's rows, that does not depend on the file's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.numerics.sampling import ranks
from reportgen.topics.convergence.trials.sample import Sample


def canonical(sample: Sample, varying: Sequence[int], is_design: bool) -> tuple[Sample, list[int]]:
    """Also without any run that repeats another. Ranks make it the same in any units."""
    ranked = {j: ranks(np.nan_to_num(sample.x[:, j], nan=np.inf)) for j in varying}
    by_cost = ranks(sample.cost) - (len(sample.cost) + 1) / 2
    columns = sorted(varying, key=lambda j: (-abs(ranked[j] @ by_cost), -abs(ranked[j] ** 2 @ by_cost)))
    runs = {
        sample.cost[own].tobytes() + sample.x[own].tobytes(): own
        for own in (np.flatnonzero(sample.run == run) for run in np.unique(sample.run)[::-1])
    }
    rows = np.sort(np.concatenate(list(runs.values())))
    is_early, is_good = (np.isin(np.arange(len(by_cost)), own) for own in (sample.early, sample.good))
    if is_design:
        # A scramble of each row's ranks, since sorting by a variable would favour its low values among ties.
        weights = np.random.default_rng(0).random(len(columns) + 1)
        scrambled = np.sin(1e3 * weights @ np.array([by_cost, *(ranked[j] for j in columns)]))
        rows = rows[np.argsort(scrambled[rows], kind="stable")]
    x, cost, run, is_feasible = (own[rows] for own in (sample.x, sample.cost, sample.run, sample.is_feasible))
    best_first, places = (
        np.argsort(np.where(is_feasible, cost, np.inf), kind="stable"),
        np.zeros(len(rows), int),
    )
    for own in (best_first[run[best_first] == number] for number in np.unique(run)):
        places[own] = np.arange(len(own))
    good = best_first[(places < np.bincount(sample.run, is_good)[run])[best_first]]
    early = np.flatnonzero(is_early[rows])
    return replace(sample, x=x, cost=cost, run=run, is_feasible=is_feasible, early=early, good=good), columns
