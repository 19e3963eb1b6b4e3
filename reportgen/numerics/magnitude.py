"""Taking the unit out of numbers that are about to be squared, which would overflow or vanish."""

import numpy as np

from reportgen.core.arrays import Floats


def unit_of(values: Floats | float) -> float:
    """The power of two at or just below the largest. Dividing by it changes no digit."""
    return float(np.ldexp(0.5, np.frexp(np.max(np.abs(values), initial=0))[1]))
