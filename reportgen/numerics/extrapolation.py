"""What as many evaluations again would gain. The factors were fitted on measured tables."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats

GAPS = 10
OF_DESIGN, OF_SEARCH = (0.3, 1.3), (0.4, 1.7)  # times the tail's scale: the mean gain, and its upper bound
LATE = 0.5  # of the last quarter's gain, which a search adds to that scale
UNSEEN = 0.3  # of the gain so far, over the root of the trials: for a better region that none has touched
RATES = (0.3, 1.0)  # of one quarter's gain to that of the quarter before


@dataclass(frozen=True)
class Gain:
    mean: float
    high: float

    def __add__(self, other: "Gain") -> "Gain":
        return Gain(self.mean + other.mean, self.high + other.high)

    def times(self, factor: float) -> "Gain":
        return Gain(factor * self.mean, factor * self.high)

    def within(self, room: float) -> "Gain":
        """Where no more than `room` can be gained."""
        return Gain(damped(self.mean, room), min(self.high, room))


def damped(gain: float, room: float) -> float:
    """A small gain as it is, and a large one just short of `room`."""
    return float(-room * np.expm1(-gain / room)) if 0 < room < np.inf else min(gain, room)


def tail_scale(leaders: Floats, count: int) -> float:
    """Weissman's estimate: the mean of j times the j-th gap among the sorted lowest of `count` costs."""
    gaps = np.diff(leaders[: 1 + min(GAPS, max(1, count // 3))])
    return float(np.mean(np.arange(1, len(gaps) + 1) * gaps)) if len(gaps) else 0.0


def from_tail(scale: float, late_gain: float | None = None) -> Gain:
    """`late_gain` is None where nothing steered the trials."""
    return (
        Gain(*OF_DESIGN).times(scale)
        if late_gain is None
        else Gain(*OF_SEARCH).times(scale + LATE * late_gain)
    )


def from_trend(third: float, fourth: float) -> Gain:
    """From the gains of a run's last two quarters, as a geometric series over four more."""
    rate = float(np.clip(fourth / third, *RATES)) if third > fourth else RATES[0]
    mean = fourth * sum(rate**step for step in range(1, 5))
    return Gain(mean, 2 * max(mean, fourth) + third / 4)


def unseen(gain_so_far: float, count: int) -> Gain:
    return Gain(0.0, UNSEEN * gain_so_far / count**0.5)
