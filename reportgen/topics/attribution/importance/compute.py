"""Importance, effects and good ranges of one pair, and their rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.rank_tests import mann_whitney
from reportgen.numerics.sampling import first_of_each
from reportgen.topics.attribution.importance import effects
from reportgen.topics.attribution.importance.canonical import distinct_runs, ordered
from reportgen.topics.attribution.importance.conditions import Conditions, find_conditions
from reportgen.topics.attribution.importance.effects import Effect, GoodRange
from reportgen.topics.attribution.importance.model import interacts
from reportgen.topics.attribution.importance.penalised import Region, find_region
from reportgen.topics.attribution.importance.weighing import Standing, Weights, weigh
from reportgen.topics.attribution.importance.within_contexts import is_comparable, within_contexts
from reportgen.topics.attribution.outputs import computed_columns, likely_results, surrogate_without
from reportgen.topics.convergence import trials
from reportgen.topics.convergence.trials.contexts import context_columns
from reportgen.topics.convergence.trials.sample import Sample
from reportgen.topics.sampling import is_small
from reportgen.topics.topic import Grid, Inputs, Rows, Tables, interval

MOST_EFFECTS = 12
LEAST_FAILURES = 3
FALSE_ALARM = 0.01


@dataclass(frozen=True)
class Importance:
    sample: Sample
    weights: Weights
    standings: Mapping[int, Standing]  # of every variable that varies
    conditions: Conditions
    effects: tuple[Effect, ...]
    ranges: Mapping[int, GoodRange]
    pair: tuple[int, int, float] | None
    failing: tuple[int, ...]
    region: Region | None = None  # of the penalised trials
    leaves_out_penalised: bool = False

    def sizes(self, count: int) -> Floats:
        """(variables,) the size of each share; all alike where none is known."""
        shares = self.weights.shares
        sizes = np.array([abs(shares[j].value) if j in shares else 0.0 for j in range(count)])
        return sizes if sizes.any() else np.ones(count)


def compute(inputs: Inputs) -> Importance:
    tried = inputs.result(trials.TOPIC)
    if not tried.penalty:
        return _importance(inputs, tried.sample)
    region = find_region(tried.penalty, inputs.subject.variables)
    # Whatever drifts in a search goes with the early trials, and so with their penalties.
    is_told = region or inputs.subject.data == "search"
    sample = replace(tried.penalty.rest, failed_x=tried.sample.failed_x) if is_told else tried.penalty.rest
    found = _importance(inputs, sample)
    if not (is_left_out := bool(found.weights.named)):
        found = _importance(inputs, tried.sample)  # avoiding the penalty is all that is known to matter
    standings, ranges = dict(found.standings), dict(found.ranges)
    if is_left_out and region and standings.get(region.variable) != "named":
        standings[region.variable] = "failing"
    if not (is_left_out and region):  # an effect may hide beside the penalty, or bring it on
        standings = {j: "unknown" if own == "idle" else own for j, own in standings.items()}
    for j in ranges:
        if is_left_out and (not region or j == region.variable):  # past that edge may lie the penalty
            ranges[j] = replace(ranges[j], edge=None)
    return replace(found, standings=standings, ranges=ranges, region=region, leaves_out_penalised=is_left_out)


def _importance(inputs: Inputs, trials_in_view: Sample) -> Importance:
    subject, variables, tried = inputs.subject, inputs.subject.variables, inputs.result(trials.TOPIC)
    sample, results = distinct_runs(trials_in_view), computed_columns(subject)
    # What changes only between the sample and the rest of the runs cannot be weighed.
    is_blank = np.isnan(sample.x)
    changing = (np.fmax.reduce(sample.x) > np.fmin.reduce(sample.x)) | (is_blank != is_blank[:1]).any(axis=0)
    varying = ordered(
        [j for j in np.flatnonzero(tried.varies & changing).tolist() if j not in results], sample
    )
    if not subject.settings_known and not subject.objective and subject.has_populations:
        known = surrogate_without(results, inputs).dependent
        results += likely_results(subject, sample.x[sample.run == 0], varying, known)
        varying = [j for j in varying if j not in results]
    if contexts := context_columns(subject):
        sample = within_contexts(sample, subject)
        varying = ordered([j for j in varying if is_comparable(j, sample, subject)], sample)
    conditions = find_conditions(sample.x)
    weights = weigh(inputs, sample, varying, conditions)
    failing = tuple(j for j in sorted(varying) if _goes_with_failure(j, sample, inputs, len(varying)))
    standings = {j: weights.standings.get(j, "unknown") for j in np.flatnonzero(tried.varies).tolist()}
    standings |= dict.fromkeys(results, "result")
    standings |= {j: "context" for j in contexts if j in standings}
    standings |= {j: "failing" for j in failing if standings[j] != "named"}

    def affords(evaluations: int) -> bool:
        return not weights.calls_objective or (inputs.meter is not None and inputs.meter.left >= evaluations)

    found, pair = [], None
    if weights.costs:
        modelled = [j for j in weights.named if j not in weights.unmodelled]
        for j in modelled[:MOST_EFFECTS]:
            if affords(effects.BASES * max(effects.STEPS, len(variables[j].choices))):
                found.append(effects.effect(j, variables[j], weights.costs, sample, conditions))
        if is_small(subject) and affords(12 * effects.SWAPS):
            pair = effects.strongest_pair(modelled, weights.costs, sample, conditions)
    if (
        pair
        and not weights.calls_objective
        and not interacts(pair[:2], sample, subject.encoding, weights.named)
    ):
        pair = None
    curves = tuple(filter(None, found))
    ranges = {
        e.variable: good for e in curves if (good := effects.good_range(e, variables[e.variable], sample))
    }
    return Importance(sample, weights, standings, conditions, curves, ranges, pair, failing)


def _goes_with_failure(j: int, sample: Sample, inputs: Inputs, tests: int) -> bool:
    """The model sees only the trials that succeeded, so it would call such a variable idle."""
    distinct = sample.failed_x[first_of_each(sample.failed_x)]
    others = sample.x[first_of_each(sample.x)] if sample.noise else sample.x
    failed, passed = (np.sort(x[~np.isnan(x[:, j]), j]) for x in (distinct, others))
    if len(failed) < LEAST_FAILURES or not len(passed):
        return False
    failed, passed = (values[:: 1 + len(values) // 500] for values in (failed, passed))

    def differs(first: Floats, second: Floats) -> bool:
        return mann_whitney(first, second)[1] < FALSE_ALARM / tests

    if not inputs.subject.encoding.is_choice[j]:
        return differs(failed, passed)
    commonest = np.bincount(failed.astype(np.intp)).argmax()
    return differs(1.0 * (failed == commonest), 1.0 * (passed == commonest))


def tables(importance: Importance, inputs: Inputs) -> Tables:
    subject, shares, conditions = inputs.subject, importance.weights.shares, importance.conditions
    yield Rows(
        "importance",
        (
            {"variable": subject.labels[j], "named": standing == "named", "standing": standing}
            | (interval("share", shares[j]) if j in shares else {})
            | ({"parent": subject.labels[conditions[j].parent]} if j in conditions else {})
            for j, standing in importance.standings.items()
        ),
    )
    yield Rows(
        "good_ranges",
        (
            {"variable": subject.labels[j], "inside": found.inside, "among": found.among}
            | (
                {"choices": [subject.variables[j].choices[index] for index in found.choices]}
                if subject.variables[j].choices
                else {
                    "low": min(found.choices, default=found.low),
                    "high": max(found.choices, default=found.high),
                }
            )
            for j, found in importance.ranges.items()
        ),
    )
    if importance.effects:
        fitness = [subject.sign * found.costs for found in importance.effects]
        low, high = np.hstack([np.quantile(f, [0.025, 0.975], axis=0) for f in fitness])
        is_sampled = len(fitness[0]) > 1
        yield Grid(
            "effects",
            {
                "variable": subject.labels[[e.variable for e in importance.effects for _ in e.values]],
                "value": np.concatenate([found.values for found in importance.effects]),
                "fitness": np.concatenate([f.mean(axis=0) for f in fitness]),
                "low": low if is_sampled else np.nan,
                "high": high if is_sampled else np.nan,
            },
        )
