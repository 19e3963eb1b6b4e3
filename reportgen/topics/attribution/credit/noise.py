"""How many calls to average, so that noise earns no variable a share."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.shapley import Move

# Each is the noise in one mean, as a share of the gain.
UNNOTICED = 0.002
AIM, MOST = 0.015, 0.05
ALL_AIM, ALL_MOST = 0.1, 0.5  # times the variables, whose errors add up to a false interaction
MOST_REPEATS = 32


def strays(moves: Sequence[Move], recorded: Floats) -> bool:
    """Their ends differ from the recorded costs by enough that noise would matter."""
    recorded = recorded[: len(moves)]
    misses = np.abs(np.array([[move.start, move.end] for move in moves]) - recorded)
    return bool(misses.mean() > UNNOTICED * (recorded[:, 0] - recorded[:, 1]).mean())


def repeats_for(noise: float, variables: int, runs: int, affordable: float) -> int:
    """0 if no number suffices. `noise` is a share of the gain, and `affordable` a number of moves."""
    noise = min(noise, 1)
    enough = math.ceil((noise / min(MOST * math.sqrt(runs), ALL_MOST / variables)) ** 2) or 1
    wanted = math.ceil((noise / min(AIM, ALL_AIM / variables)) ** 2)
    most = min(MOST_REPEATS, affordable)
    return 0 if enough > most else int(max(enough, min(wanted, most, affordable / runs)))
