"""Variables of every kind as numeric columns, and back."""

from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.variables import Variable


class Encoding:
    """Log-scaled variables count by their logarithm, and a choice as one indicator for each value."""

    def __init__(self, variables: Sequence[Variable]) -> None:
        self.variables = tuple(variables)
        widths = [max(1, len(variable.choices)) for variable in variables]
        self.owner = np.repeat(np.arange(len(variables)), np.array(widths, np.intp))
        self._starts = np.cumsum([0, *widths[:-1]])
        self.is_log = np.array([variable.log for variable in variables], bool)
        self._has_logs = bool(self.is_log.any())
        self.is_choice = np.array([variable.kind == "choice" for variable in variables], bool)
        self.is_binary = np.array([variable.kind == "binary" for variable in variables], bool)
        self.is_discrete = self.is_choice | self.is_binary
        self._value = np.array([value for width in widths for value in range(width)], np.intp)
        bounds = np.array([[v.low, v.high] for v in variables], np.float64).reshape(-1, 2).T  # None is NaN
        self.low, self.high = self.scaled(bounds)

    def scaled(self, x: Floats) -> Floats:
        """(rows, variables) with logarithms taken."""
        scaled = np.array(x, np.float64)
        if self._has_logs:
            scaled[..., self.is_log] = np.log(scaled[..., self.is_log])
        return scaled

    def unscaled(self, scaled: Floats) -> Floats:
        x = scaled.copy()
        if self._has_logs:
            x[..., self.is_log] = np.exp(x[..., self.is_log])
        return x

    def plain_range(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """A scaled range in the variables' own units. A declared bound comes back to the last digit."""
        declared = np.array([[v.low, v.high] for v in self.variables], np.float64).T
        scaled = np.array([low, high])
        lowest, highest = np.where(scaled == [self.low, self.high], declared, self.unscaled(scaled))
        return lowest, highest

    def columns(self, x: Floats) -> Floats:
        """(columns, rows), with NaN for a blank."""
        columns = np.array(x.T, np.float64, order="C")
        columns[self.is_log] = np.log(columns[self.is_log])
        if self.is_choice.any():
            columns = columns[self.owner]
            indicator = self.is_choice[self.owner]
            chosen = columns[indicator]
            columns[indicator] = np.where(np.isnan(chosen), np.nan, chosen == self._value[indicator, None])
        return columns

    def total(self, by_column: Floats) -> Floats:
        """Sums over each variable's columns, along the last axis."""
        return np.add.reduceat(by_column, self._starts, axis=-1) if self.is_choice.any() else by_column

    def magnitude(self, by_column: Floats) -> Floats:
        """The length of each variable's part of a vector."""
        return np.sqrt(self.total(by_column**2)) if self.is_choice.any() else np.abs(by_column)

    def signed(self, by_column: Floats) -> Floats:
        """A vector by variable. A choice has no direction, so it gets its length."""
        return np.where(self.is_choice, self.magnitude(by_column), self.total(by_column))

    def distance(self, x: Floats, y: Floats, width: Floats) -> Floats:
        """Per variable, in shares of `width`; 1 between two choices, or a blank and a value."""
        x, y = self.scaled(x), self.scaled(y)
        apart = np.where(self.is_discrete, x != y, np.abs(x - y) / np.where(width > 0, width, 1))
        return np.where(np.isnan(x) | np.isnan(y), np.isnan(x) != np.isnan(y), apart)
