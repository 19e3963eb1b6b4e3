"""Bootstrap intervals over runs, and top sets that survive resampling."""

import functools
import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

from reportgen.core.arrays import Floats, Ints
from reportgen.numerics.magnitude import AS_INFINITE, LARGEST_RATIO, deviation

RESAMPLES = 1000
MIN_RUNS = 5  # with fewer, a bootstrap says more than it knows
MAX_LEADERS = 4
NEAR_TIE = 0.95  # a value above this share of another is not ranked below it
FEW_RUNS_NEAR_TIE = 0.85
# How often a top set of each size must return. A smaller set returns more often by luck, so needs more.
STABILITY = {1: 0.99, 2: 0.95, 3: 0.9, 4: 0.8}
SEPARATED = 0.975


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval, which is absent when there are too few runs."""

    value: float
    low: float | None = None
    high: float | None = None


@functools.lru_cache(maxsize=4)
def _weights(runs: int) -> Floats:
    """(resamples, runs): the share of each resample that each run makes up."""
    draws = np.random.default_rng(runs).integers(runs, size=(RESAMPLES, runs))
    cells = draws + runs * np.arange(RESAMPLES)[:, None]
    return np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape) / runs


def resampled_means(values: Floats) -> Floats:
    """(runs, ...) to (resamples, ...)."""
    return np.tensordot(_weights(len(values)), values, axes=1)


def estimates(values: Floats, denominators: Floats | None = None) -> list[Estimate]:
    """For each column of (runs, columns), the mean, or its sum over the sum of `denominators`.

    The percentile interval is too narrow in small samples. It is widened as in Hesterberg (2015), and then
    to hold the jackknife's, which allows for one run that carries much of the sum.
    """
    runs = len(values)
    weights = np.ones(runs) if denominators is None else denominators
    if denominators is not None:
        most = np.minimum(np.abs(weights), AS_INFINITE / LARGEST_RATIO)[:, None] * LARGEST_RATIO
        values = np.where(most > 0, np.clip(values, -most, most), values)
    point = (values.sum(axis=0) / weights.sum()).tolist()
    if runs < MIN_RUNS:
        return [Estimate(value) for value in point]
    tail = scipy.special.ndtr(math.sqrt(runs / (runs - 1)) * scipy.special.stdtrit(runs - 1, 0.025))
    ratios = resampled_means(values) / resampled_means(weights)[:, None]
    ends = np.vstack([point, np.quantile(ratios, [tail, 1 - tail], axis=0), _jackknife(values, weights)])
    return list(map(Estimate, point, ends.min(axis=0).tolist(), ends.max(axis=0).tolist()))


def _jackknife(values: Floats, weights: Floats) -> Floats:
    """(2, columns): Student's interval, kept within what single runs gave."""
    runs, total = len(values), values.sum(axis=0)
    others = np.maximum(weights.sum() - weights, 1e-16 * weights.sum())
    reach = (
        deviation((total - values) / others[:, None])
        * math.sqrt(runs - 1)
        * scipy.special.stdtrit(runs - 1, 0.975)
    )
    own = values / weights[:, None]
    return np.asarray(np.clip(total / weights.sum() + [-reach, reach], own.min(axis=0), own.max(axis=0)))


@dataclass(frozen=True)
class Leaders:
    """The columns that stand above the rest."""

    kind: Literal["named", "disagree", "tied", "still"]
    members: tuple[int, ...] = ()  # by size where the sizes can be told apart, else by position
    contenders: tuple[int, ...] = ()  # those that share the remaining places, too close to separate
    stability: float | None = None


def leaders(values: Floats, most: int | None = None) -> Leaders:
    """The largest top set of (runs, columns) that is stable, up to four and half of the columns."""
    runs, columns = values.shape
    mean = values.mean(axis=0)
    moving = int((mean > 1e-9 * mean.max()).sum()) if mean.max() > 1e-12 else 0
    if not moving:
        return Leaders("still")
    if columns == 1:
        return Leaders("named", (0,))
    most = min(most or MAX_LEADERS, (columns + 1) // 2, moving)
    order = np.argsort(-mean, kind="stable")
    samples = resampled_means(values) if runs >= MIN_RUNS else values
    tie = NEAR_TIE if runs >= MIN_RUNS else FEW_RUNS_NEAR_TIE
    for size in range(most, 0, -1):
        top, rest = order[:size], order[size:]
        stability = float(np.mean(samples[:, top].min(axis=1) > samples[:, rest].max(axis=1)))
        has_gap = mean[rest[0]] < tie * mean[top[-1]]
        if has_gap and stability >= (STABILITY[size] if runs >= MIN_RUNS else 1):
            contenders = _contenders(samples, mean, rest, most - size, tie)
            return Leaders(
                "named", in_tiers(values, top), contenders, stability if runs >= MIN_RUNS else None
            )
    ranges = np.ptp(samples[:, order[0]] - samples[:, order[1]])
    return Leaders("tied" if runs == 1 or ranges < (1 - tie) * mean.max() else "disagree")


def _contenders(samples: Floats, mean: Floats, rest: Ints, places: int, tie: float) -> tuple[int, ...]:
    if not places:
        return ()
    cut = np.sort(samples[:, rest], axis=1)[:, -places, None]
    close = (np.mean(samples[:, rest] >= cut, axis=0) >= 0.05) | (mean[rest] >= tie * mean[rest[places - 1]])
    return tuple(sorted(rest[close].tolist())) if close.sum() <= min(MAX_LEADERS, len(rest) - 1) else ()


def in_tiers(values: Floats, members: Ints) -> tuple[int, ...]:
    """`members` from largest to smallest, with each stretch of near-ties in the order of position."""
    mean = values.mean(axis=0)
    samples = resampled_means(values) if len(values) >= MIN_RUNS else values
    tiers: list[list[int]] = []
    for column in sorted(members.tolist(), key=lambda column: -mean[column]):
        above = tiers[-1][-1] if tiers else None
        if above is None or (
            mean[column] < NEAR_TIE * mean[above]
            and np.mean(samples[:, above] > samples[:, column]) >= SEPARATED
        ):
            tiers.append([])
        tiers[-1].append(column)
    return tuple(column for tier in tiers for column in sorted(tier))


def clear_set(shares: Floats) -> Ints:
    """The columns, if any, that hold 85% of the whole and are each three times any other."""
    order = np.argsort(-shares, kind="stable")
    ranked = shares[order]
    floor = 0.02 / len(shares)  # keeps rounding noise from making gaps among the negligible
    gaps = np.where(np.cumsum(ranked)[:-1] >= 0.85, ranked[:-1] / (np.abs(ranked[1:]) + floor), 0)
    return order[: gaps.argmax() + 1] if len(gaps) and gaps.max() >= 3 else order[:0]
