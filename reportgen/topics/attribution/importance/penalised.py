"""Where the penalised trials lie."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.core.variables import Variable
from reportgen.topics.convergence.trials.penalties import Penalty

MOSTLY = 0.9  # of the penalised trials lie in the region, and of its trials are penalised
FALSE_ALARM = 0.01
MOST_CHOICES = 4

Side = Literal["above", "below", "among"]


@dataclass(frozen=True)
class Region:
    variable: int
    side: Side
    values: tuple[float, ...]  # the threshold, or the choices
    inside: int  # trials
    penalised: int  # of those


def find_region(penalty: Penalty, variables: Sequence[Variable]) -> Region | None:
    """The condition on one variable that best tells them from the rest, if chance would not do as well."""
    x, found = np.vstack([penalty.x, penalty.others]), []
    is_penalised = np.arange(len(x)) < len(penalty.x)
    for j, variable in enumerate(variables):
        for side, values, holds in _conditions(x[:, j], is_penalised, variable):
            found.append(Region(j, side, values, int(holds.sum()), int(holds[is_penalised].sum())))
    best = min(found, key=lambda region: region.inside - 2 * region.penalised, default=None)
    if best is None or best.penalised < MOSTLY * max(best.inside, len(penalty.x)):
        return None
    # Fisher's exact test, for every variable's conditions.
    ways = sum(
        math.comb(best.inside, hits) * math.comb(len(x) - best.inside, len(penalty.x) - hits)
        for hits in range(best.penalised, min(best.inside, len(penalty.x)) + 1)
    )
    return best if ways / math.comb(len(x), len(penalty.x)) < FALSE_ALARM / len(found) else None


def _conditions(
    column: Floats, is_penalised: Bools, variable: Variable
) -> Iterator[tuple[Side, tuple[float, ...], Bools]]:
    known = ~np.isnan(column)
    levels, which = np.unique(column[known], return_inverse=True)
    if len(levels) < 2:
        return
    lead = np.bincount(which, np.where(is_penalised[known], 1, -1))
    if variable.kind in ("choice", "binary"):
        if len(chosen := levels[lead > 0]) <= MOST_CHOICES:
            yield "among", tuple(chosen.tolist()), np.isin(column, chosen)
        return
    running = np.cumsum(lead)[:-1]
    cut = int(running.argmin())
    above = _shortest(levels[cut], levels[cut + 1])
    yield "above", (above,), column > above
    cut = int(running.argmax())
    below = -_shortest(-levels[cut + 1], -levels[cut]) + 0.0
    yield "below", (below,), column < below


def _shortest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to, but without, `high`."""
    rounded = (float(f"{value:.{digits}g}") for digits in range(1, 16) for value in (low, low / 2 + high / 2))
    return next((value for value in rounded if low <= value < high), float(low))
