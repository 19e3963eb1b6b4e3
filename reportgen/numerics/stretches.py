"""Constants, lines and power laws that hold over a stretch of solutions, which lie in order along a front."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.numerics.sampling import ranks

LEAST_POINTS = 10
LEAST_INLIERS = 0.8
NEARLY_ALL = 0.04  # of the points, at either end
LEAST_CONSTANT, LEAST_BOUND, LEAST_POWER, LEAST_LINE = 0.25, 0.05, 0.4, 0.6  # of the points
SIMPLE_POWERS = np.outer([1, -1], [1 / 3, 0.5, 1, 1.5, 2, 3]).ravel()


@dataclass(frozen=True)
class Fit:
    """y = level + slope * z, from `first` to before `end`."""

    first: int
    end: int
    level: float
    slope: float
    tolerance: float
    is_bound: bool = False

    def __len__(self) -> int:
        return self.end - self.first

    @property
    def rows(self) -> slice:
        return slice(self.first, self.end)


@dataclass(frozen=True)
class Search:
    floor: float  # the least tolerance: of the range, or of the value in a power law
    ceiling: float  # the greatest
    is_ordered: bool  # else a rule must hold on all of them

    def constants(self, shares: Floats, levels: int | None, bounds: tuple[float, ...]) -> list[Fit]:
        """`shares` are a variable's values as shares of its range; `levels` counts them if it is not real."""
        left, found = shares.copy(), list[Fit]()
        while fit := max(self._constants(left, levels, bounds), key=len, default=None):
            found.append(fit)
            left[fit.rows] = np.nan
        return sorted(found, key=lambda fit: fit.first)

    def _constants(self, y: Floats, levels: int | None, bounds: tuple[float, ...]) -> Iterator[Fit]:
        count = len(y)
        for seed in self._seeds(count, max(4, count // 12)):
            if np.isnan(y[seed]).any():
                continue
            fit: Fit | None = Fit(seed.start, seed.stop, 0, 0, 0)
            for _ in range(2):
                if fit:
                    level = float(np.quantile(y[fit.rows], 0.5, method="nearest"))
                    fit = self._grown(y - level, fit.rows, is_exact=levels is not None)
            if not fit or (levels is None and self._drifts(y[fit.rows])):
                continue
            scatter = 1.5 * float(np.nanmedian(np.abs(y[fit.rows] - level)))
            bound = next((b for b in bounds if abs(b - level) <= min(self.floor, 3 * scatter + 1e-4)), None)
            least = max(4, LEAST_BOUND * count) if bound is not None else max(8, LEAST_CONSTANT * count)
            if levels is not None:  # a few equal values in a row are common by chance
                least = min(count, max(0.15 * count, math.log(1000 * count, max(2, levels))))
            if len(fit) >= least:
                yield replace(fit, level=level if bound is None else bound, is_bound=bound is not None)

    def power(self, y: Floats, z: Floats) -> Fit | None:
        """From logarithms. Any smooth curve is a power law for a while, so a part needs a simple exponent."""
        fits = []
        for fit in self._lines(y, z):
            simple = float(SIMPLE_POWERS[np.abs(SIMPLE_POWERS - fit.slope).argmin()])
            if abs(simple - fit.slope) <= 0.04 * abs(simple):
                level = float(np.nanmedian((y - simple * z)[fit.rows]))
                if plain := self._grown(y - level - simple * z, fit.rows):
                    fits.append(replace(plain, level=level, slope=simple))
            if len(fit) == len(y):
                fits.append(fit)
        held = (
            fit for fit in fits if len(fit) >= LEAST_POWER * len(y) and self._tells(fit, y, z, math.log(2))
        )
        return max(held, key=lambda fit: len(fit) * (1.15 if fit.slope in SIMPLE_POWERS else 1), default=None)

    def line(self, y: Floats, z: Floats) -> Fit | None:
        """From shares of the variables' ranges."""
        held = (f for f in self._lines(y, z) if len(f) >= LEAST_LINE * len(y) and self._tells(f, y, z, 0.15))
        return max(held, key=len, default=None)

    def _seeds(self, count: int, length: int) -> list[slice]:
        starts = np.linspace(0, count - length, math.ceil(2 * count / length)).astype(int).tolist()
        parts = [slice(start, start + length) for start in starts] if self.is_ordered else []
        return [slice(0, count), *parts] if count >= LEAST_POINTS else []

    def _lines(self, y: Floats, z: Floats) -> Iterator[Fit]:
        for seed in self._seeds(len(y), max(6, len(y) // 3)):
            fit, used = Fit(seed.start, seed.stop, 0, 0, 0), np.isfinite(y + z)
            for _ in range(3):
                rows = seed.start + np.flatnonzero(used[seed])
                if len(rows) < 5 or not np.ptp(z[rows]) > 1e-9:
                    break
                slope, level = np.polyfit(z[rows], y[rows], 1).tolist()
                if not (grown := self._grown(y - level - slope * z, seed)):
                    break
                fit, seed = replace(grown, level=level, slope=slope), grown.rows
                used = np.abs(y - level - slope * z) <= fit.tolerance
            else:
                yield fit

    def _grown(self, errors: Floats, seed: slice, is_exact: bool = False) -> Fit | None:
        """The best stretch on which the errors are within what the scatter on `seed` explains."""
        steps = np.diff(errors[seed][np.isfinite(errors[seed])])
        if len(steps) < 3:
            return None
        tolerance = (
            1e-9 if is_exact else max(self.floor, 3.2 * float(np.median(np.abs(steps - np.median(steps)))))
        )
        inside = np.abs(errors) <= tolerance
        first, end = _best_stretch(inside, np.isnan(errors)) if self.is_ordered else (0, len(errors))
        if tolerance > self.ceiling or end - first < 4 or inside[first:end].mean() < LEAST_INLIERS:
            return None
        if max(first, len(errors) - end) <= NEARLY_ALL * len(errors):
            first, end = 0, len(errors)
        return Fit(first, end, 0, 0, tolerance)

    def _drifts(self, y: Floats) -> bool:
        """Whether it only changes slowly."""
        y = y[np.isfinite(y)]
        y = np.clip(y, *np.quantile(y, [0.1, 0.9], method="nearest")) if len(y) > 5 else y
        if not self.is_ordered or np.ptp(y) < 1e-3:
            return False
        along = np.linspace(0, 1, len(y))
        return _term(along, y, 1) > self.floor or abs(np.corrcoef(along, ranks(y))[0, 1]) > 0.9

    def _tells(self, fit: Fit, y: Floats, z: Floats, least_change: float) -> bool:
        """Both change by far more than the errors, which show no bend."""
        errors = (y - fit.level - fit.slope * z)[fit.rows]
        inside = np.abs(errors) <= fit.tolerance
        y, z = y[fit.rows][inside], z[fit.rows][inside]
        if len(y) < 8:
            return False
        change = min(float(np.ptp(np.quantile(each, [0.05, 0.95]))) for each in (y, z))
        is_wide = change >= max(least_change, 4 * fit.tolerance)
        return is_wide and _term((z - z.min()) / np.ptp(z), errors[inside], 2) / 4 <= self.floor / 2


def _term(along: Floats, y: Floats, degree: int) -> float:
    """How far the highest coefficient of a polynomial surely lies from 0."""
    design = np.vander(along, degree + 1)
    inverse = np.linalg.pinv(design.T @ design)
    coefficients = inverse @ design.T @ y
    variance = float(((y - design @ coefficients) ** 2).sum()) / max(1, len(y) - degree - 1)
    return float(abs(coefficients[0]) - 3 * math.sqrt(variance * inverse[0, 0]))


def _best_stretch(inside: Bools, is_unknown: Bools) -> tuple[int, int]:
    """The one with the highest score, where a miss costs two hits."""
    totals = np.concatenate([[0], np.cumsum(np.where(inside, 1, np.where(is_unknown, -5, -2)))])
    end = int((totals - np.minimum.accumulate(totals)).argmax())
    return int(totals[: end + 1].argmin()), end
