"""Each variable's part of the next space."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.numerics.magnitude import AS_INFINITE
from reportgen.topics.advice.next_search.domains import Domain
from reportgen.topics.advice.next_search.natural_limits import Edge, natural_limits
from reportgen.topics.attribution.importance.effects import rounded_outwards

Action = Literal["narrow", "raise", "lower", "fix", "keep"]

HELD, HELD_BY_CHOICES = 0.95, 0.85  # of the draws' optima
UNSEEN = 0.08  # of the range that was tried; an undeclared bound may lie so far beyond it
NEAREST, UNSEEN_GAPS = 4, 6  # but only so many times the mean gap between the values nearest to that end
LEAST_DRAWS = 30
WORTH_CUTTING = 0.08  # of the range, at one end


@dataclass(frozen=True)
class Extent:
    action: Action
    low: float
    high: float
    values: tuple[float, ...] = ()  # the only ones, of a choice or a listed integer
    share: float = 1.0  # of the old range

    def holds(self, column: Floats) -> Bools:
        inside = np.isin(column, self.values) if self.values else (column >= self.low) & (column <= self.high)
        return np.asarray(inside | np.isnan(column))


def whole(domain: Domain) -> Extent:
    if domain.is_listed:
        assert domain.levels is not None
        return Extent("keep", domain.low, domain.high, tuple(domain.levels.tolist()))
    low, high = domain.low, domain.high
    if domain.variable.is_continuous and domain.levels is None:
        # The extremes of a sample lie within its bounds, which are mostly round numbers.
        least, most = natural_limits(domain)
        ends, gaps = domain.scaled(np.array([low, high])), np.diff(domain.scaled(domain.tried))
        near = np.array([gaps[:NEAREST].sum(), gaps[-NEAREST:].sum()]) / NEAREST
        reach = np.minimum(UNSEEN * np.ptp(ends), UNSEEN_GAPS * near)
        below, above = domain.unscaled(ends + reach * [-1, 1]).tolist()
        if domain.variable.low is None:
            low = -_roundest(-low, -max(below, least)) + 0.0
        if domain.variable.high is None:
            high = _roundest(high, min(above, most, AS_INFINITE))
    return Extent("keep", low, high)


def _roundest(start: float, end: float) -> float:
    """The first of the numbers from `start` up to `end` that have the fewest digits."""
    top = math.ceil(math.log10(max(abs(start), abs(end)) or 1))
    units = (factor * 10.0**power for power in range(top, top - 15, -1) for factor in (1, 0.5))
    rounded = (float(f"{math.ceil(start / unit - 1e-9) * unit:.14g}") for unit in units)
    return next((value for value in rounded if start <= value <= end), start)


def likely_choices(domain: Domain, optima: Floats, protected: Floats) -> Extent:
    """Without the choices that together hold few of the optima, unless they are `protected`."""
    assert domain.levels is not None
    optima = optima[~np.isnan(optima)]
    if len(optima) < LEAST_DRAWS:
        return whole(domain)
    shares = np.where(np.isin(domain.levels, protected), np.inf, (optima[:, None] == domain.levels).mean(0))
    order = np.argsort(shares, kind="stable")
    kept = np.sort(domain.levels[order[np.cumsum(shares[order]) > 1 - HELD_BY_CHOICES]])
    return _of_values(kept, domain.levels)


def _of_values(kept: Floats, levels: Floats) -> Extent:
    action: Action = "keep" if len(kept) == len(levels) else "fix" if len(kept) == 1 else "narrow"
    return Extent(action, float(kept[0]), float(kept[-1]), tuple(kept.tolist()), len(kept) / len(levels))


def likely_range(domain: Domain, optima: Floats, leaders: Floats) -> Extent:
    """It holds the leading trials and most of the optima."""
    optima, old = optima[~np.isnan(optima)], whole(domain)
    if len(optima) < LEAST_DRAWS or domain.low == domain.high:
        return old
    low, high = np.quantile(optima, [(1 - HELD) / 2, (1 + HELD) / 2], method="nearest").tolist()
    low, high = float(np.fmin.reduce(leaders, initial=low)), float(np.fmax.reduce(leaders, initial=high))
    if (levels := domain.levels) is not None:
        if domain.is_listed:
            return _of_values(levels[(levels >= low) & (levels <= high)], levels)
        finer = domain.refined().levels  # the optimum may lie between two levels
        assert finer is not None
        between = np.setdiff1d(finer, levels)
        below, above = max(levels[levels < low], default=low), min(levels[levels > high], default=high)
        low = float(max(between[(between > below) & (between <= low)], default=low))
        high = float(min(between[(between < above) & (between >= high)], default=high))
    elif domain.variable.is_continuous:
        low, high = rounded_outwards(low, high, domain.variable)
    ends = domain.scaled(np.array([old.low, max(low, old.low), min(high, old.high), old.high]))
    cut_below, _, cut_above = np.diff(ends) / np.ptp(ends)
    least = WORTH_CUTTING if levels is None else 0.0
    low, cut_below = (low, cut_below) if cut_below > least else (old.low, 0)
    high, cut_above = (high, cut_above) if cut_above > least else (old.high, 0)
    if not cut_below + cut_above:
        return old
    return Extent("fix" if low == high else "narrow", low, high, (), float(1 - cut_below - cut_above))


def widened(extent: Extent, domain: Domain, edge: Edge, bound: float) -> Extent:
    low, high = min(extent.low, bound), max(extent.high, bound)
    values = extent.values and tuple(v for v in sorted({*domain.tried.tolist(), bound}) if low <= v <= high)
    return replace(extent, action="raise" if edge == "upper" else "lower", low=low, high=high, values=values)
