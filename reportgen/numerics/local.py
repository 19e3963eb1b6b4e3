"""Slopes and local search around one solution, with its integers and choices held still.

Kraft (1988), A software package for sequential quadratic programming, as SciPy's SLSQP.
"""

import functools
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import scipy

from reportgen.core.arrays import Floats
from reportgen.numerics.encoding import Encoding

T = TypeVar("T")
Values = Callable[[Floats], Floats]  # (rows, variables) to (rows, 1 + constraints), with the cost first
DIFFERENCE = 1e-6
MARGIN = 1e-7  # inside each limit, since SLSQP ends a hair to either side
FAILED = 1e3  # what a failed evaluation counts as, on SLSQP's scale


def sizes(x: Floats, low: Floats, high: Floats, encoding: Encoding) -> Floats:
    """What a change in each variable is a share of: its value or, near 0, a part of its range."""
    width, value = high - low, np.abs(x)
    is_own_scale = ((low >= 0) | (high <= 0)) & (value > 1e-3 * width)
    size = np.where(is_own_scale, np.minimum(value, 10 * width), np.maximum(value, 0.1 * width))
    return np.where(encoding.is_log, value, size)


@dataclass(frozen=True)
class Point:
    u: Floats
    values: Floats

    @property
    def cost(self) -> float:
        return float(self.values[0])


class Patch:
    """Coordinates u for the real variables, in which the solution is 0 and a change of 1% is 0.01."""

    def __init__(
        self, values: Values, x: Floats, low: Floats, high: Floats, encoding: Encoding, by_range: bool = False
    ) -> None:
        """`by_range` measures changes against the range instead, for a search that may go far."""
        is_real = np.array([variable.is_continuous for variable in encoding.variables])
        self.free = np.flatnonzero(is_real & (high > low) & ~np.isnan(x))
        self.x, self._values, self._is_log = x, values, encoding.is_log[self.free]
        self._size = sizes(x, low, high, encoding)[self.free]
        if by_range:
            self._size = np.where(self._is_log, self._size, (high - low)[self.free])
        self._range = low[self.free], high[self.free]
        self.low, self.high = self.coordinates(low), self.coordinates(high)
        self.origin = np.zeros(len(self.free))
        self._known: dict[bytes, Floats] = {}

    def coordinates(self, x: Floats) -> Floats:
        u = (x - self.x)[self.free] / self._size
        u[self._is_log] = np.log(x[self.free][self._is_log] / self._size[self._is_log])
        return u

    def solution(self, u: Floats) -> Floats:
        """Never outside the range, and on its end to the last digit where u is. Rows of u give rows."""
        moved = self.x[self.free] + self._size * np.where(self._is_log, np.expm1(np.minimum(u, 700)), u)
        low, high = self._range
        x = np.full((*u.shape[:-1], len(self.x)), self.x)
        x[..., self.free] = np.where(
            u <= self.low, low, np.where(u >= self.high, high, moved.clip(low, high))
        )
        return x

    def stretch(self, u: Floats) -> Floats:
        """dx/du."""
        return np.where(self._is_log, self.solution(u)[self.free], self._size)

    def evaluate(self, rows: Floats) -> Floats:
        return self._remembered(self.solution(rows))

    def values_of(self, x: Floats) -> Floats:
        """For a solution whose digits must not pass through the coordinates."""
        return np.asarray(self._remembered(x[None])[0])

    def _remembered(self, solutions: Floats) -> Floats:
        keys = [x.tobytes() for x in solutions]
        if new := {key: x for key, x in zip(keys, solutions, strict=True) if key not in self._known}:
            self._known.update(zip(new, self._values(np.array(list(new.values()))), strict=True))
        return np.array([self._known[key] for key in keys])

    def at(self, u: Floats) -> Point:
        return Point(u, self.evaluate(u[None])[0])

    def slopes(self, u: Floats) -> Floats:
        """(1 + constraints, free variables), from steps that stay within the range; 0 where one fails."""
        steps = np.where(self.high - u >= u - self.low, DIFFERENCE, -DIFFERENCE)
        values = self.evaluate(np.vstack([u, u + np.diag(steps)]))
        return _finite((values[1:] - values[0]).T / steps, posinf=0, neginf=0)


def _finite(values: Any, **instead: Any) -> Floats:
    """`np.nan_to_num` takes longer than a cheap objective, and is seldom needed."""
    return np.asarray(values if np.isfinite(values).all() else np.nan_to_num(values, **instead))


def _remembering_last(function: Callable[[Floats], T]) -> Callable[[Floats], T]:
    """SLSQP asks for the cost and for the constraints at each point, and then for the slopes of each."""
    by_bytes = functools.lru_cache(1)(lambda key: function(np.frombuffer(key).copy()))
    return lambda u: by_bytes(np.asarray(u, np.float64).tobytes())


class _Reached(Exception):
    pass


def descend(
    patch: Patch,
    start: Floats,
    ceilings: Floats,
    unit: float,
    *,
    box: tuple[Floats, Floats] | None = None,
    along: Floats | None = None,
    goal: float = -np.inf,
    iterations: int = 60,
) -> Point | None:
    """The cheapest point found whose values are all within `ceilings`; or the lowest in `along @ u`.

    `unit` is a change of cost that matters. The search ends as soon as it meets `goal`.
    """
    low, high = box or (patch.low, patch.high)
    start, limited = np.clip(start, low, high), np.isfinite(ceilings)
    best: list[Point] = []

    def aim(point: Point) -> float:
        return point.cost if along is None else float(along @ point.u)

    @_remembering_last
    def visit(u: Floats) -> Point:
        point = patch.at(_finite(u).clip(low, high))
        if (point.values <= ceilings).all() and not (best and aim(best[0]) <= aim(point)):
            best[:] = [point]
            if aim(point) <= goal:
                raise _Reached
        return point

    with suppress(_Reached), warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")  # SLSQP tells of each step that it clips
        first = visit(start)
        if len(start) and np.isfinite(first.values).all():
            scales = np.abs(patch.slopes(start)).max(axis=1)
            scales[0] = max(scales[0], unit)
            scales = np.where(scales > 0, scales, np.maximum(1, np.abs(first.values)))
            margins = np.where(patch.slopes(start).any(axis=1), MARGIN, 0)
            scale = scales[0] if along is None else 1.0

            @_remembering_last
            def slopes(u: Floats) -> Floats:
                # SLSQP reads a gradient's memory as if it were contiguous.
                return np.ascontiguousarray(patch.slopes(visit(u).u) / scales[:, None])

            def room(u: Floats) -> Floats:
                return _finite(((ceilings - visit(u).values) / scales - margins)[limited], nan=-FAILED)

            scipy.optimize.minimize(
                lambda u: float(_finite((aim(visit(u)) - aim(first)) / scale, nan=FAILED)),
                start,
                jac=lambda u: slopes(u)[0].copy() if along is None else along,
                method="SLSQP",
                bounds=scipy.optimize.Bounds(low, high),
                constraints=[{"type": "ineq", "fun": room, "jac": lambda u: -slopes(u)[limited]}]
                * bool(limited.any()),
                options={"maxiter": iterations, "ftol": 1e-11},
            )
    return best[0] if best else None


def feasible(count: int, most_cost: float = np.inf) -> Floats:
    """The ceilings for `count` values: the cost's, then 0 for each constraint."""
    return np.array([most_cost, *[0.0] * (count - 1)])
