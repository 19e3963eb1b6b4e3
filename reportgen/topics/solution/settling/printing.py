"""The best solution and its leeway in digits that are safe to copy."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.grids import on_grid
from reportgen.core.objective import OutOfBudget
from reportgen.core.variables import Variable
from reportgen.numerics.local import Patch, feasible
from reportgen.numerics.rounding import MOST_DIGITS, place, printable, towards
from reportgen.topics.solution.settling.leeway import Leeway, Stop

PRINTING_LOSS = 0.1  # of the tolerance
BY_CHANCE = 4  # standard deviations, between two calls
RETREATS = (0, 0.02, 0.1, 0.3, 0.6)  # of the way back to the printed value
REACHES = (1, 30)  # past a printed end, as multiples of its room
LEAST_ROOM = 1e-3  # of the value, before a constraint: less is only what the search or the rounding left


@dataclass(frozen=True)
class Printed:
    x: Floats
    rooms: tuple[tuple[float, float] | None, ...] = ()  # each end was evaluated in that solution
    stops: tuple[tuple[Stop, Stop] | None, ...] = ()  # what ends those, which rounding may have changed


def printed(
    patch: Patch, leeway: Sequence[Leeway], tolerance: float, noise: float, variables: Sequence[Variable]
) -> Printed:
    """Where the evaluations run out, the solution keeps every digit."""
    x, shown = patch.x, None
    with suppress(OutOfBudget):
        best = patch.at(patch.origin)
        loss = max(PRINTING_LOSS * tolerance, BY_CHANCE * noise)
        x = printable(patch, feasible(len(best.values), best.cost + loss))
        ceilings = feasible(len(best.values), best.cost + tolerance)
        rooms = tuple(_room(patch, x, j, room, ceilings, variables[j]) for j, room in enumerate(leeway))
        shown = Printed(x, rooms)
        if len(ceilings) > 1 and not np.array_equal(x, patch.x, equal_nan=True):
            stops = (_stops(patch, x, j, leeway[j], ends, ceilings) for j, ends in enumerate(rooms))
            shown = Printed(x, rooms, tuple(stops))
    return shown or Printed(x)


def _stops(
    patch: Patch, x: Floats, j: int, room: Leeway, ends: tuple[float, float] | None, ceilings: Floats
) -> tuple[Stop, Stop] | None:
    """Rounding moves the solution off some limits, so another may now be the first that a variable meets."""
    if room.stops is None or ends is None or j not in patch.free:
        return room.stops
    low, high = (patch.solution(edge)[j] for edge in (patch.low, patch.high))

    def values_at(value: float) -> Floats:
        return patch.values_of(np.where(np.arange(len(x)) == j, value, x))

    def first_met(stop: Stop, end: float, way: int) -> Stop:
        size = max(abs(end - x[j]), LEAST_ROOM * abs(x[j]))
        for reach in REACHES if stop.kind in ("constraint", "fitness") else ():
            if not ((outside := values_at(np.clip(end + way * reach * size, low, high))) <= ceilings).all():
                return Stop.between(values_at(end), outside, ceilings)
        return stop

    return first_met(room.stops[0], ends[0], -1), first_met(room.stops[1], ends[1], 1)


def end_place(end: float, value: float) -> int:
    """The last digit to print of a range's end: within 1% of its distance from the value, and of itself."""
    power = place(abs(end - value), 3)
    return max(min(power, place(abs(end), 3)), power - 3) if end else power


def shortened(low: float, high: float) -> tuple[float, float]:
    """A range to print. An end that kept every digit is rounded inwards, and the others stay as checked."""

    def short(end: float, other: float) -> float:
        is_short = end == other or float(f"{end:.{MOST_DIGITS}g}") == end
        return end if is_short else towards(end, other, end_place(end, other))

    return short(low, high), short(high, low)


def _room(
    patch: Patch, x: Floats, j: int, room: Leeway, ceilings: Floats, variable: Variable
) -> tuple[float, float] | None:
    if room.low is None or room.high is None or room.stops is None:
        return None
    value, is_whole = float(x[j]), not variable.is_continuous

    def safe(end: float, is_constraint: bool) -> float:
        if end == value or (is_constraint and not is_whole and abs(end - value) < LEAST_ROOM * abs(value)):
            return value
        power = 0 if is_whole else end_place(end, value)
        for retreat in RETREATS:
            near = end + retreat * (value - end)
            tried = float(on_grid(variable, np.array(near))) if variable.step else towards(near, value, power)
            if (patch.values_of(np.where(np.arange(len(x)) == j, tried, x)) <= ceilings).all():
                return tried
        return value

    below, above = (stop.kind == "constraint" for stop in room.stops)
    return safe(min(room.low, value), below), safe(max(room.high, value), above)
