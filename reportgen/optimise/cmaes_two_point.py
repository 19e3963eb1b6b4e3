"""Two-point step-size adaptation, which pycma prefers to the cumulative rule for many variables.

The first two samples lie ahead of and behind the mean, along its last move. Steps grow if the one ahead wins.
"""

import math

import numpy as np

from reportgen.core.arrays import Floats

FROM_DIMENSION = 300
RATE = 0.3


def applies(dimension: int, old_damping: bool) -> bool:
    """The old damping belongs to the cumulative rule, so both engines keep that rule with it."""
    return dimension >= FROM_DIMENSION and not old_damping


def place_probes(z: Floats, direction: Floats) -> None:
    """Turn the first sample along `direction`, at its own random length, and mirror it in the second."""
    length = np.linalg.norm(direction, axis=1, keepdims=True)
    stretch = np.linalg.norm(z[:, 0], axis=1, keepdims=True) / np.maximum(length, 1e-300)
    z[:, 0] = np.where(length > 0, direction * stretch, z[:, 0])
    z[:, 1] = -z[:, 0]


def updated_trend(trend: Floats, cost: Floats) -> Floats:
    """A running mean of the lead, in ranks, of the probe ahead. `cost` is in the order of sampling."""
    ahead, behind = ((cost < cost[:, [probe]]).sum(axis=1, keepdims=True) for probe in (0, 1))
    lead = (behind - ahead) / (cost.shape[1] - 1)
    return np.asarray((1 - RATE) * trend + RATE * np.sign(lead) * np.sqrt(np.abs(lead)))


def damping(dimension: int, size: int) -> float:
    return 0.7 + 2 * math.log(dimension) + 2 * math.log(max(1, size - dimension))
