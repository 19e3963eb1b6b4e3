"""Credit for each span of a pair: by the objective where the budget allows, else by a surrogate."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.objective import Cost
from reportgen.numerics.shapley import MAX_EXACT, Move, least_evaluations
from reportgen.numerics.surrogate import MAX_ERROR, Surrogate
from reportgen.topics.attribution.credit.noise import repeats_for, strays
from reportgen.topics.attribution.credit.verdict import (
    Verdict,
    follow_up_evaluations,
    judge,
    pairing_evaluations,
    weigh,
)
from reportgen.topics.attribution.outputs import computed_columns, surrogate_without
from reportgen.topics.meter import REPEATS, Meter
from reportgen.topics.summary import RunSummary
from reportgen.topics.topic import Inputs
from reportgen.topics.trajectory import path

MOVE_EVALUATIONS = 1024  # for a sampled move; a few runs get more each
SPAN_EVALUATIONS = 40_000
SURROGATE_RUNS = 60
WHOLE_RUN_BUDGET = 0.35  # the whole run is what readers see first
RESERVE = 0.15  # for the later topics


@dataclass(frozen=True)
class SpanCredit:
    from_threshold: float
    threshold: float
    verdict: Verdict
    gaining_runs: int
    gain: float | None = None  # the median among those
    method: Literal["objective", "surrogate"] | None = None
    evaluations: int = 0
    infeasible: int = 0
    model: str | None = None
    model_error: float | None = None
    dependent: tuple[int, ...] = ()
    path_broken: bool = False  # moving only the path's leaders breaks a constraint in some run


@dataclass(frozen=True)
class Span:
    from_threshold: float
    threshold: float
    ends: Floats  # (gaining runs, 2, variables): each run's a and b
    costs: Floats  # (gaining runs, 2)

    @classmethod
    def of(cls, start: float, end: float, moves: Sequence[tuple[Floats, Floats]]) -> "Span":
        return cls(start, end, np.array([x for x, _ in moves]), np.array([costs for _, costs in moves]))

    def judged(self, verdict: Verdict, **how: Any) -> SpanCredit:
        gain = float(np.median(self.costs[:, 0] - self.costs[:, 1])) if len(self.costs) else None
        return SpanCredit(self.from_threshold, self.threshold, verdict, len(self.costs), gain, **how)


@dataclass(frozen=True)
class Credit:
    spans: tuple[SpanCredit, ...]  # the whole run, then each window, then the endgame
    objective_matches: bool  # otherwise its evaluations would say nothing about these runs
    unseen_constraints: bool  # the runs had constraints, which were not evaluated for the mixtures

    @property
    def whole(self) -> SpanCredit:
        return self.spans[0]


def compute(inputs: Inputs) -> Credit:
    leaders = {
        (shape.window.from_threshold, shape.window.threshold): shape.leaders[0].members
        for shape in inputs.result(path.TOPIC).shapes
        if shape.leaders
    }
    meter, all_spans = inputs.meter, spans(inputs.summaries.runs, inputs.subject.settings.thresholds)
    surrogate = functools.cache(lambda: surrogate_without(computed_columns(inputs.subject), inputs))
    found = assign_credit(all_spans, leaders, meter, surrogate)
    matches = found[0].verdict.reason not in ("noise", "mismatch")
    is_seen = meter is not None and matches and meter.sees_constraints
    return Credit(tuple(found), matches, inputs.summaries.is_constrained and not is_seen)


def spans(runs: Sequence[RunSummary], thresholds: Sequence[float]) -> list[Span]:
    """The whole run, then each window, then the endgame. A run that repeats another counts once."""
    levels, result = (0.0, *thresholds, 1.0), []
    distinct = {
        run.milestones.tobytes() + run.best_cost.tobytes(): (run.milestones, run.best_cost[run.crossings])
        for run in runs
        if run.milestones is not None
    }
    for ends in ([0, len(levels) - 1], *([i, i + 1] for i in range(len(levels) - 1))):
        moves = [(x[ends], costs[ends]) for x, costs in distinct.values() if costs[ends[0]] != costs[ends[1]]]
        result.append(Span.of(levels[ends[0]], levels[ends[1]], moves))
    return result


def assign_credit(
    all_spans: Sequence[Span],
    path_leaders: Mapping[tuple[float, float], Sequence[int]],
    meter: Meter | None,
    surrogate: Callable[[], Surrogate],
) -> list[SpanCredit]:
    results = []
    for index, span in enumerate(all_spans):
        leading = path_leaders.get((span.from_threshold, span.threshold), ())
        share = WHOLE_RUN_BUDGET if index == 0 else (1 - RESERVE) / (len(all_spans) - index + RESERVE)
        results.append(credit_for(span, leading, meter, meter.left * share if meter else 0, surrogate))
    return results


def credit_for(
    span: Span, leading: Sequence[int], meter: Meter | None, budget: float, surrogate: Callable[[], Surrogate]
) -> SpanCredit:
    if not len(span.costs):
        return span.judged(Verdict("unclear", 0, "no_gain"))
    result = _by_objective(span, leading, meter, budget) if meter else None
    return result or _by_surrogate(span, leading, surrogate())


def _allowance(runs: int, variables: int) -> int:
    if variables <= MAX_EXACT:
        return int(2**variables)
    return max(MOVE_EVALUATIONS, 5 * variables, min(2**MAX_EXACT, SPAN_EVALUATIONS // runs))


def _moves(span: Span, cost: Cost, runs: int, allowance: int) -> list[Move]:
    return [
        Move(cost, a, b, allowance, np.random.default_rng(run)) for run, (a, b) in enumerate(span.ends[:runs])
    ]


def _by_objective(span: Span, leading: Sequence[int], meter: Meter, budget: float) -> SpanCredit | None:
    """None if the budget does not cover even one run."""
    spent, infeasible, verdict = meter.spent, meter.infeasible, None
    if not meter.is_noisy:
        if not (moves := _planned(span, meter.cost, budget)):
            return None
        verdict = _judged(span, leading, *moves)
        if meter.is_noisy is None and (verdict.reason == "noise" or strays(moves[0], span.costs)):
            meter.noise(span.ends[0, 0])
        if verdict.reason == "noise" and meter.is_noisy is False:
            verdict = replace(verdict, reason="mismatch")
    if meter.is_noisy:
        verdict = _on_average(span, leading, meter, min(budget, meter.left), verdict)
    if verdict is None:
        return None
    return span.judged(
        verdict,
        method="objective",
        evaluations=meter.spent - spent,
        infeasible=meter.infeasible - infeasible,
        path_broken=any(map(meter.was_infeasible, verdict.path_mixtures)),
    )


def _on_average(
    span: Span, leading: Sequence[int], meter: Meter, budget: float, single: Verdict | None
) -> Verdict | None:
    """From the means of as many calls as the noise needs. `single` is what single calls gave, if any."""
    runs, _, variables = span.ends.shape
    if budget < 2 * REPEATS:
        return single and Verdict("unclear", single.runs, "noise")
    ends = meter.averages(span.ends[0], REPEATS)
    if np.isnan(ends.mean).any():
        return Verdict("unclear", runs, "failures")
    budget -= 2 * REPEATS
    noise = math.hypot(*ends.sd[:, 0]) / math.sqrt(2) / float(np.median(span.costs[:, 0] - span.costs[:, 1]))
    least = least_evaluations(variables) + follow_up_evaluations(variables)
    repeats = repeats_for(noise, variables, runs, budget / least)
    if not repeats:
        return Verdict("unclear", runs, "noise")
    if repeats == 1 and single:
        return single
    moves = _planned(span, functools.partial(meter.mean_cost, repeats=repeats), budget / repeats)
    return moves and _judged(span, leading, *moves)


def _planned(span: Span, cost: Cost, budget: float) -> tuple[list[Move], bool] | None:
    """The moves that the budget covers, and whether it also covers pairs of variables."""
    gaining, _, variables = span.ends.shape
    runs, allowance, with_pairs = gaining, _allowance(gaining, variables), True
    follow_up = follow_up_evaluations(variables)
    extras = 0 if variables <= MAX_EXACT else follow_up + pairing_evaluations(variables)
    if runs * (allowance + extras) > budget:
        least = least_evaluations(variables) + follow_up
        runs = min(gaining, int(budget // least))
        if not runs:
            return None
        with_pairs = budget // runs >= least + 2 * pairing_evaluations(variables)
        affordable = int(budget // runs) - follow_up - with_pairs * pairing_evaluations(variables)
        allowance = min(allowance, affordable)
    return _moves(span, cost, runs, allowance), with_pairs


def _judged(span: Span, leading: Sequence[int], moves: list[Move], with_pairs: bool) -> Verdict:
    return judge(moves, span.costs[: len(moves)], leading, with_pairs)


def _by_surrogate(span: Span, leading: Sequence[int], surrogate: Surrogate) -> SpanCredit:
    gaining, _, variables = span.ends.shape
    if surrogate.dependent:
        return span.judged(
            Verdict("unclear", gaining, "dependent"), method="surrogate", dependent=surrogate.dependent
        )
    stand_in = surrogate.for_span(span.costs) if surrogate.has_enough else None
    verdict = Verdict("unclear", gaining, "untrusted" if stand_in else "too_little_data")
    if stand_in and stand_in.cost:
        runs = min(gaining, SURROGATE_RUNS)
        allowance = min(_allowance(runs, variables), max(3 * variables, SPAN_EVALUATIONS // 2 // runs))
        moves = _moves(span, stand_in.cost, runs, allowance)
        recorded = span.costs[:runs, 0] - span.costs[:runs, 1]
        # The model must also see the gains that it is asked to share out.
        if np.abs([move.gain for move in moves] - recorded).sum() < 2 * MAX_ERROR * recorded.sum():
            verdict = weigh([move for move in moves if move.gain > 0], leading, with_pairs=True)
    return span.judged(
        verdict,
        method="surrogate",
        model=stand_in.name if stand_in else None,
        model_error=stand_in.error if stand_in else None,
    )
