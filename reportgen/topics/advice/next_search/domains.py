"""The values that each variable may take in the next search."""

import math
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.grids import on_grid
from reportgen.core.variables import Variable
from reportgen.numerics.magnitude import AS_INFINITE

MOST_LEVELS = 12
TRIALS_A_LEVEL = 2.5
DIGITS = 3  # of a suggested value, as a share of its range


@dataclass(frozen=True)
class Domain:
    variable: Variable
    tried: Floats  # distinct, ascending
    low: float
    high: float
    levels: Floats | None  # the only values to draw
    is_listed: bool  # no value between the levels is known to be allowed

    @classmethod
    def of(cls, variable: Variable, column: Floats) -> "Domain":
        """As declared, or else as the trials show it."""
        known = column[~np.isnan(column)]
        tried = np.unique(known)
        if variable.choices or variable.kind == "binary":
            count = len(variable.choices) or 2
            return cls(variable, tried, 0, count - 1, np.arange(float(count)), True)
        low = float(tried[0] if variable.low is None else variable.low)
        high = float(tried[-1] if variable.high is None else variable.high)
        is_few = len(tried) <= max(1, min(MOST_LEVELS, len(known) / TRIALS_A_LEVEL))
        if variable.low is not None or not is_few:
            return cls(variable, tried, low, high, None, False)
        # As batch sizes of 16, 32 and 64 are: a log does not say that 17 was allowed.
        is_listed = variable.kind == "integer" and len(tried) < (high - low) / 2
        return cls(variable, tried, low, high, tried, is_listed)

    @property
    def is_boundless(self) -> bool:
        """An end stands for infinity, so widening or rounding the range would overflow."""
        return max(abs(self.low), abs(self.high)) >= AS_INFINITE

    @property
    def step(self) -> float | None:
        return self.variable.step or (None if self.variable.kind == "real" else 1.0)

    @property
    def size(self) -> float:
        if self.levels is not None:
            return len(self.levels)
        return (self.high - self.low) // self.step + 1 if self.step else math.inf

    def scaled(self, values: Floats) -> Floats:
        return np.log(values) if self.variable.log else values

    def unscaled(self, values: Floats) -> Floats:
        return np.exp(values) if self.variable.log else values

    def refined(self) -> "Domain":
        """With a level halfway between each two, where that is allowed."""
        if self.levels is None or self.is_listed:
            return self
        scaled = self.scaled(self.levels)
        between = replace(self, levels=None).nearest(self.unscaled(scaled[1:] / 2 + scaled[:-1] / 2))
        return replace(self, levels=np.union1d(self.levels, between))

    def nearest(self, values: Floats) -> Floats:
        """Allowed values, in no more digits than the range deserves."""
        if self.levels is not None:
            gaps = np.abs(self.scaled(values)[:, None] - self.scaled(self.levels))
            return np.asarray(self.levels[gaps.argmin(axis=1)])
        if self.variable.step:
            return on_grid(self.variable, values)
        if self.step:
            return np.asarray(np.clip(np.round(values), math.ceil(self.low), math.floor(self.high)))
        width = self.high - self.low or 1.0
        sizes = np.minimum(values, width) if self.variable.log else np.full(len(values), width)
        places = DIGITS - np.ceil(np.log10(sizes)).astype(int)
        rounded = [round(value, place) for value, place in zip(values.tolist(), places.tolist(), strict=True)]
        return np.asarray(np.clip(rounded, self.low, self.high))

    def draw(self, count: int, generator: np.random.Generator) -> Floats:
        if self.levels is not None:
            return generator.choice(self.levels, count)
        margin = self.step / 2 if self.step and not self.variable.log else 0.0
        low, high = self.scaled(np.array([self.low - margin, self.high + margin]))
        return self.nearest(self.unscaled(generator.uniform(low, high, count)))

    def near(self, values: Floats, reach: Floats, generator: np.random.Generator) -> Floats:
        """Each value moved by about `reach`, a share of the range. A level changes with twice that chance."""
        fresh = self.draw(len(values), generator)
        if self.levels is not None:
            return np.where(np.isnan(values) | (generator.random(len(values)) < 2 * reach), fresh, values)
        low, high = self.scaled(np.array([self.low, self.high]))
        moved = self.scaled(values) + (high - low) * reach * generator.normal(size=len(values))
        moved = low + np.abs(moved - low)  # reflected, so that the ends get no more than their share
        moved = np.clip(high - np.abs(high - moved), low, high)
        return self.nearest(np.where(np.isnan(values), fresh, self.unscaled(moved)))
