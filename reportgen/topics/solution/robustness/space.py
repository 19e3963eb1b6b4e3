"""Where designs may lie, how they vary, and at what scale they are modelled."""

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.numerics.local import sizes
from reportgen.numerics.quadratic import Quadratic
from reportgen.numerics.reliability import Reliability, Variation, score
from reportgen.topics.topic import Inputs

DEFAULT_PASS_RATE = 0.99
SAFETY = 0.03  # standard deviations above the wanted rate, for the model's error
SPAN = 2  # standard deviations in a step of the model
LEAST_STEP, LEAST_NOISY_STEP = 0.005, 0.05  # of a variable's size
FARTHEST = 6  # standard deviations


class DesignSpace:
    def __init__(self, inputs: Inputs, x: Floats) -> None:
        subject = inputs.subject
        self.variables, self._encoding = subject.variables, subject.encoding
        self.wanted = subject.settings.pass_rate or DEFAULT_PASS_RATE
        self.aim = score(self.wanted) + SAFETY
        self.low, self.high = inputs.shared.range
        amount, share = np.array([v.deviation for v in self.variables]).T * ~np.isnan(x)
        grid = np.array([0.0 if v.is_continuous else v.step or 1.0 for v in self.variables])
        self.variation = Variation(amount, share, grid)
        self.is_chosen = ~np.isin(subject.labels, subject.contexts) & ~np.isnan(x)
        self.is_free = self.is_chosen & (grid == 0) & (self.high > self.low)
        self.axes: Ints = np.flatnonzero(self.is_free | (amount + share > 0))

    def sizes(self, x: Floats) -> Floats:
        return sizes(x, self.low, self.high, self._encoding)

    def callable_range(self, x: Floats) -> tuple[Floats, Floats]:
        """The range; but a variable that is as good as fixed, such as a load, has to leave it to vary."""
        reach = FARTHEST * self.variation.sd(x)
        reach = np.where(reach > 0, np.maximum(reach, 2 * self.variation.grid), 0)
        beyond = np.where(self.high - self.low < reach, reach, 0)
        return np.maximum(
            self.low - beyond, np.where(self.low > 0, self.low / 1000, -np.inf)
        ), self.high + beyond

    def steps(self, x: Floats, is_noisy: bool = False) -> Floats:
        """Along the axes."""
        low, high = self.callable_range(x)
        least = (LEAST_NOISY_STEP if is_noisy else LEAST_STEP) * self.sizes(x)
        steps, grid = (
            np.minimum(np.maximum(SPAN * self.variation.sd(x), least), (high - low) / 4),
            self.variation.grid,
        )
        steps = np.where(grid > 0, np.maximum(1, np.round(steps / np.where(grid > 0, grid, 1))) * grid, steps)
        return np.where(steps > 0, steps, 1)[self.axes]

    def around(self, x: Floats, radius: float) -> tuple[Floats, Floats]:
        """Where a model is trusted. A radius of 1 is a quarter of each value, or more if it varies much."""
        reach = radius * np.maximum(self.sizes(x) / 4, FARTHEST * self.variation.sd(x))
        return np.maximum(self.low, x - reach), np.minimum(self.high, x + reach)

    def reliability(self, model: Quadratic, noise: Floats) -> Reliability:
        noise = np.pad(noise, (0, len(model.value) - len(noise)))
        depth = 1 if self.wanted <= 0.995 else 4 if self.wanted <= 0.9995 else 16
        return Reliability(model, self.variation, noise, self.is_free[self.axes], depth)

    def distance(self, x: Floats, y: Floats) -> Floats:
        """The largest difference in any variable, as a share of its range. Another whole value is 1."""
        apart = np.abs(x - y) / np.where(self.high > self.low, self.high - self.low, 1)
        return np.asarray(np.nan_to_num(np.where(self.is_free, apart, apart > 0)).max(axis=-1))
