"""Comparisons seed by seed, and designs that no fold or seed tells apart."""

import numpy as np

from reportgen.core.arrays import Bools, Ints
from reportgen.topics.designs import Designs
from reportgen.topics.shared_seeds import TAIL, SharedSeeds


def best_by_seed(seeds: SharedSeeds, feasible: Ints, best: int) -> int:
    """The design that was chosen, unless another clearly beats it on the seeds that they share."""
    gap, reach = seeds.reach(feasible, best, seeds.tail_for_ties(best))
    return int(feasible[np.where(gap < -reach, gap, np.inf).argmin()]) if (gap < -reach).any() else best


def tied_by_seed(seeds: SharedSeeds, others: Ints, best: int, unpaired: Bools) -> Bools:
    gap, reach = seeds.reach(others, best, seeds.tail_for_ties(best))
    return np.where(np.isnan(reach), unpaired, gap <= reach)


def gain_by_seed(seeds: SharedSeeds, base: int, best: int, modelled: float) -> tuple[float, ...] | None:
    """Low, gain and high. The interval is wider for each design that might have been chosen instead."""
    others = np.delete(np.arange(len(seeds.cost)), [base, best])
    gaps, reaches = seeds.reach(others, best, TAIL / (len(others) + 1))
    choices = 1 + int((~(gaps > reaches)).sum())
    (gap,), (reach,) = seeds.reach(np.array([base]), best, TAIL / choices)
    if np.isnan(reach):
        return None
    # The gap of the best of several holds luck, which the model takes away.
    gain = gap if choices == 1 else np.clip(modelled, gap - reach / 2, gap)
    return float(gap - reach), float(gain), float(gap + reach)


def first_alike(designs: Designs, among: Ints) -> Ints:
    """For each design, the place of the first that scored the same on every fold or seed."""
    scores = designs.by_seed.cost if designs.by_seed else designs.folds
    if scores is None:
        return np.arange(len(among))
    first: dict[bytes, int] = {}
    return np.array(
        [
            first.setdefault((row + 0.0).tobytes(), place) if np.isfinite(row).all() else place
            for place, row in enumerate(scores[among])
        ]
    )
