"""The leaders' race, as estimates and as a finding, where the objective is at hand and noisy."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.core.arrays import Ints
from reportgen.topics.designs import Designs
from reportgen.topics.finding import Finding
from reportgen.topics.solution.candidates.estimates import DRAWS, Estimates
from reportgen.topics.solution.race import Raced, entrants, race, reach
from reportgen.topics.topic import Inputs

MOST_CALLS = 1200
AT_LEAST = 40  # of the calls that are left; beyond that, later topics keep half
BASELINE_SHARE = 0.15
RULED_OUT = 2  # standard errors


@dataclass(frozen=True, kw_only=True)
class Race(Finding):
    """Its figures are the winner's, from calls made after it was chosen."""

    topic = "race"

    kind: Literal["feasible", "infeasible"]  # on average
    spent: int
    entrants: int
    calls: int
    mean: float
    low: float  # of a 95% interval for that
    high: float
    sd: float
    passes: float | None  # the share of its calls that met every constraint, if any is noisy


@dataclass(frozen=True)
class ByCalls:
    estimates: Estimates
    tied: Ints  # the winner first
    finding: Race


def by_calls(inputs: Inputs) -> ByCalls | None:
    """None for an objective that repeats itself, or without the calls to spare."""
    meter, designs = inputs.meter, inputs.shared.designs
    noises = inputs.shared.noises(meter) if meter else None
    if meter is None or noises is None or not noises.any():
        return None
    before, budget = meter.spent, int(min(MOST_CALLS, max(min(meter.left, AT_LEAST), meter.left / 2)))
    aside = 0 if designs.baseline is None else max(4, int(BASELINE_SHARE * budget))
    numbers = _leaders(np.flatnonzero(designs.is_feasible), entrants(budget - aside), bool(noises[1:].any()))
    if (raced := race(meter, designs.x[numbers], budget - aside)) is None:
        return None
    winner, calls, mean, sd = raced.winner, raced.calls, raced.mean, raced.sd
    order = np.lexsort((mean, np.arange(len(numbers)) != winner))
    tied = np.append(numbers[order[raced.tied[order]]], _unbeaten(designs, numbers, raced))
    if designs.baseline is not None and designs.baseline != tied[0]:
        # Its own fresh calls, since one that lost a race was unlucky in it.
        own = meter.averages(designs.x[[designs.baseline]], aside)
        if np.isnan(own.mean).any():
            return None
        rest = numbers != designs.baseline
        numbers, calls = np.append(numbers[rest], designs.baseline), np.append(calls[rest], aside)
        mean, sd = np.append(mean[rest], own.mean[0, 0]), np.append(sd[rest], own.sd[0, 0])
    known = np.argsort(np.where(np.isnan(mean), np.inf, numbers))[: (~np.isnan(mean)).sum()]
    numbers, calls, mean, sd = numbers[known], calls[known], mean[known], sd[known]
    draws = mean + sd / np.sqrt(calls) * np.random.default_rng(0).standard_t(calls - 1, (DRAWS, len(mean)))
    fresh = reach(sd, calls, of_one_call=True)
    middle, half = inputs.subject.sign * raced.mean[winner], reach(raced.sd, raced.calls)[winner]
    finding = Race(
        kind="feasible" if raced.is_feasible[winner] else "infeasible",
        spent=meter.spent - before,
        entrants=len(raced.mean),
        calls=raced.calls[winner],
        mean=middle,
        low=middle - half,
        high=middle + half,
        sd=raced.sd[winner],
        passes=raced.passes if noises[1:].any() else None,
    )
    return ByCalls(
        Estimates("calls", numbers, draws, sd, mean, mean - fresh, mean + fresh, np.inf), tied, finding
    )


def _unbeaten(designs: Designs, entered: Ints, raced: Raced) -> Ints:
    """The designs outside the race whose recorded results do not rule them out."""
    sd = np.nanquantile(raced.sd, 0.75)  # the noise may be larger where they are
    error = np.hypot(sd / np.sqrt(designs.count), raced.sd[raced.winner] / np.sqrt(raced.calls[raced.winner]))
    is_near = designs.cost <= raced.mean[raced.winner] + RULED_OUT * error
    return np.setdiff1d(np.flatnonzero(is_near & designs.is_feasible), entered)


def _leaders(feasible: Ints, count: int, may_break: bool) -> Ints:
    """Under noisy constraints the cheapest mostly passed by luck, so the field reaches far down the ranks."""
    if not may_break or len(feasible) <= 2 * count:
        return feasible[:count]
    skipped = np.geomspace(1, len(feasible) // 2 - count + 1, count).astype(int) - 1
    return np.asarray(feasible[np.arange(count) + skipped])
