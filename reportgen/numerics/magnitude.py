"""Taking the unit out of numbers that are about to be squared, which would overflow or vanish."""

import numpy as np

from reportgen.core.arrays import Bools, Floats

AS_INFINITE = 1e300
LARGEST_RATIO = 1e100  # of two quantities in one unit; a larger one is held to this, which can be squared


def unit_of(values: Floats | float) -> float:
    """The power of two at or just below the largest. Dividing by it changes no digit."""
    return float(np.ldexp(0.5, np.frexp(np.max(np.abs(values), initial=0))[1]))


def units_of(values: Floats, axis: int = 0) -> Floats:
    """`unit_of` along an axis, which is kept with a length of 1. Blanks are passed over."""
    high = np.fmax.reduce(values, axis, keepdims=True, initial=0)
    low = np.fmin.reduce(values, axis, keepdims=True, initial=0)
    return np.asarray(np.ldexp(0.5, np.frexp(np.maximum(high, -low))[1]))


def rescaled(values: Floats, axis: int = 0) -> Floats:
    """Each column in its own unit, for what does not depend on units."""
    return values / units_of(values, axis)


def deviation(values: Floats, ddof: int = 0) -> Floats:
    """Each column's standard deviation."""
    units = units_of(values)
    return np.asarray((values / units).std(axis=0, ddof=ddof) * units[0])


def held_ratio(values: Floats, scale: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.asarray(np.clip(values / scale, -LARGEST_RATIO, LARGEST_RATIO))


def overflowed(fitness: Floats) -> Bools:
    """Where it is so near the largest float, a usual stand-in for infinity, that sums of it overflow."""
    return np.isfinite(fitness) & (np.abs(fitness) >= AS_INFINITE)
