"""What the tied designs have in common, the cheapest of them, and which to repeat."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Ints
from reportgen.topics.solution.candidates.compute import Candidates
from reportgen.topics.solution.candidates.estimates import TAIL
from reportgen.topics.solution.candidates.pairs import first_alike
from reportgen.topics.subject import Subject

LEAST_SHARING = 3
TELLING = 0.6  # the most of all designs that may share a trait
BY_CHANCE = 0.05
MOST_TRAITS = 3
CHEAPER = 0.75
MOST_REPEATED = 3
LEAST_TIMES, MOST_TIMES = 3, 10
OF_NOISE, OF_RANGE = 0.5, 0.1  # a lead below either is not worth more runs of well-repeated designs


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


def identical(found: Candidates) -> int:
    """The other ties that scored as the recommended design did on every fold or seed."""
    return int((first_alike(found.designs, found.tied)[1:] == 0).sum())


def _distinct(found: Candidates) -> Ints:
    """One of each set of identical ties, since repeating cannot separate them."""
    return found.tied[np.unique(first_alike(found.designs, found.tied))]


def negligible_lead(found: Candidates) -> float | None:
    """The most by which a tie may be better, if all are well repeated and that is little."""
    designs, noisy, best, rivals = found.designs, found.noisy, found.recommended, _distinct(found)[1:]
    if found.race or not noisy or not len(rivals) or designs.count[found.tied].min() < MOST_TIMES:
        return None
    if designs.by_seed:
        gap, reach = designs.by_seed.reach(rivals, best, designs.by_seed.tail_for_ties(best))
        lead = float((reach - gap).max())
    else:
        draws = noisy.draws[:, np.searchsorted(noisy.designs, rivals)]
        lead = float(np.quantile(noisy.draws[:, noisy.place(best)] - draws.min(axis=1), 1 - TAIL))
    return lead if 0 < lead <= max(OF_NOISE * noisy.sd[noisy.place(best)], OF_RANGE * designs.range) else None


def to_repeat(found: Candidates) -> tuple[tuple[Trial, ...], int]:
    """The likeliest bests, and the repeats of each that would halve the doubt between them."""
    if found.race or not (noisy := found.noisy):
        return (), 0
    places = np.searchsorted(noisy.designs, _distinct(found))
    is_known = len(found.tied) > 1 or found.designs.count[found.recommended] >= MOST_TIMES
    if (len(places) == 1 and is_known) or negligible_lead(found):
        return (), 0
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
