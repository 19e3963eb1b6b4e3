"""How far each variable of the best solution can move."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.grids import on_grid
from reportgen.numerics.encoding import Encoding
from reportgen.numerics.local import feasible
from reportgen.topics.meter import Meter
from reportgen.topics.summary import RunSummary

DEFAULT_TOLERANCE = 0.01
SCAN = np.unique(np.concatenate([np.geomspace(1e-6, 1, 13), np.linspace(0.1, 1, 10)]))
HALVINGS = 8


@dataclass(frozen=True)
class Stop:
    """What ends a range. A `range` is that of the values tried, where no bound is known."""

    kind: Literal["fitness", "constraint", "bound", "range", "failure"]
    index: int | None = None  # of the constraint, or of the variable whose bound it is

    @classmethod
    def at_edge(cls, variable: int, side: int, encoding: Encoding) -> "Stop":
        is_declared = np.isfinite((encoding.low, encoding.high)[side][variable])
        return cls("bound" if is_declared else "range", variable)

    @classmethod
    def of(cls, index: int) -> "Stop":
        """From a place among the cost and the constraints."""
        return cls("constraint", index - 1) if index else cls("fitness")

    @classmethod
    def between(cls, inside: Floats, outside: Floats, ceilings: Floats) -> "Stop":
        """The ceiling that is crossed first. How far each is exceeded would depend on its unit."""
        if np.isnan(outside).any():
            return cls("failure")
        with np.errstate(all="ignore"):
            shares = np.where(outside > ceilings, (ceilings - inside) / (outside - inside), np.inf)
        return cls.of(len(shares) - 1 - int(shares[::-1].argmin()))  # in a tie, a constraint before the cost


@dataclass(frozen=True)
class Leeway:
    """How far one variable of the best solution can move, alone, within the tolerance."""

    low: float | None = None
    high: float | None = None
    choices: tuple[int, ...] = ()
    is_free: bool = False  # over all its values
    stops: tuple[Stop, Stop] | None = None  # below and above


def default_tolerance(best: RunSummary) -> float:
    """1% of the best run's gain, or of its fitness where that is smaller and not negligible."""
    finite = best.best_cost[np.isfinite(best.best_cost)]
    gain, size = float(finite[0] - finite[-1]), abs(float(finite[-1]))
    return DEFAULT_TOLERANCE * (size if gain == 0 or 1e-6 * gain < size < gain else gain)


def leeway_evaluations(encoding: Encoding) -> int:
    """The most that `leeway` spends."""
    return 1 + sum(len(v.choices) or 2 * (len(SCAN) + HALVINGS) for v in encoding.variables)


def leeway(
    x: Floats, tolerance: float, low: Floats, high: Floats, encoding: Encoding, meter: Meter
) -> list[Leeway]:
    """Empty if `x` no longer evaluates as feasible."""
    numeric = np.flatnonzero(~encoding.is_choice & ~np.isnan(x))
    start = meter.values(x[None])[0]
    limit = start[0] + tolerance
    ceilings = feasible(len(start), limit)
    if not np.isfinite(limit) or not (start <= ceilings).all():
        return []
    columns = np.tile(numeric, 2)
    origin, far = encoding.scaled(x)[columns], np.concatenate([low[numeric], high[numeric]])
    lowest, highest = encoding.plain_range(low, high)
    is_whole = np.array([variable.kind != "real" for variable in encoding.variables])[columns]
    stepped = [j for j in numeric if encoding.variables[j].step]

    def values(share: Floats) -> Floats:
        scaled = origin + share * (far - origin)
        plain = np.where(encoding.is_log[columns], np.exp(np.minimum(scaled, 700)), scaled)
        plain = np.where(is_whole, np.round(plain), np.clip(plain, lowest[columns], highest[columns]))
        for j in stepped:
            plain[columns == j] = on_grid(encoding.variables[j], plain[columns == j])
        return plain

    # Walk out to the first step that is too bad, then bisect between it and the last good one.
    good, bad = np.zeros(len(columns)), np.full(len(columns), np.nan)
    stops = [Stop.at_edge(int(j), end // len(numeric), encoding) for end, j in enumerate(columns)]
    inside = np.tile(start, (len(columns), 1))
    for step in range(len(SCAN) + HALVINGS):
        is_scan = step < len(SCAN)
        share = np.full(len(columns), SCAN[step]) if is_scan else (good + bad) / 2
        open_ends = np.isnan(bad) if is_scan else ~np.isnan(bad)
        holds = open_ends & (values(share) == values(good))
        tried = np.flatnonzero(open_ends & ~holds)
        points = np.tile(x, (len(tried), 1))
        points[np.arange(len(tried)), columns[tried]] = values(share)[tried]
        for end, found in zip(tried, meter.values(points), strict=True):
            holds[end] = found[0] <= limit and (found[1:] <= 0).all()
            if holds[end]:
                inside[end] = found
            else:
                stops[end] = Stop.between(inside[end], found, ceilings)
        good, bad = np.where(holds, share, good), np.where(open_ends & ~holds, share, bad)
    result = [Leeway() for _ in x]
    reach = np.where(good > 0, values(good), x[columns]).reshape(2, -1)
    unbounded = np.isnan(bad).reshape(2, -1).all(axis=0)
    for n, j in enumerate(numeric):
        below, above = reach[:, n].tolist()
        result[j] = Leeway(
            below, above, is_free=bool(unbounded[n]), stops=(stops[n], stops[n + len(numeric)])
        )
    for j in np.flatnonzero(encoding.is_choice):
        points = np.tile(x, (len(encoding.variables[j].choices), 1))
        points[:, j] = np.arange(len(points))
        holds = meter.feasible_cost(points) <= limit
        result[j] = Leeway(choices=tuple(np.flatnonzero(holds).tolist()), is_free=bool(holds.all()))
    return result
