"""Which pairs got better or worse between two reports, and whether the whole did."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.runs import Names
from reportgen.numerics.fronts import hypervolume
from reportgen.numerics.rank_tests import SIGNIFICANT, holm, mann_whitney
from reportgen.numerics.resampling import MIN_RUNS
from reportgen.numerics.sampling import ranks
from reportgen.numerics.stratified import joint_p
from reportgen.topics.comparison.ranking.standing import VOLUME_PRECISION, precision_of, with_infeasible
from reportgen.topics.comparison.ranking.volumes import Arena
from reportgen.topics.study.states import PairState
from reportgen.warehouse.connection import Row

NEARLY_EQUAL = 1.02  # budgets, where runs cannot be cut short


@dataclass(frozen=True)
class Samples:
    """A pair's final costs in both reports, of which only the order counts."""

    before: Floats
    after: Floats
    precision: float = 0.0


def judge(samples: Mapping[Names, Samples]) -> tuple[dict[Names, Row], list[Row]]:
    """The tests of each pair, and those of each algorithm's pairs together and of all.

    The two families share the error rate equally, and each is corrected by Holm's method.
    """
    each, strata = {}, {}
    scopes: dict[str | None, list[Names]] = defaultdict(list)
    for names, own in samples.items():
        effect, p = mann_whitney(own.after, own.before, own.precision)
        each[names] = {"effect": effect, "p": p}
        pooled = ranks(np.concatenate([own.before, own.after]), own.precision)
        strata[names] = pooled[: len(own.before)], pooled[len(own.before) :]
        scopes[names[0]].append(names)
    if len(scopes) > 1:
        scopes[None] = list(samples)
    overall: list[Row] = [
        {"algorithm": algorithm, "pairs": len(pairs), "p": joint_p([strata[names] for names in pairs])}
        | {"effect": float(np.mean([each[names]["effect"] for names in pairs]))}
        for algorithm, pairs in scopes.items()
        if len(pairs) > 1
    ]
    families: list[list[Row]] = [family for family in (list(each.values()), overall) if family]
    for family in families:
        for row, adjusted in zip(family, holm([row["p"] for row in family]), strict=True):
            row["p"] = min(1.0, adjusted * len(families))
            way = "better" if row["effect"] > 0.5 else "worse"
            row["outcome"] = way if row["p"] < SIGNIFICANT else "same"
    return each, overall


def differences(states: Mapping[Names, tuple[PairState, PairState]]) -> tuple[list[Row], list[Row]]:
    """The rows of `differences`, the worst first, and of `overall_differences`."""
    found = {names: _difference(old, new) for names, (old, new) in states.items() if _differ(old, new)}
    tests, overall = judge({names: samples for names, (_, samples) in found.items() if samples})
    rows: list[Row] = [
        {"algorithm": names[0], "problem": names[1], "outcome": "same"} | row | tests.get(names, {})
        for names, (row, _) in sorted(found.items())
    ]
    order = ["worse", "better", "same"]
    rows.sort(key=lambda r: (order.index(r["outcome"]), -abs(r.get("effect", 0.5) - 0.5), r.get("p", 1)))
    return [row | {"position": position} for position, row in enumerate(rows, 1)], overall


def _differ(old: PairState, new: PairState) -> bool:
    keys = ("trajectory_key", "runs", "maximise")
    # An upgrade from format 2 fills in the least violation of the very same runs.
    before, after = ([run | {"least_violation": None} for run in state.runs] for state in (old, new))
    return before != after or any(old.pair[key] != new.pair[key] for key in keys)


def _is_other_problem(old: Row, new: Row) -> bool:
    """Other ranges, or an edit to the user's objective, leave it the same problem."""
    keys = ["maximise", "maximised"]
    if not (old["suite"] and new["suite"]):
        keys += ["fitness_name", "objectives"]
    elif {old["suite"], new["suite"]} != {"objective"}:
        keys += ["suite", "function", "instance", "dimension", "optimum"]
    return any(old[key] != new[key] for key in keys)


def _difference(old: PairState, new: PairState) -> tuple[Row, Samples | None]:
    """With the samples, if they are to be tested."""
    if False in (old.pair["direction_known"], new.pair["direction_known"]):
        return {"basis": "unknown_direction"}, None
    if _is_other_problem(old.pair, new.pair) or not (old.runs and new.runs):
        return {"basis": "other_problem"}, None
    samples, medians = _measured(old, new, old.runs, new.runs)
    row: Row = {"final_before": medians[0], "final_after": medians[1]}
    if (budget := min(old.budget, new.budget)) < (larger := max(old.budget, new.budget)):
        earlier, later = old.runs_at(budget), new.runs_at(budget)
        if earlier and later:
            samples, medians = _measured(old, new, earlier, later)
            row["budget"] = budget
        elif larger > NEARLY_EQUAL * budget:
            return row | {"basis": "unequal_budgets"}, None
    row |= {"before": medians[0], "after": medians[1]}
    sizes = len(samples.before), len(samples.after)
    is_extended = old.pair["trajectory_key"] == new.pair["trajectory_key"]  # as by a higher `runs`
    shared = min(sizes) if is_extended else max(sizes)
    if np.array_equal(samples.before[:shared], samples.after[:shared]):
        return row | {"basis": "same_runs"}, None
    if min(sizes) < MIN_RUNS:
        effect, _ = mann_whitney(samples.after, samples.before, samples.precision)
        return row | {"basis": "few_runs", "effect": effect}, None
    return row | {"basis": "tested"}, samples


def _measured(
    old: PairState, new: PairState, earlier: list[Row], later: list[Row]
) -> tuple[Samples, list[float]]:
    """With both medians, which are not finite where half the runs found nothing feasible."""
    runs, unit = {"before": earlier, "after": later}, new.sign
    costs = {
        side: np.array([np.inf if run["best_fitness"] is None else unit * run["best_fitness"] for run in own])
        for side, own in runs.items()
    }
    precision = precision_of([old.pair, new.pair], np.concatenate(list(costs.values())))
    if new.pair["objectives"]:
        fronts = [run | {"algorithm": side} for side, own in runs.items() for run in own]
        if arena := Arena.of_fronts(fronts, new.pair["maximised"]):
            volumes = arena.volumes()
            costs = {side: np.where(np.isfinite(costs[side]), -volumes[side], np.inf) for side in costs}
            unit, precision = -1 / hypervolume(arena.joint), VOLUME_PRECISION
    medians = [unit * float(np.median(own)) for own in costs.values()]
    return Samples(**with_infeasible(costs, runs, precision), precision=precision), medians
