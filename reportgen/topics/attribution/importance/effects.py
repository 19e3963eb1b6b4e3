"""How the fitness changes along a variable that mattered, and where its good values lie."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.grids import on_grid
from reportgen.core.variables import Variable
from reportgen.topics.attribution.importance.conditions import Conditions, completed, masked
from reportgen.topics.attribution.importance.shares import Costs
from reportgen.topics.convergence.trials.sample import Sample

STEPS = 41
BASES = 6
NEAR_BEST = 0.02  # of the variable's effect
PLAUSIBLE = 0.2  # the chance that a value is that near
NARROWER = 0.65  # of the range that was tried
AT_EDGE = 0.15
SWAPS = 60
TOGETHER = 0.25  # of the weaker one's effect


@dataclass(frozen=True)
class Effect:
    variable: int
    values: Floats
    costs: Floats  # (draws, values)


@dataclass(frozen=True)
class GoodRange:
    variable: int
    low: float | None
    high: float | None
    choices: tuple[int, ...]
    inside: int
    among: int
    edge: Literal["lower", "upper"] | None = None


def effect(j: int, variable: Variable, costs: Costs, sample: Sample, conditions: Conditions) -> Effect | None:
    tried = np.unique(sample.x[~np.isnan(sample.x[:, j]), j])
    values = tried
    if variable.kind in ("real", "integer"):
        values = (np.geomspace if variable.log else np.linspace)(tried[0], tried[-1], STEPS)
        values = np.unique(np.round(values)) if variable.kind == "integer" else values
        values = np.unique(on_grid(variable, values)) if variable.step else values
    best_first = np.argsort(np.where(sample.is_feasible, sample.cost, np.inf), kind="stable")
    applying = best_first[~np.isnan(sample.x[best_first, j])][: len(sample.good)]
    bases = sample.x[applying[np.unique(np.linspace(0, len(applying) - 1, BASES).astype(np.intp))]]
    points = np.repeat(
        completed(bases, sample.x, conditions, np.random.default_rng(0))[None], len(values), axis=0
    )
    points[..., j] = values[:, None]
    found = costs(masked(points.reshape(-1, points.shape[2]), conditions))
    means = found.reshape(len(found), len(values), -1).mean(axis=2)
    known = np.isfinite(means).all(axis=0)
    return Effect(j, values[known], means[:, known]) if known.sum() > 1 else None


def good_range(found: Effect, variable: Variable, sample: Sample) -> GoodRange | None:
    """It holds the best solutions but for a stray tenth, and every value that may be about as good."""
    j, values, mean = found.variable, found.values, found.costs.mean(axis=0)
    good = sample.x[sample.good, j][~np.isnan(sample.x[sample.good, j])]
    if 2 * len(good) < len(sample.good):
        return None
    excess = found.costs - found.costs.min(axis=1, keepdims=True)
    is_near = (excess <= NEAR_BEST * np.ptp(mean)).mean(axis=0) >= PLAUSIBLE
    is_near[mean.argmin()] = True
    is_open = bool(sample.is_feasible.all())  # else the values that look best may be infeasible
    is_near &= is_open
    if variable.kind in ("choice", "binary"):
        counts = (good[:, None] == values).sum(axis=0)
        kept = values[is_near | (counts > 0.2 * len(good)) | (values == good[0])]
        inside = int(np.isin(good, kept).sum())
        is_narrower = len(kept) < len(values)
        return (
            GoodRange(j, None, None, tuple(map(int, kept)), inside, len(sample.good)) if is_narrower else None
        )
    low, high = good.min(), good.max()
    if is_open:
        near = np.flatnonzero(is_near)
        step = int(variable.is_continuous or len(values) == STEPS)  # the next value is known to be worse
        low, high = values[max(0, near[0] - step)], values[min(len(values) - 1, near[-1] + step)]
    scale: Callable[..., Floats] = np.log if variable.log else np.asarray
    stray = np.maximum(scale(low) - scale(good), scale(good) - scale(high))
    stray[0] = -np.inf  # the best of all is always inside
    held = good[np.argsort(stray, kind="stable")[: len(good) - len(good) // 10]]
    low, high = min(low, held.min()), max(high, held.max())
    low, high = _into_gaps(float(low), float(high), sample.x[:, j], variable)
    width = np.ptp(scale(values))
    edge = _edge(found, good, sample, scale) if is_open else None
    if scale(high) - scale(low) > NARROWER * width:
        return None
    low, high = rounded_outwards(float(low), float(high), variable)
    if variable.step:
        allowed = on_grid(variable, np.array([low, high]) + np.array([0.499, -0.499]) * variable.step)
        low, high = float(allowed[0]), float(allowed[1])
    levels = sample.x[(sample.x[:, j] >= low) & (sample.x[:, j] <= high), j]
    if is_listed(variable, sample.x[:, j]):
        low, high = float(levels.min()), float(levels.max())
    return GoodRange(j, low, high, (), int(((good >= low) & (good <= high)).sum()), len(sample.good), edge)


def is_listed(variable: Variable, column: Floats) -> bool:
    """As batch sizes of 16, 32 and 64 are: a log does not say that only those were allowed."""
    tried = np.unique(column[~np.isnan(column)])
    is_sparse = len(tried) < min(len(column) / 4, float(np.ptp(tried)) / 2)
    return variable.kind == "integer" and variable.low is None and is_sparse


def _into_gaps(low: float, high: float, tried: Floats, variable: Variable) -> tuple[float, float]:
    """Halfway to the next values that were tried, since on a coarse grid the best may lie in between."""
    ends = np.array([low, high])
    neighbours = np.array([max(tried[tried < low], default=low), min(tried[tried > high], default=high)])
    middles = np.sqrt(ends) * np.sqrt(neighbours) if variable.log else ends / 2 + neighbours / 2
    low, high = np.where(np.isin(ends, tried), middles, ends).tolist()
    return (math.ceil(low), math.floor(high)) if variable.kind == "integer" else (low, high)


def _edge(
    found: Effect, good: Floats, sample: Sample, scale: Callable[..., Floats]
) -> Literal["lower", "upper"] | None:
    """The end of the range at which the best solutions lie, if the fitness is still improving there."""
    tried = np.unique(sample.x[~np.isnan(sample.x[:, found.variable]), found.variable])
    typical, best_at = np.median(good), found.costs.argmin(axis=1) / (len(found.values) - 1)
    places = [float((scale(typical) - scale(tried[0])) / np.ptp(scale(tried)))]
    if len(tried) < len(sample.x) / 4:  # on a few levels, as 16, 32, ..., 256, the second is no edge
        places.append(int(np.searchsorted(tried, typical)) / (len(tried) - 1))
    if max(places) <= AT_EDGE and np.mean(best_at == 0) > 0.5:
        return "lower"
    return "upper" if min(places) >= 1 - AT_EDGE and np.mean(best_at == 1) > 0.5 else None


def rounded_outwards(low: float, high: float, variable: Variable) -> tuple[float, float]:
    """To the digits that the width deserves, within any declared bounds."""

    def to(step: float, value: float, direction: int) -> float:
        unit = 10.0 ** math.floor(math.log10(step))
        return float(f"{direction * math.ceil(direction * value / unit - 1e-9) * unit:.14g}")

    if variable.kind == "real" and high > low:
        fineness = min(0.4, (high / low - 1) / 3) if variable.log else 0
        steps = (low * fineness, high * fineness) if variable.log else [(high - low) / 5] * 2
        low, high = to(steps[0], low, -1), to(steps[1], high, 1)
    lowest, highest = variable.low, variable.high
    return low if lowest is None else max(low, lowest), high if highest is None else min(high, highest)


def strongest_pair(
    named: Sequence[int], costs: Costs, sample: Sample, conditions: Conditions
) -> tuple[int, int, float] | None:
    """The two whose joint effect is surely furthest from the sum of their own, and by how much."""
    generator, found = np.random.default_rng(0), []
    rows = (generator.choice(rows, SWAPS) for rows in (sample.good, sample.early))
    good, early = (completed(sample.x[chosen], sample.x, conditions, generator) for chosen in rows)
    for first, second in ((a, b) for n, a in enumerate(named[:3]) for b in named[n + 1 : 3]):
        if first in conditions or second in conditions:
            continue
        points = np.repeat(good[None], 4, axis=0)
        points[[1, 3], :, first], points[[2, 3], :, second] = early[:, first], early[:, second]
        values = costs(masked(points.reshape(4 * SWAPS, -1), conditions)).reshape(-1, 4, SWAPS)
        # Where the cap flattens a cost, any two variables would seem to depend on each other.
        usable = (values.mean(axis=0) < sample.cap - 0.02 * sample.gain).all(axis=0)
        neither, one, other, both = values[..., usable].transpose(1, 0, 2)
        joint = np.abs(both - one - other + neither).sum(axis=1)
        alone = np.minimum(
            *(
                np.abs(a - neither).sum(axis=1) + np.abs(both - b).sum(axis=1)
                for a, b in ((one, other), (other, one))
            )
        )
        if usable.sum() >= SWAPS / 2 and alone.min() > 0:
            signed = (both - one - other + neither).mean(axis=0)
            sure = np.quantile((both - one - other + neither) @ np.sign(signed) / alone, 0.025)
            found.append((float(sure), first, second, float(np.median(joint / alone))))
    sure, first, second, strength = max(found, default=(0, 0, 0, 0))
    return (first, second, strength) if sure >= TOGETHER else None
