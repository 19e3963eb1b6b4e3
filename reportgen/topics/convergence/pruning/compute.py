"""The learning curves of the run that holds the best trial, and rules replayed on them."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.core.runs import Run
from reportgen.numerics.pruning import STARTUP, at_equal_steps, last_steps, replay
from reportgen.topics.convergence.trials.compute import feasible_cost
from reportgen.topics.topic import Grid, Inputs, Rows, Tables, has_solution

MOST_WINNERS, FINISHERS_PER_WINNER = 3, 5
KEEPS, WARM_UPS = (0.5, 0.25), (0.1, 0.25, 0.5)
MOST_REPLAYED = 2000


@dataclass(frozen=True)
class Rule:
    keep: float
    from_step: float
    saved: float
    winners_kept: int
    keeps_best: bool


@dataclass(frozen=True)
class Curves:
    run: int
    trials: Ints
    steps: Floats
    costs: Floats  # (trials, steps)
    final: Floats  # (trials,) the cost that counts; NaN for a pruned trial, inf for an infeasible one
    winners: Ints  # rows, best first
    rules: tuple[Rule, ...]

    @property
    def finished(self) -> Bools:
        return ~np.isnan(self.final)


def _best_run(inputs: Inputs) -> Run:
    return next(run for run in inputs.subject.runs if run.number == inputs.summaries.best.facts.number)


def applies(inputs: Inputs) -> bool:
    """Curves on different datasets cannot be compared, and nor any without a direction or the best's."""
    subject = inputs.subject
    if not has_solution(inputs) or not subject.by_trial or subject.contexts or subject.direction_assumed:
        return False
    run = _best_run(inputs)
    if not run.curves or run.trials is None or len(np.unique(run.curves.step)) < 2:
        return False
    cost = feasible_cost(run, subject)
    best = set(run.trials[cost == cost.min()].tolist()) - run.curves.pruned.keys()
    return bool(np.isin(list(best), run.curves.trial).any())


def compute(inputs: Inputs) -> Curves:
    run, sign = _best_run(inputs), inputs.subject.sign
    assert run.curves
    trials, steps, costs = at_equal_steps(run.curves.trial, run.curves.step, sign * run.curves.value)
    cost = np.where(np.isnan(run.fitness), np.nan, feasible_cost(run, inputs.subject))
    results = dict(zip(run.trial_numbers.tolist(), cost.tolist(), strict=True))
    is_pruned = np.isin(trials, list(run.curves.pruned))
    final = np.where(is_pruned, np.nan, [results.get(trial, np.nan) for trial in trials.tolist()])
    kept = is_pruned | ~np.isnan(final)  # a failed trial is neither
    trials, costs, final = trials[kept], costs[kept], final[kept]
    count = min(MOST_WINNERS, max(1, int(np.isfinite(final).sum()) // FINISHERS_PER_WINNER))
    winners = np.argsort(final, kind="stable")[:count]
    return Curves(
        run.number, trials, steps, costs, final, winners, tuple(_rules(steps, costs, final, winners))
    )


def _rules(steps: Floats, costs: Floats, final: Floats, winners: Ints) -> Iterator[Rule]:
    finished = ~np.isnan(final)
    if not STARTUP < finished.sum() <= MOST_REPLAYED:
        return
    spent = steps - steps[0] + (steps[0] if steps[0] > 0 else steps[1] - steps[0])  # step 0 took work too
    whole = spent[last_steps(costs)].sum()
    warm_ups = sorted({int(np.searchsorted(spent, share * spent[-1])) for share in WARM_UPS})
    for warm_up, keep in itertools.product(warm_ups, KEEPS):
        played = replay(costs, finished, keep, warm_up)
        kept = played.finishes[winners]
        saved = 1 - spent[played.ends].sum() / whole
        yield Rule(keep, float(steps[warm_up]), float(saved), int(kept.sum()), bool(kept[0]))


def tables(curves: Curves, inputs: Inputs) -> Tables:
    state = np.where(curves.finished, "finished", "pruned").astype(object)
    state[curves.winners] = "winner"
    yield Grid("curve_ends", {"run": curves.run, "trial": curves.trials, "state": state})
    yield Rows("pruning_rules", ({"run": curves.run} | vars(rule) for rule in curves.rules))
