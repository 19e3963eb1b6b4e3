"""What the tied designs have in common, the cheapest of them, and which to repeat."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.topics.solution.candidates.compute import Candidates
from reportgen.topics.subject import Subject

LEAST_SHARING = 3
TELLING = 0.6  # the most of all designs that may share a trait
BY_CHANCE = 0.05
MOST_TRAITS = 3
CHEAPER = 0.75
MOST_REPEATED = 3
LEAST_TIMES, MOST_TIMES = 3, 10


@dataclass(frozen=True)
class Trait:
    variable: str
    low: float  # for a choice, both are its index
    high: float


@dataclass(frozen=True)
class Trial:
    run: int
    trial: int


@dataclass(frozen=True)
class Cheapest(Trial):
    name: str  # of the cost
    cost: float
    share: float  # of the recommended design's cost


def named(found: Candidates, design: int) -> tuple[int, int]:
    return int(found.designs.first.run[design]), int(found.designs.first.trial[design])


def traits(found: Candidates, subject: Subject) -> tuple[Trait, ...]:
    """The ranges that hold all the tied designs, where so many random ones would rarely fit in one."""
    x, size, scored = found.designs.x, len(found.tied), []
    for j, variable in enumerate(subject.variables):
        low, high = float(x[found.tied, j].min()), float(x[found.tied, j].max())
        if size < LEAST_SHARING or math.isnan(low) or (variable.kind == "choice" and low != high):
            continue
        share = float(np.mean((low <= x[:, j]) & (x[:, j] <= high)))
        chance = share ** (size - 1) * (1 if low == high else size - (size - 1) * share)
        if share <= TELLING and chance * x.shape[1] <= BY_CHANCE:
            scored.append((share, variable.name, Trait(variable.name, low, high)))
    return tuple(trait for *_, trait in sorted(scored)[:MOST_TRAITS])


def cheapest(found: Candidates, subject: Subject) -> Cheapest | None:
    """Only if it saves enough to be worth a sentence."""
    if not subject.cost:
        return None
    costs = found.designs.mean_result(subject.cost)[found.tied]
    place = int(np.nan_to_num(costs, nan=np.inf).argmin())
    if not 0 < costs[place] <= CHEAPER * costs[0]:
        return None
    return Cheapest(*named(found, found.tied[place]), subject.cost, costs[place], costs[place] / costs[0])


def to_repeat(found: Candidates) -> tuple[tuple[Trial, ...], int]:
    """The likeliest bests, and the repeats of each that would halve the doubt between them."""
    if found.race or not (noisy := found.noisy):
        return (), 0
    places = np.searchsorted(noisy.designs, found.tied)
    wins = np.bincount(noisy.draws[:, places].argmin(axis=1), minlength=len(places))
    rivals = places[1:][np.argsort(-wins[1:], kind="stable")[: MOST_REPEATED - 1]]
    chosen = [*places[:1], *rivals]
    trials = tuple(Trial(*named(found, noisy.designs[place])) for place in chosen)
    if not len(rivals):
        return trials, LEAST_TIMES
    doubt = np.mean(np.std(noisy.draws[:, rivals] - noisy.draws[:, places[:1]], axis=0))
    # Two means of n repeats differ by 2 sd² / n in variance, which must be a third of the doubt's.
    times = 6 * np.mean((noisy.sd[chosen] / doubt) ** 2)
    return trials, int(np.clip(np.ceil(times), LEAST_TIMES, MOST_TIMES))
