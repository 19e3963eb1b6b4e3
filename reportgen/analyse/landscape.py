"""A picture of the problem around the best solution."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analyse.encoding import Encoding
from reportgen.analyse.meter import Meter
from reportgen.analyse.summary import Summaries
from reportgen.core.arrays import Floats, Ints

GRID = 41
MIN_GRID = 11


@dataclass(frozen=True)
class Landscape:
    kind: Literal["slice", "flips", "recorded"]
    axes: tuple[int, ...]
    first: Floats
    second: Floats
    cost: Floats  # not finite where infeasible or failed


def landscape(
    best: Floats, by_importance: Ints, summaries: Summaries, encoding: Encoding, meter: Meter | None
) -> Landscape | None:
    if encoding.is_binary.all():
        if not meter or meter.left <= len(best):
            return None
        flipped = np.tri(len(best) + 1, len(best), -1, dtype=bool)
        steps = np.arange(len(flipped), dtype=np.float64)
        return Landscape(
            "flips", (), steps, 0 * steps, meter.feasible_cost(np.where(flipped, 1 - best, best))
        )
    drawable = ~encoding.is_discrete & (summaries.width > 0) & ~np.isnan(best)
    axes = sorted(by_importance[drawable[by_importance]][:2].tolist())
    if len(axes) < 2 or summaries.sample is None:
        return None
    if not meter or meter.left < MIN_GRID**2:
        sample = summaries.sample
        return Landscape("recorded", tuple(axes), sample.x[:, axes[0]], sample.x[:, axes[1]], sample.cost)
    ticks = encoding.unscaled(np.linspace(summaries.low, summaries.high, int(min(GRID, meter.left**0.5))))
    first, second = (
        grid.ravel()
        for grid in np.meshgrid(
            *(
                np.unique(np.round(ticks[:, j])) if encoding.variables[j].kind == "integer" else ticks[:, j]
                for j in axes
            )
        )
    )
    points = np.tile(best, (len(first), 1))
    points[:, axes[0]], points[:, axes[1]] = first, second
    return Landscape("slice", tuple(axes), first, second, meter.feasible_cost(points))
