"""Short decimals that keep a solution within its limits."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal

import numpy as np
import scipy

from reportgen.core.arrays import Floats
from reportgen.numerics.local import Patch

FEWEST_DIGITS, MOST_DIGITS = 3, 12
MOST_NUDGE = 3  # units of the last digit
MOST_NUDGED_VARIABLES = 100


def place(size: float, digits: int) -> int:
    """The power of ten of the last of that many significant digits."""
    return math.floor(math.log10(size)) + 1 - digits


def rounded(value: float, power: int, way: str = ROUND_HALF_EVEN) -> float:
    steps = Decimal(repr(float(value))).scaleb(-power).to_integral_value(way)
    return float(steps.scaleb(power)) + 0.0


def towards(value: float, target: float, power: int) -> float:
    """Rounded in the direction of `target`, and never past it."""
    if value < target:
        return min(target, rounded(value, power, ROUND_CEILING))
    return max(target, rounded(value, power, ROUND_FLOOR))


def printable(patch: Patch, ceilings: Floats) -> Floats:
    """The patch's solution in the fewest digits for which its values were found to stay within `ceilings`."""
    low, high = (patch.solution(end)[patch.free] for end in (patch.low, patch.high))
    exact, width = patch.x[patch.free], high - low
    sizes = np.where(exact == 0, width, np.minimum(np.abs(exact), 10 * width))

    def holds(values: Floats) -> bool:
        return bool((patch.values_of(_with(patch, values)) <= ceilings).all())

    for digits in range(FEWEST_DIGITS, MOST_DIGITS + 1):
        powers = [place(size, digits) for size in sizes]
        nearest = np.clip(_on_grid(exact, powers), low, high)
        if holds(nearest):
            return _with(patch, nearest)
        if len(ceilings) > 1 and 0 < len(exact) <= MOST_NUDGED_VARIABLES:
            nudged = _nudged(patch, nearest, powers, ceilings)
            if nudged is not None and holds(nudged := np.clip(nudged, low, high)):
                return _with(patch, nudged)
    return patch.x


def _with(patch: Patch, values: Floats) -> Floats:
    x = patch.x.copy()
    x[patch.free] = values
    return x


def _on_grid(values: Floats, powers: list[int]) -> Floats:
    return np.array([rounded(value, power) for value, power in zip(values, powers, strict=True)])


def _nudged(patch: Patch, nearest: Floats, powers: list[int], ceilings: Floats) -> Floats | None:
    """The fewest changes to last digits that the slopes predict to bring it within the ceilings."""
    units, start = 10.0 ** np.array(powers), patch.coordinates(_with(patch, nearest))
    steps = units / patch.stretch(patch.origin)
    effects = patch.slopes(patch.origin) * steps
    room = ceilings - patch.values_of(_with(patch, nearest))
    scales = np.abs(effects).max(axis=1)
    if not np.isfinite(room).all() or not (can_move := scales > 0).any():
        return None
    most = np.clip(
        np.floor(np.concatenate([patch.high - start, start - patch.low]) / np.tile(steps, 2)), 0, MOST_NUDGE
    )
    scaled = effects[can_move] / scales[can_move, None]
    found = scipy.optimize.milp(
        np.ones(len(most)),
        constraints=scipy.optimize.LinearConstraint(
            np.hstack([scaled, -scaled]), ub=room[can_move] / scales[can_move] - 0.01
        ),
        integrality=np.ones(len(most)),
        bounds=scipy.optimize.Bounds(0, most),
        options={"node_limit": 200},
    )
    if found.x is None:
        return None
    up, down = np.round(found.x).reshape(2, -1)
    return np.where(up == down, nearest, _on_grid(nearest + (up - down) * units, powers))
