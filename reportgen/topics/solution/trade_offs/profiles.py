"""How far each variable can move while the others are refitted: the profile of the fitness."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from reportgen.core.arrays import Bools, Floats
from reportgen.numerics.encoding import Encoding
from reportgen.numerics.local import Patch, Point, descend, feasible
from reportgen.numerics.rounding import towards
from reportgen.topics.solution.settling.leeway import Stop
from reportgen.topics.solution.settling.printing import end_place

FIRST_STEP, GROWTH = 1e-3, 3
TOUCHING = 1e-4  # in the patch's coordinates
HOLDS = 1e-4  # of the largest multiplier
HALVINGS = 4
ITERATIONS = 25


@dataclass(frozen=True)
class End:
    x: Floats  # a solution within the tolerance, in which the variable is at the end
    stop: Stop


class Profile:
    def __init__(self, patch: Patch, tolerance: float, encoding: Encoding) -> None:
        self._patch, self._tolerance, self._encoding = patch, tolerance, encoding
        self._best = patch.at(patch.origin)
        self._ceilings = feasible(len(self._best.values), self._best.cost + tolerance)

    def end(self, axis: int, side: int, known: Sequence[Floats]) -> End:
        """Walks out from the furthest of the `known` good solutions, so as to stay in one basin."""
        patch, way = self._patch, 2 * side - 1
        edge = (patch.low, patch.high)[side][axis]
        starts = [
            point for x in known if ((point := patch.at(patch.coordinates(x))).values <= self._ceilings).all()
        ]
        good = max([self._best, *starts], key=lambda point: way * point.u[axis])
        trend, step, bad = np.eye(len(good.u))[axis], max(abs(good.u[axis]), FIRST_STEP), None
        while bad is None and good.u[axis] != edge:
            target = float(np.clip(good.u[axis] + way * step, patch.low[axis], patch.high[axis]))
            if found := self._refit(axis, target, good.u + trend * (target - good.u[axis])):
                trend, good, step = (found.u - good.u) / (target - good.u[axis]), found, step * GROWTH
            else:
                bad = target
        if bad is not None:
            good = self._furthest(axis, way, good, bad)
        return End(self._shortened(axis, good), self._stop(axis, side, good))

    def _refit(self, axis: int, target: float, guess: Floats) -> Point | None:
        low, high = self._patch.low.copy(), self._patch.high.copy()
        low[axis] = high[axis] = target
        goal, ceilings = self._ceilings[0], feasible(len(self._ceilings))
        found = descend(
            self._patch, guess, ceilings, self._tolerance, box=(low, high), goal=goal, iterations=ITERATIONS
        )
        return found if found and found.cost <= goal else None

    def _furthest(self, axis: int, way: int, good: Point, bad: float) -> Point:
        low, high = self._patch.low.copy(), self._patch.high.copy()
        (high if way > 0 else low)[axis] = bad
        along = -way * np.eye(len(low))[axis]
        found = descend(
            self._patch,
            good.u,
            self._ceilings,
            self._tolerance,
            box=(low, high),
            along=along,
            iterations=ITERATIONS,
        )
        if found and found.u[axis] != good.u[axis] and self._is_held(found):
            return found
        for _ in range(HALVINGS):  # where the cost has kinks or gaps, SLSQP gets nowhere
            middle = float(good.u[axis] + bad) / 2
            nearer = self._refit(axis, middle, good.u)
            good, bad = (nearer, bad) if nearer else (good, middle)
        return good

    def _touched(self, point: Point) -> Bools:
        """Whether it is on the cost's ceiling, and on each constraint."""
        scales = np.abs(self._patch.slopes(point.u)).max(axis=1)
        return np.asarray((self._ceilings - point.values <= TOUCHING * scales) & (scales > 0))

    def _is_held(self, point: Point) -> bool:
        return bool(self._touched(point).any())

    def _shortened(self, axis: int, end: Point) -> Floats:
        """With the variable rounded inwards, if the others can be refitted to that."""
        patch, j = self._patch, self._patch.free[axis]
        x = patch.solution(end.u)
        if x[j] != patch.x[j]:
            short = x.copy()
            short[j] = towards(x[j], patch.x[j], end_place(x[j], patch.x[j]))
            if found := self._refit(axis, patch.coordinates(short)[axis], end.u):
                short = np.where(np.arange(len(x)) == j, short, patch.solution(found.u))
                if (patch.values_of(short) <= self._ceilings).all():
                    return short
        return x

    @functools.cached_property
    def _optimum(self) -> Point:
        """A run may end short of the limits that hold the optimum, which a move then only seems to meet."""
        patch = self._patch
        return descend(patch, patch.origin, feasible(len(self._ceilings)), self._tolerance) or self._best

    def _stop(self, axis: int, side: int, end: Point) -> Stop:
        """A limit that the move ran into comes before the cost, which is then used up too."""
        patch = self._patch
        rooms = np.array([end.u - patch.low, patch.high - end.u])
        if rooms[side, axis] <= 0:
            return Stop.at_edge(int(patch.free[axis]), side, self._encoding)
        touched, slopes = self._touched(end), patch.slopes(end.u)
        edges = np.argwhere((rooms <= TOUCHING) & (np.arange(len(end.u)) != axis)).tolist()
        stops = [Stop.of(int(index)) for index in np.flatnonzero(touched)]
        stops += [Stop.at_edge(int(patch.free[other]), at, self._encoding) for at, other in edges]
        if stops in ([], [Stop("fitness")]):
            return Stop("fitness")
        # A limit holds the end only if it has a Lagrange multiplier there.
        axes, scales = np.eye(len(end.u)), np.abs(slopes).max(axis=1)
        normals = [*(slopes[touched] / scales[touched, None]), *((2 * at - 1) * axes[j] for at, j in edges)]
        holding = scipy.optimize.nnls(np.transpose(normals), (2 * side - 1) * axes[axis])[0]
        u = self._optimum.u
        slack = np.append(0, -self._optimum.values[1:])[touched] / scales[touched]
        before = [*slack, *(np.array([u - patch.low, patch.high - u])[at, other] for at, other in edges)]
        is_held = holding > HOLDS * holding.max()
        is_new = is_held & (np.array(before) > 100 * TOUCHING)
        if not is_new.any() and (not is_held.any() or (touched[0] and is_held[0])):
            return Stop("fitness")
        return stops[int(np.where(is_new if is_new.any() else is_held, holding, 0).argmax())]
