"""Which variables the fitness responded to, whether or not a run had far to move them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analyse.meter import Cost
from reportgen.analyse.resampling import clear_set
from reportgen.analyse.summary import RunSummary
from reportgen.core.arrays import Floats

MIN_SOLUTIONS = 8
MOST_NAMED = 0.75  # of the variables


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
    named = clear_set(shares)
    if len(named) > MOST_NAMED * variables:
        named = named[:0]
    # Where nearly all variables matter now and then, as on a plateau, one can show no effect by luck.
    is_telling = len(named) or (changes[complete] > 0).mean() > 0.5
    inert = np.flatnonzero(moved & (effect == 0)).tolist() if is_telling else []
    return Influence(shares, tuple(sorted(named.tolist())), tuple(inert), int(complete.sum()))
