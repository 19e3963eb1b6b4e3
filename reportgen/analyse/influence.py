"""Which variables the fitness responded to, whether or not a run had far to move them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analyse.meter import Cost
from reportgen.analyse.resampling import clear_set
from reportgen.analyse.summary import RunSummary
from reportgen.arrays import Floats

MIN_SOLUTIONS = 8


@dataclass(frozen=True)
class Influence:
    shares: Floats  # (variables,)
    named: tuple[int, ...]
    inert: tuple[int, ...]  # moved, and never changed the fitness
    solutions: int


def influence(runs: Sequence[RunSummary], cost: Cost, budget: float) -> Influence | None:
    """The mean change in an early solution's cost when one variable takes its value from the run's best."""
    pairs = [(x, run.best_x) for run in runs if run.best_x is not None for x in run.early_x]
    if not pairs:
        return None
    variables = len(pairs[0][0])
    count = int(min(len(pairs), budget / (variables + 1), max(32, 30_000 // variables)))
    if count < MIN_SOLUTIONS:
        return None
    early, best = np.array(pairs)[np.linspace(0, len(pairs) - 1, count).astype(np.intp)].transpose(1, 0, 2)
    swaps = np.eye(variables + 1, variables, -1, dtype=bool)
    costs = cost(np.where(swaps, best[:, None], early[:, None]).reshape(-1, variables)).reshape(count, -1)
    changes = np.abs(costs[:, 1:] - costs[:, :1])
    complete = np.isfinite(changes).all(axis=1)
    effect = changes[complete].sum(axis=0)
    if complete.sum() < MIN_SOLUTIONS or not effect.any():
        return None
    shares = effect / effect.sum()
    moved = (np.nan_to_num(early) != np.nan_to_num(best))[complete].sum(axis=0) >= MIN_SOLUTIONS
    inert = tuple(np.flatnonzero(moved & (effect == 0)).tolist())
    return Influence(shares, tuple(sorted(clear_set(shares).tolist())), inert, int(complete.sum()))
