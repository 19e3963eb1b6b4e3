"""Each run's state, from its trend, its spread, and whether anything better is within reach."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.runs import Stop
from reportgen.core.study import BBOB_PRECISION
from reportgen.numerics.orders import moves
from reportgen.topics.convergence.ceiling import perfect_cost
from reportgen.topics.convergence.diagnosis.probe import gain_on_average, polished, probe_size, probed
from reportgen.topics.convergence.diagnosis.trend import SHORT_STRETCH, Trend, trend, trend_of_improvements
from reportgen.topics.convergence.diagnosis.vitals import Vitals
from reportgen.topics.permutations.links.costs import reproduces
from reportgen.topics.solution import limits, settling
from reportgen.topics.solution.limits.compute import BLURS
from reportgen.topics.solution.settling.compute import ABOVE_NOISE
from reportgen.topics.solution.settling.leeway import DEFAULT_TOLERANCE
from reportgen.topics.summary import RunSummary
from reportgen.topics.topic import Grid, Inputs, Rows, Tables
from reportgen.warehouse.connection import Row

LEAST_TOLERANCE = 1e-6  # of the gain
SINGLE_PRECISION = 2e-6  # of the optimum: a smaller gap may be lost in a benchmark's arithmetic
LOST_SPREAD = 0.1
CLEARLY = 3  # tolerances, where the noise in the fitness could not be measured
LEAST_AGREEING = 4  # runs
MOST_PROBING = 50_000  # evaluations

State = Literal["finished", "improving", "collapsed", "stalled", "unknown"]
Evidence = Literal["optimum", "local_search", "other_runs"]


@dataclass(frozen=True)
class Case:
    run: int
    state: State
    trend: Trend
    evidence: Evidence | None  # that it could, or could not, do better
    shortfall: float  # from the best cost that is known
    spread: float | None
    wasted: int  # evaluations after it had levelled off
    evaluations: int
    stop: Stop | None


@dataclass(frozen=True)
class Diagnosis:
    cases: tuple[Case, ...]  # of the runs with a feasible solution
    tolerance: float
    was_checked: bool  # against the objective


def compute(inputs: Inputs) -> Diagnosis:
    runs, subject, vitals = inputs.summaries.feasible, inputs.subject, inputs.gathered(Vitals)
    if not runs or not subject.has_time:
        return Diagnosis((), 0.0, False)
    tolerance, settled = _tolerance(inputs), inputs.result(settling.TOPIC)
    trends = {}
    for run in runs:
        signs, best = vitals.signs.get(run.facts.number), run.best_cost[: run.facts.generations]
        typical = signs.typical if signs and len(signs.typical) == len(best) else None
        trends[run.facts.number] = (
            trend_of_improvements(best, run.evaluations[: len(best)], run.facts.budget, tolerance)
            if subject.only_improvements
            else trend(best, typical, tolerance, subject.by_trial)
        )
    can_check = (
        reproduces(inputs) if subject.ordering else settled.is_trusted and not settled.unseen_constraints
    )
    reached = _local_searches(trends, tolerance, inputs) if can_check else {}
    cases = (_case(run, trends[run.facts.number], reached, tolerance, can_check, inputs) for run in runs)
    if not reached and subject.optimum is None and _all_agree(inputs):
        cases = (c if c.evidence else replace(c, state="finished", evidence="other_runs") for c in cases)
    return Diagnosis(tuple(cases), tolerance, can_check)


def _tolerance(inputs: Inputs) -> float:
    """1% of what the median run has left to gain, where that can be guessed; else of what it gained."""
    subject, runs = inputs.subject, inputs.summaries.feasible
    noise, held = 0.0, inputs.result(limits.TOPIC)
    if not subject.ordering:
        noise = max(ABOVE_NOISE * inputs.result(settling.TOPIC).noise, BLURS * held.blur if held else 0)
    if subject.settings.tolerance is not None:
        return max(subject.settings.tolerance, noise)
    final = float(np.median([run.best_cost[-1] for run in runs]))
    gain = float(np.median([run.first_cost - run.best_cost[-1] for run in runs]))
    least = max(noise, subject.settings.precision or 0, 1e-12 * abs(final))
    if subject.optimum is None:
        return max(least, LEAST_TOLERANCE * gain, DEFAULT_TOLERANCE * min(abs(final), gain or np.inf))
    gap = final - subject.sign * subject.optimum
    return max(least, BBOB_PRECISION, SINGLE_PRECISION * abs(subject.optimum), DEFAULT_TOLERANCE * gap)


def _is_solved(run: RunSummary, tolerance: float, inputs: Inputs) -> bool:
    subject, cost = inputs.subject, run.best_cost[-1]
    if run.facts.stop == "solved" or (subject.optimum is None and cost == perfect_cost(inputs)):
        return True
    return subject.optimum is not None and cost <= subject.sign * subject.optimum + tolerance


def _all_agree(inputs: Inputs) -> bool:
    """From different starts, every run of a thin log ended at the very same fitness."""
    runs = inputs.summaries.feasible
    if inputs.subject.has_populations or len(runs) < inputs.subject.count:
        return False
    starts, ends = {run.first_cost for run in runs}, {run.best_cost[-1] for run in runs}
    return len(ends) == 1 and len(starts - ends) >= LEAST_AGREEING


def _local_searches(trends: dict[int, Trend], tolerance: float, inputs: Inputs) -> dict[int, float]:
    """The costs that they reach, from those levelled runs that nothing known beats."""
    assert inputs.meter
    runs, reached = sorted(inputs.summaries.feasible, key=lambda run: run.best_cost[-1]), dict[int, float]()
    held = inputs.result(limits.TOPIC)
    for run in runs:
        cost, number = float(run.best_cost[-1]), run.facts.number
        if cost > min([runs[0].best_cost[-1], *reached.values()]) + tolerance:
            break
        if trends[number].kind != "level" or _is_solved(run, tolerance, inputs):
            continue
        assert run.best_x is not None
        if ordering := inputs.subject.ordering:
            if len(near := moves(len(ordering.items))) <= min(
                inputs.meter.left, MOST_PROBING - inputs.meter.spent
            ):
                neighbours = ordering.courses[number].best[near].astype(np.float64)
                reached[number] = float(inputs.meter.feasible_cost(neighbours).min(initial=cost))
        elif run is inputs.summaries.best and held and held.cost is not None:
            # Its limits were found by a local search. Under noise only the gain compares with a lucky record.
            reached[number] = held.cost if held.fitted_gain is None else cost - held.fitted_gain
        elif inputs.result(settling.TOPIC).is_noisy:
            if not reached and (gain := gain_on_average(run.best_x, cost, tolerance, inputs)) is not None:
                reached[number] = cost - gain
        elif probe_size(inputs) <= min(inputs.meter.left, MOST_PROBING - inputs.meter.spent):
            found = probed(run.best_x, cost, inputs)
            if found >= cost - tolerance and not reached:
                found = min(found, polished(run.best_x, cost, tolerance, inputs))
            reached[number] = found
        if reached and number not in reached:  # no budget is left, but it ties with a run that was checked
            reached[number] = cost
    return reached


def _case(
    run: RunSummary,
    course: Trend,
    reached: dict[int, float],
    tolerance: float,
    can_check: bool,
    inputs: Inputs,
) -> Case:
    cost, number = float(run.best_cost[-1]), run.facts.number
    signs = inputs.gathered(Vitals).signs.get(number)
    spread = float(signs.spread[-1]) if signs else None
    others, margin = float(inputs.summaries.best.best_cost[-1]), tolerance * (1 if can_check else CLEARLY)
    known = min([others, *reached.values()])
    state: State = "unknown"
    evidence: Evidence | None = None
    if _is_solved(run, tolerance, inputs):
        state, evidence = "finished", "optimum"
    # Among single trials, one late gain makes another no likelier.
    elif course.kind == "falling" or (course.kind == "lone_steps" and not inputs.subject.by_trial):
        state = "improving"
    elif course.kind == "level" and cost > known + margin:
        evidence = "other_runs" if cost > others + margin else "local_search"
        if spread is not None:
            is_long = course.stretch >= SHORT_STRETCH
            state = "collapsed" if spread < LOST_SPREAD else "stalled" if is_long else "unknown"
    elif number in reached:
        state, evidence = "finished", "local_search"
    spent = run.facts.evaluations
    wasted = (
        max(0, spent - int(run.evaluations[course.level_from]))
        if course.kind == "level" or state == "finished"
        else 0
    )
    shortfall = cost - (others if evidence == "other_runs" else known)
    return Case(number, state, course, evidence, shortfall, spread, wasted, spent, run.facts.stop)


def tables(found: Diagnosis, inputs: Inputs) -> Tables:
    rows: dict[int, Row] = {
        run.number: {"run": run.number, "state": "unknown", "stopped_by": run.stop}
        for run in inputs.summaries.facts
    }
    for case in found.cases:
        rows[case.run] |= {
            "state": case.state,
            "trend": case.trend.kind,
            "level_from": None if case.state == "improving" else case.trend.level_from,
            "wasted": case.wasted,
            "late_gain": case.trend.gain,
            "late_generations": case.trend.stretch,
            "spread": case.spread,
            "evidence": case.evidence,
            "shortfall": case.shortfall,
            "tolerance": found.tolerance,
        }
    yield Rows("diagnoses", rows.values())
    vitals = inputs.gathered(Vitals)
    if vitals.signs:
        curves: Floats = np.quantile(
            [signs.spread for signs in vitals.signs.values()], [0.5, 0.25, 0.75], axis=0
        )
        columns = dict(zip(("median", "lower_quartile", "upper_quartile"), curves, strict=True))
        yield Grid("spread", {"generation": vitals.generations, **columns})
