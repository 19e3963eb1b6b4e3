"""The change in early solutions when one variable at a time takes its final value."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.objective import Cost
from reportgen.numerics.resampling import clear_set
from reportgen.topics.attribution import credit
from reportgen.topics.subject import Subject
from reportgen.topics.summary import Gatherer, RunView
from reportgen.topics.topic import Grid, Inputs, Tables

EARLY_SOLUTIONS = 256
MIN_SOLUTIONS = 8
MOST_NAMED = 0.75  # of the variables


@dataclass(frozen=True)
class Influence:
    shares: Floats  # (variables,)
    named: tuple[int, ...]
    inert: tuple[int, ...]  # moved, and never changed the fitness
    solutions: int


class EarlySolutions(Gatherer):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.pairs: list[tuple[Floats, Floats]] = []  # each with its run's best

    def add(self, run: RunView) -> None:
        timeline, best = run.timeline, run.best_path[-1].copy()
        early = max(timeline.sizes[0], min(30, len(timeline.cost) // 3))
        if run.is_feasible:
            wanted = min(early, -(-EARLY_SOLUTIONS // self.subject.count))
            self.pairs += [(x, best) for x in timeline.x[:wanted].astype(np.float64)]


def compute(inputs: Inputs) -> Influence | None:
    pairs, earned = inputs.gathered(EarlySolutions).pairs, inputs.result(credit.TOPIC)
    meter = inputs.meter if earned.objective_matches else None
    found = influence(pairs, meter.cost, meter.left) if meter else None
    if found or earned.whole.method != "surrogate" or not inputs.shared.surrogate.has_enough:
        return found
    model = inputs.shared.surrogate.overall
    found = influence(pairs, model, np.inf) if model else None
    # Only the objective itself can show that a variable has no effect at all.
    return found and replace(found, inert=())


def tables(found: Influence | None, inputs: Inputs) -> Tables:
    if found:
        yield Grid("settling", {"variable": inputs.subject.labels, "influence": found.shares})


def influence(pairs: Sequence[tuple[Floats, Floats]], cost: Cost, budget: float) -> Influence | None:
    """The mean change in an early solution's cost when one variable takes its value from the run's best."""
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
