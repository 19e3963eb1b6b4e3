"""One verdict. What is known comes first, then what the diagnosis found, and last the forecast alone."""

from collections import Counter
from dataclasses import replace

import numpy as np

from reportgen.topics.convergence import diagnosis
from reportgen.topics.convergence.ceiling import perfect_cost
from reportgen.topics.convergence.diagnosis.compute import Diagnosis
from reportgen.topics.convergence.diagnosis.findings import LARGE, grouped, misses_optimum
from reportgen.topics.convergence.forecast import outlook
from reportgen.topics.convergence.forecast.findings import Forecast, Reason, Verdict
from reportgen.topics.convergence.forecast.grid import untried
from reportgen.topics.convergence.forecast.leaders import Leaders
from reportgen.topics.convergence.progress.course import course, is_solved
from reportgen.topics.convergence.trials.compute import pruned_without_result
from reportgen.topics.ordering import ROUNDING
from reportgen.topics.permutations import links
from reportgen.topics.solution import limits
from reportgen.topics.topic import Inputs, has_solution

LEAST_TRIALS = 12
FOR_EACH_VARIABLE = 5  # trials
IDLE = 0.5  # of the budget


def applies(inputs: Inputs) -> bool:
    subject = inputs.subject
    has_more = subject.data not in ("final_set", "final_results")
    return has_solution(inputs) and has_more and not subject.direction_assumed


def compute(inputs: Inputs) -> Forecast:
    subject, runs = inputs.subject, inputs.summaries.feasible
    pruned = {run.number: len(pruned_without_result(run)) for run in subject.runs}
    spent = [run.facts.evaluations + pruned[run.facts.number] for run in runs]
    is_pooled = subject.shape == "plain" and not subject.has_time
    more = sum(spent) if is_pooled else int(np.median(spent))
    left = untried(inputs)
    is_one = is_pooled or (subject.by_trial and len(runs) == 1)
    is_perfect = (
        is_one and not subject.contexts and inputs.summaries.best.best_cost[-1] == perfect_cost(inputs)
    )
    # Where repeats differ, it may be one lucky test.
    if is_perfect and not (subject.shape == "plain" and inputs.shared.designs.measured):
        return Forecast(kind="stop", reason="perfect", more=more, gain=0, high=0)
    if _is_best_order(inputs):
        return Forecast(kind="stop", reason="solved", more=more, gain=0, high=0)
    if left == 0:
        return Forecast(kind="stop", reason="complete", more=0, gain=0, high=0)
    if subject.contexts:
        return Forecast(kind="unknown", reason="contexts", more=more)
    if subject.shape == "curve":
        return _of_benchmark(more, inputs) if subject.benchmark else _of_curves(inputs)
    found = inputs.result(diagnosis.TOPIC)
    return (_diagnosed(found, more, inputs) if found.cases else None) or _of_trials(more, left, inputs)


def _is_best_order(inputs: Inputs) -> bool:
    """Every order was evaluated, and none is better."""
    found, cost = inputs.result(links.TOPIC), float(inputs.summaries.best.best_cost[-1])
    prices = found.prices if found else None
    return bool(prices and prices.is_exact and prices.least >= cost - ROUNDING * abs(cost))


def _judged(seen: outlook.Outlook, more: int, inputs: Inputs) -> Forecast:
    worthwhile, yardstick = outlook.worthwhile(seen, inputs)
    kind: Verdict = "continue" if seen.gain.mean > worthwhile else "stop"
    if kind == "stop" and yardstick == "tolerance" and seen.gain.high > worthwhile:
        kind = "unknown"  # the user has said what may be left behind
    return Forecast(
        kind=kind,
        reason="forecast",
        more=more,
        gain=seen.gain.mean,
        high=seen.gain.high,
        worthwhile=worthwhile,
        yardstick=yardstick,
        is_loose=0 < seen.best < seen.gain.high,
        tried=seen.tried,
    )


def _of_trials(more: int, left: int | None, inputs: Inputs) -> Forecast:
    subject, leads = inputs.subject, inputs.gathered(Leaders).leads
    is_table = subject.shape == "plain" and (not subject.has_time or len(leads) == 1)
    seen = outlook.of_designs(inputs) if is_table else outlook.of_runs(leads, inputs)
    if left:  # the gain grows with the logarithm of the trials
        seen = replace(
            seen, gain=replace(seen.gain, mean=seen.gain.mean * min(1, np.log2(1 + left / seen.tried)))
        )
    told = replace(_judged(seen, left or more, inputs), is_rest_of_grid=bool(left))
    if _gain_nearby(seen, inputs) > (told.worthwhile or 0):
        return replace(told, kind="continue", reason="local_search")
    if seen.tried < LEAST_TRIALS or not (seen.scale or told.gain):
        return Forecast(kind="unknown", reason="short", more=told.more, tried=seen.tried)
    varying = len(subject.ordering.items) if subject.ordering else _varying(inputs)
    pruned = [len(pruned_without_result(run)) for run in subject.runs]
    told = replace(told, tried=seen.tried + (sum(pruned) if is_table else int(np.median(pruned))))
    if not left and told.tried < FOR_EACH_VARIABLE * varying and told.kind == "continue":
        return replace(told, reason="few", varying=varying)
    return told


