"""Which columns a result goes with, and which way. Only ranks count, so units and outliers do not."""

import math
from typing import Literal

import numpy as np
import scipy

from reportgen.core.arrays import Bools, Floats
from reportgen.numerics.additive import Additive
from reportgen.numerics.sampling import ranks

CHANCE = 0.002  # that any idle column is named
LEAST_TAU, LEAST_AGREEMENT = 0.5, 0.85
PARTS, TURN = 8, 0.15  # a trend turns back if a part's median gives up this share of its way
LEAST_ROWS = 15
SCREENED, MOST_COLUMNS = 8, 4
LEAST_GAIN, LEAST_EXPLAINED = 0.04, 0.5  # of the variance
STEADY = 0.8  # a curve's net change, as a share of all its ups and downs
LEAST_RHO, SHUFFLES, SHUFFLED_CHANCE = 0.6, 999, 0.03

Tendency = Literal["rises", "falls", "varies"]


def agreement(along: Floats, values: Floats, tests: int) -> float:
    """The share of the untied pairs in which the values rise, or minus that in which they fall; else 0."""
    if not np.isfinite(values).all() or values.min() == values.max():
        return 0
    tau, p = scipy.stats.kendalltau(along, values)
    if not (abs(tau) >= LEAST_TAU and tests * p <= CHANCE):
        return 0
    pairs = math.comb(len(along), 2)
    one, other, both = (_tied_pairs(each) for each in (along, values, np.column_stack([along, values])))
    lead = round(abs(tau) * math.sqrt((pairs - one) * (pairs - other)))
    share = (1 + lead / (pairs - one - other + both)) / 2
    return math.copysign(share, tau) if share >= LEAST_AGREEMENT else 0


def _tied_pairs(values: Floats) -> int:
    counts = np.unique(values, axis=0, return_counts=True)[1]
    return int((counts * (counts - 1) // 2).sum())


def turns_back(rising: Floats) -> bool:
    rising = rising / (np.abs(rising).max() or 1)  # the largest floats would overflow
    medians = np.array([np.median(part) for part in np.array_split(rising, min(PARTS, len(rising) // 3))])
    return bool((np.maximum.accumulate(medians) - medians).max() >= TURN * np.ptp(medians))


def leading_columns(x: Floats, y: Floats, is_choice: Bools) -> tuple[dict[int, Tendency], float]:
    """The few whose curves add up to most of `y`, strongest first, and the share that they explain.

    They are chosen stepwise, by the error in rows that are left out in turn.
    """
    if len(y) < LEAST_ROWS or y.min() == y.max() or not x.shape[1]:
        return {}, 0
    x = np.column_stack([own if choice else _places(own) for own, choice in zip(x.T, is_choice, strict=True)])
    y = _places(y)
    levels = [len(np.unique(own)) for own in x.T]
    usable = [j for j, count in enumerate(levels) if count > 1 and (not is_choice[j] or 3 * count <= len(y))]
    missed: dict[frozenset[int], float] = {frozenset(): 1}

    def model(columns: list[int]) -> Additive:
        return Additive(x[:, columns], y, is_choice[columns], [])

    def error(columns: list[int]) -> float:
        if (key := frozenset(columns)) not in missed:
            missed[key] = float((model(columns).errors ** 2).mean() / y.var())
        return missed[key]

    def is_needed(j: int, columns: list[int]) -> bool:
        """By its size, and by a likelihood ratio that allows for the choice among all the columns."""
        without, least = error([k for k in columns if k != j]), max(error(columns), 1e-12)
        ratio = len(y) * math.log(max(without, least) / least)
        return without - least >= LEAST_GAIN and ratio >= 2 * math.log(len(usable) / CHANCE)

    left, chosen = sorted(usable, key=lambda j: error([j]))[:SCREENED], list[int]()
    while left and len(chosen) < MOST_COLUMNS:
        best = min(left, key=lambda j: error([*chosen, j]))
        if error(chosen) - error([*chosen, best]) < LEAST_GAIN:
            break
        chosen.append(best)
        left.remove(best)
    while needless := [j for j in chosen if not is_needed(j, chosen)]:
        chosen.remove(needless[-1])
    if 1 - error(chosen) < LEAST_EXPLAINED:
        return {}, 0
    fitted = model(chosen)
    ways = {j: "varies" if is_choice[j] else _tendency(fitted, x[:, chosen], n) for n, j in enumerate(chosen)}
    return ways, 1 - error(chosen)


def strongest_correlations(x: Floats, y: Floats) -> dict[int, tuple[int, float]]:
    """By column of `y`, the column of `x` with the strongest rank correlation, if it is beyond chance.

    Chance is the strongest of all the pairs in shuffled rows (Westfall and Young), which allows for ties.
    """
    if len(y) < LEAST_ROWS or not x.shape[1]:
        return {}
    x, y = _unit_ranks(x), _unit_ranks(y)
    rho, generator = y.T @ x, np.random.default_rng(0)
    if np.abs(rho).max() < LEAST_RHO:
        return {}
    shuffled = [np.abs(generator.permutation(y).T @ x).max() for _ in range(SHUFFLES)]
    least = max(LEAST_RHO, np.quantile(shuffled, 1 - SHUFFLED_CHANCE, method="higher") + 1e-9)
    strongest = enumerate(np.abs(rho).argmax(axis=1).tolist())
    return {k: (j, float(rho[k, j])) for k, j in strongest if abs(rho[k, j]) >= least}


def _unit_ranks(columns: Floats) -> Floats:
    """Centred and of length 1; or 0, for a column that is constant or has blanks."""
    centred = np.nan_to_num(scipy.stats.rankdata(columns, axis=0) - (len(columns) + 1) / 2)
    lengths = np.linalg.norm(centred, axis=0)
    return np.asarray(centred / np.where(lengths > 0, lengths, 1))


def _places(values: Floats) -> Floats:
    """Ranks, from 0 to 1. A blank stays one."""
    known, places = np.isfinite(values), np.full(len(values), np.nan)
    places[known] = (ranks(values[known]) - 0.5) / max(1, known.sum())
    return places


def _tendency(model: Additive, x: Floats, column: int) -> Tendency:
    known = x[np.isfinite(x[:, column]), column]
    levels = np.unique(np.quantile(known, np.linspace(0.05, 0.95, 10), method="nearest"))
    grid = np.tile(x[0], (len(levels), 1))
    grid[:, column] = levels
    steps = np.diff(model.draw(grid, 2, np.random.default_rng(0)).mean(axis=0))  # a mirrored pair's mean
    if abs(steps.sum()) <= STEADY * np.abs(steps).sum():
        return "varies"
    return "rises" if steps.sum() > 0 else "falls"
