"""What the three searches for parts share: the runs' moves, and the objective in shares of each range."""

import functools
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.topics.meter import Meter
from reportgen.topics.topic import Inputs

MOST_VARIABLES = 100  # for what takes evaluations by the square of their number


@dataclass(frozen=True)
class Ground:
    inputs: Inputs
    meter: Meter
    ends: Floats  # (runs, 2, variables): each run's first best solution, and its last
    gains: Floats
    noise: float

    @functools.cached_property
    def is_real(self) -> Bools:
        """And free to move."""
        kinds = [variable.is_continuous for variable in self.inputs.subject.variables]
        return np.asarray(kinds & (self.inputs.summaries.width > 0))

    def shares(self, x: Floats) -> Floats:
        """Of the real variables."""
        summaries, scaled = self.inputs.summaries, self.inputs.subject.encoding.scaled(x)
        return np.asarray((scaled - summaries.low)[..., self.is_real] / summaries.width[self.is_real])

    def placed(self, x: Floats, shares: Floats) -> Floats:
        """`x` with its real variables at these shares, or as near as the bounds allow."""
        summaries, encoding, real = self.inputs.summaries, self.inputs.subject.encoding, self.is_real
        if real.all():  # the usual case, and far faster
            return np.clip(
                encoding.unscaled(summaries.low + np.clip(shares, 0, 1) * summaries.width),
                *self.inputs.shared.range,
            )
        scaled = np.array(np.broadcast_to(encoding.scaled(x), (*shares.shape[:-1], len(real))))
        scaled[..., real] = summaries.low[real] + np.clip(shares, 0, 1) * summaries.width[real]
        return np.where(real, np.clip(encoding.unscaled(scaled), *self.inputs.shared.range), x)

    def costs(self, x: Floats) -> Floats:
        """For solutions along any leading axes."""
        return self.meter.cost(x.reshape(-1, x.shape[-1])).reshape(x.shape[:-1])