def _gain_nearby(seen: outlook.Outlook, inputs: Inputs) -> float:
    """What a local search within the limits gained, if it showed that the best is no optimum."""
    held = inputs.result(limits.TOPIC)
    if not held or held.state != "unconverged" or held.cost is None:
        return 0.0
    return seen.best - held.cost if held.fitted_gain is None else held.fitted_gain


def _varying(inputs: Inputs) -> int:
    x = inputs.shared.designs.x
    return int((np.fmax.reduce(x) > np.fmin.reduce(x)).sum())


def _diagnosed(found: Diagnosis, more: int, inputs: Inputs) -> Forecast | None:
    """None where it leaves a log of trials to the forecast."""
    subject, cases, leads = inputs.subject, found.cases, inputs.gathered(Leaders).leads
    group, *others = grouped(cases)
    others = [other for other in others if other.runs >= LARGE * len(cases)]
    gaining = next((each for each in (group, *others[:1]) if each.state == "improving"), None)
    state = gaining.state if gaining else group.state
    if subject.by_trial and state == "unknown":
        return None
    own = [case.run for case in cases if case.state == state]
    is_table = subject.by_trial and len(cases) == 1 and subject.shape == "plain"
    seen = outlook.of_designs(inputs) if is_table else outlook.of_runs(own, inputs, state == "collapsed")
    told = _judged(seen, more, inputs)
    if gaining:
        return replace(told, kind="continue", is_for_some=gaining is not group)
    told = replace(told, high=max(told.high or 0, min(found.tolerance, told.worthwhile or np.inf)))
    # A better solution in hand outweighs a search that found none.
    is_refuted = _gain_nearby(seen, inputs) > 0
    if state == "finished" and not others and not misses_optimum(cases, inputs):
        if group.evidence == "optimum":
            is_stated = subject.optimum is not None or any(case.stop == "solved" for case in cases)
            return replace(told, kind="stop", reason="solved" if is_stated else "perfect", gain=0, high=0)
        if is_refuted:
            return replace(told, kind="continue", reason="local_search")
        reason: Reason = "agreed" if group.evidence == "other_runs" else "converged"
        return replace(told, kind="stop", reason=reason, gain=0, high=found.tolerance)
    ((stop, runs),) = Counter(case.stop for case in cases).most_common(1)
    if stop not in (None, "budget", "solved") and 2 * runs > len(cases):
        reason = "plateau" if stop == "plateau" else "target" if stop == "target" else "own_rule"
        return replace(told, kind="stop", reason=reason, stop=stop, gain=None, high=None)
    if not group.is_judged:
        return Forecast(kind="unknown", reason="unseen" if group.trend == "unseen" else "short", more=more)
    last_gain = max(leads[case.run].last_gain for case in cases)
    if subject.only_improvements and last_gain <= IDLE * more:
        return replace(told, kind="stop", reason="idle", last_gain=last_gain)
    if state == "finished":
        return (
            replace(told, kind="continue", reason="local_search")
            if is_refuted
            else replace(told, kind="stop")
        )
    if told.kind != "stop":  # its best has levelled off, but its solutions still lie far apart
        return replace(told, kind="unknown")
    return replace(told, reason="stuck") if state in ("collapsed", "stalled") else told


def _of_benchmark(more: int, inputs: Inputs) -> Forecast:
    """Its curves' steps are improvements, not time, so no gain is forecast from them."""
    runs = inputs.summaries.feasible
    if all(is_solved(run, inputs.subject) for run in runs):
        return Forecast(kind="stop", reason="solved", more=more, gain=0, high=0)
    if course(inputs.summaries, inputs.subject).kind == "improving":
        return Forecast(kind="continue", reason="forecast", more=more)
    last_gain = int(max(run.evaluations[-1] for run in runs))
    if 2 * last_gain <= more:
        return Forecast(kind="stop", reason="idle", more=more, last_gain=last_gain)
    return Forecast(kind="unknown", reason="short", more=more)


def _of_curves(inputs: Inputs) -> Forecast:
    went = course(inputs.summaries, inputs.subject)
    if went.kind in ("too_short", "noisy"):
        return Forecast(kind="unknown", reason="noisy" if went.kind == "noisy" else "short", more=went.steps)
    told = _judged(outlook.of_runs(inputs.gathered(Leaders).leads, inputs), went.steps, inputs)
    if went.kind == "improving":
        return replace(told, kind="continue")
    return told if told.kind == "stop" else replace(told, kind="unknown")
