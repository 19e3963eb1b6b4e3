"""The design to recommend, and those that tie with it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.topics.designs import Designs, fold_factor
from reportgen.topics.solution.candidates.calls import Race, by_calls
from reportgen.topics.solution.candidates.estimates import TAIL, Estimates, estimate
from reportgen.topics.solution.candidates.pairs import best_by_seed, tied_by_seed
from reportgen.topics.topic import Inputs, has_solution

CLEARLY = 0.75  # the chance with which a design must beat the best mean, to be recommended in its place
TIE = 0.05  # the chance of beating the recommended design, from which another ties with it
HOLDS_BEST = 0.97
WILD = 8  # times the noise of the quiet designs
LUCK = 4  # standard deviations
LEAST_WILD = 8  # designs


@dataclass(frozen=True)
class Candidates:
    """Designs go by their numbers in `designs`."""

    designs: Designs
    estimates: Estimates | None
    recommended: int
    reason: Literal["best", "steadier"]
    tied: Ints  # the recommended first, then the likeliest to beat it
    baseline: int | None
    race: Race | None = None

    @property
    def noisy(self) -> Estimates | None:
        """The estimates, if the data show noise."""
        return self.estimates if self.estimates and self.estimates.source else None


def applies(inputs: Inputs) -> bool:
    return has_solution(inputs) and not inputs.subject.is_cheap and inputs.subject.data != "final_set"


def compute(inputs: Inputs) -> Candidates:
    if raced := by_calls(inputs):
        designs, best = inputs.shared.designs, int(raced.tied[0])
        return Candidates(designs, raced.estimates, best, "best", raced.tied, designs.baseline, raced.finding)
    designs, estimates = inputs.shared.designs, estimate(inputs.shared)
    best = int(designs.is_feasible.argmax())
    if not (estimates and estimates.source):
        tied: Ints = np.flatnonzero(designs.is_feasible & (designs.cost == designs.cost[best]))
        return Candidates(designs, estimates, best, "best", tied, designs.baseline)
    steadier = _steadier(designs, estimates, best) if estimates.source == "model" else None
    if estimates.source == "repeats":
        best = _best_design(designs, estimates, best)
    if designs.by_seed:
        best = best_by_seed(designs.by_seed, estimates.designs[designs.is_feasible[estimates.designs]], best)
    best = best if steadier is None else steadier
    tied = _tied(designs, estimates, best)
    return Candidates(
        designs, estimates, best, "best" if steadier is None else "steadier", tied, designs.baseline
    )


def _best_design(designs: Designs, estimates: Estimates, best_mean: int) -> int:
    """The best mean, unless the best expected has more repeats or is clearly likelier."""
    place = int(np.where(designs.is_feasible[estimates.designs], estimates.expected, np.inf).argmin())
    other = int(estimates.designs[place])
    chance = np.mean(estimates.draws[:, place] < estimates.draws[:, estimates.place(best_mean)])
    return other if chance >= CLEARLY or designs.count[other] > designs.count[best_mean] else best_mean


def _steadier(designs: Designs, estimates: Estimates, best: int) -> int | None:
    """A quiet design, if the best lies among designs that scatter wildly, and are no better on average."""
    sd, cost, own = estimates.sd, designs.cost[estimates.designs], estimates.place(best)
    is_feasible = designs.is_feasible[estimates.designs]
    quiet, wild = is_feasible & (sd * WILD <= sd[own]), sd >= sd[own] / 2
    wild[own] = False
    if min(quiet.sum(), wild.sum()) < LEAST_WILD:
        return None
    place = int(np.where(quiet, estimates.expected, np.inf).argmin())
    level = estimates.expected[place]
    is_no_better = np.mean(cost[wild]) >= level - np.std(cost[wild]) / wild.sum() ** 0.5
    is_two_sided = np.mean(cost[wild] < level - 2 * sd[place]) >= 0.2
    is_luck = level - cost[own] <= LUCK * np.std(cost[wild])
    return int(estimates.designs[place]) if is_no_better and is_two_sided and is_luck else None


def _tied(designs: Designs, estimates: Estimates, best: int) -> Ints:
    """Those that may beat the recommended design, and more until the set almost surely holds the best."""
    numbers = estimates.designs[designs.is_feasible[estimates.designs]]
    draws = estimates.draws[:, designs.is_feasible[estimates.designs]]
    leads = estimates.draws[:, [estimates.place(best)]] - draws
    chance = np.where(numbers == best, 2, (leads > 0).mean(axis=0))
    order = np.argsort(-chance, kind="stable")
    held = np.cumsum(np.bincount(draws.argmin(axis=1), minlength=len(numbers))[order]) / len(draws)
    is_tied: Bools = (chance[order] >= TIE) | (np.r_[0, held[:-1]] < HOLDS_BEST)
    if estimates.source == "folds":
        gap, error, freedom = paired(designs, numbers[order], best)
        is_tied = np.where(np.isnan(error), is_tied, gap <= special.stdtrit(freedom, 1 - TAIL) * error)
    if designs.by_seed:
        is_tied = tied_by_seed(designs.by_seed, numbers[order], best, is_tied)
    return numbers[order][is_tied]


def paired(designs: Designs, others: Ints, best: int) -> tuple[Floats, Floats, int]:
    """How much worse the others are, fold by fold: the mean, its corrected error, and its freedom."""
    assert designs.folds is not None
    gaps, size = designs.folds[others] - designs.folds[best], designs.folds.shape[1]
    error = gaps.std(axis=1, ddof=1) * fold_factor(size) ** 0.5
    return designs.cost[others] - designs.cost[best], error, size - 1
