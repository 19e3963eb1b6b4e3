"""The cheapest design whose limits all hold together at a given rate, on a quadratic model.

The joint chance is smoothed over common draws, so that the search itself shares out the risk among the
limits. Output 0 is the cost.
"""

import functools
import itertools
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import scipy
from scipy import special

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.numerics.quadratic import Quadratic
from reportgen.numerics.rounding import MOST_DIGITS, place, rounded

SEARCH_DRAWS, COUNT_DRAWS = 2**10, 2**16
SMOOTHING = 0.3  # of each limit's standard deviation
STILL = 1e-3  # a limit whose spread is under this share of its change over one step does not vary
MARGIN = 0.01  # of that change, inside such a limit
CLOSE = 0.01  # standard deviations
MOST_SCORE = 8.0
MOST_ROUNDINGS = 32


@functools.lru_cache(4)
def _normal_points(count: int, dimension: int) -> Floats:
    sobol = scipy.stats.qmc.Sobol(dimension, seed=0)
    return np.asarray(special.ndtri(sobol.random(count).clip(1e-9, 1 - 1e-9)))


def score(rate: float) -> float:
    """A rate in standard deviations."""
    return float(np.clip(special.ndtri(rate), -MOST_SCORE, MOST_SCORE))


@dataclass(frozen=True)
class Variation:
    """Independent normal errors. Each array has an entry for each variable."""

    amount: Floats
    share: Floats  # of the value
    grid: Floats  # the step to which an error is rounded; 0 for none

    @functools.cached_property
    def varied(self) -> Ints:
        return np.flatnonzero(self.amount + self.share)

    def sd(self, x: Floats) -> Floats:
        return np.asarray(self.amount + self.share * np.nan_to_num(np.abs(x)))

    def scaled(self, factors: Floats | float) -> "Variation":
        return replace(self, amount=self.amount * factors, share=self.share * factors)

    def built(self, x: Floats, normal: Floats) -> Floats:
        """A row for each row of `normal`, which is (draws, varied)."""
        errors, grid = normal * self.sd(x)[self.varied], self.grid[self.varied]
        errors[:, grid > 0] = np.round(errors[:, grid > 0] / grid[grid > 0]) * grid[grid > 0]
        rows = np.tile(x, (len(normal), 1))
        rows[:, self.varied] += errors
        return rows


@dataclass(frozen=True)
class Reliability:
    model: Quadratic
    variation: Variation
    noise: Floats  # (outputs,) of one call
    free: Bools  # (axes,) those that the search may move
    depth: int = 1  # multiplies the draws, for rates whose failures are rare

    def cost(self, x: Floats) -> float:
        return float(self.model(x[None])[0, 0])

    def outputs(self, x: Floats, count: int = COUNT_DRAWS) -> Floats:
        """(draws, outputs) of a design as built."""
        values = self.model(self.variation.built(x, self._normal(count)))
        if self.noise.any():
            values += self.noise * np.random.default_rng(0).standard_normal(values.shape)
        return values

    def rate(self, x: Floats) -> float:
        return float((self.outputs(x)[:, 1:] <= 0).all(axis=1).mean())

    def shares(self, x: Floats) -> Floats:
        """(varied, outputs): each variable's part in the sum of the variances that they cause alone."""
        normal = self._normal(SEARCH_DRAWS)
        parts = np.array(
            [self.model(self.variation.built(x, normal * alone)) for alone in np.eye(normal.shape[1])]
        )
        variances = (parts - parts[:, :1]).var(axis=1)
        total = variances.sum(axis=0) + self.noise**2
        return np.asarray(variances / np.where(total > 0, total, 1))

    def _normal(self, count: int) -> Floats:
        return _normal_points(count * self.depth, len(self.variation.varied))

    def smoothed(self, start: Floats) -> "Smoothed":
        return Smoothed(self, start, self._normal(SEARCH_DRAWS))

    def cheapest(self, start: Floats, aim: float, box: tuple[Floats, Floats]) -> Floats:
        """With the score `aim` on the model's own count; or else the most reliable."""
        x, wanted = start, aim
        for _ in range(4):
            smoothed = self.smoothed(x)
            x = smoothed.cheapest(wanted, box)
            found, reached = score(self.rate(x)), smoothed.score(x)
            is_stuck, is_slack = reached < wanted - 3 * CLOSE, reached > wanted + 3 * CLOSE
            if abs(found - aim) < CLOSE or (is_stuck and found < aim) or (is_slack and found > aim):
                break
            wanted = reached + np.clip(aim - found, -0.5, 0.5)
        return x

    def printable(self, x: Floats, box: tuple[Floats, Floats], loss: float) -> Floats:
        """In the fewest digits that keep its pass rate, and cost at most `loss` more."""
        smoothed, columns = self.smoothed(x), self.model.axes[self.free]
        least, most = smoothed.score(x) - CLOSE, self.cost(x) + loss
        ways = np.array(list(itertools.product((0, 1), repeat=min(len(columns), 5))))
        if len(columns) > ways.shape[1]:
            ways = np.random.default_rng(0).integers(2, size=(MOST_ROUNDINGS, len(columns)))
        for digits in range(1, MOST_DIGITS) if len(columns) else ():
            powers = [place(step, digits) for step in self.model.steps[self.free]]
            rows = np.tile(x, (len(ways), 1))
            for n, (j, power) in enumerate(zip(columns, powers, strict=True)):
                ends = np.array([rounded(x[j], power, way) for way in ("ROUND_FLOOR", "ROUND_CEILING")])
                rows[:, j] = ends.clip(box[0][j], box[1][j])[ways[:, n]]
            for row in sorted(rows, key=self.cost):
                if self.cost(row) <= most and smoothed.holds(row) and smoothed.score(row) >= least:
                    return np.asarray(row)
        return x


class Smoothed:
    """The score of a design near `start`, as a function that has slopes."""

    def __init__(self, owner: Reliability, start: Floats, normal: Floats) -> None:
        model, variation = owner.model, owner.variation
        self._owner, self._model, self._start = owner, model, start
        values = model(variation.built(start, normal))
        spread = (values - values[0]).std(axis=0)
        scales = np.abs(model.linear).max(axis=0) + np.abs(model.products).max(axis=0)
        self._scales = np.where(scales > 0, scales, 1)
        is_limit, varies = np.arange(len(spread)) > 0, spread + owner.noise > STILL * scales
        self._soft, self._hard = np.flatnonzero(is_limit & varies), np.flatnonzero(is_limit & ~varies)
        self._widths = np.hypot(SMOOTHING * spread, owner.noise)[self._soft]
        # The draws shrink by what the smoothing adds, so that a linear limit keeps its own rate.
        self._normal = normal * np.sqrt(1 - SMOOTHING**2)

    def holds(self, x: Floats) -> bool:
        """The limits that do not vary."""
        return bool((self._model(x[None])[0, self._hard] <= 0).all())

    def score(self, x: Floats) -> float:
        return self._scored(x)[0]

    def _scored(self, x: Floats) -> tuple[float, Floats]:
        """With its gradient in the model's coordinates."""
        model, variation = self._model, self._owner.variation
        u = model.coordinates(variation.built(x, self._normal))
        room = -model.at(u)[:, self._soft] / self._widths
        each = special.log_ndtr(room)
        joint = each.sum(axis=1)
        likelihoods = np.exp(joint - joint.max())
        total = float(joint.max() + np.log(likelihoods.mean()))
        if not total < -1e-15:
            return MOST_SCORE, np.zeros(len(model.axes))
        found = float(special.ndtri_exp(total))
        weights = np.zeros((len(u), len(model.value)))
        weights[:, self._soft] = -np.exp(-(room**2) / 2 - each) / self._widths
        stretch = np.ones((len(u), len(x)))
        stretch[:, variation.varied] += self._normal * (variation.share * np.sign(x))[variation.varied]
        slopes = likelihoods @ (model.slopes(u, weights) * stretch[:, model.axes]) / likelihoods.sum()
        return found, slopes * np.exp(min(total + found**2 / 2, 50))

    def cheapest(self, aim: float, box: tuple[Floats, Floats]) -> Floats:
        model, free, start, hard = self._model, self._owner.free, self._start, self._hard
        columns, steps = model.axes[free], model.steps[free]
        if not len(columns):
            return start
        low, high = ((end - start)[columns] / steps for end in box)
        outputs = np.eye(len(model.value))[[0, *hard]] / self._scales

        def design(move: Floats) -> Floats:
            x = start.copy()
            x[columns] = (start[columns] + np.nan_to_num(move) * steps).clip(box[0][columns], box[1][columns])
            return x

        @functools.lru_cache(1)
        def measured(key: bytes) -> tuple[Floats, Floats]:
            """The score, the cost and the limits that do not vary; and their slopes."""
            x = design(np.frombuffer(key))
            u, (found, slopes) = model.coordinates(x[None]), self._scored(x)
            rest = model.slopes(np.tile(u, (len(outputs), 1)), outputs)
            return np.r_[found, outputs @ model.at(u)[0]], np.vstack([slopes, rest])[:, free]

        # The last unknown is the score that is asked for.
        def values(v: Floats) -> Floats:
            return measured(v[:-1].tobytes())[0]

        def slopes(v: Floats) -> Floats:
            return np.column_stack([measured(v[:-1].tobytes())[1], -np.eye(1 + len(outputs))[0]])

        v: Floats = np.zeros(len(columns) + 1)
        first = values(v)
        reach = -np.minimum(slopes(v)[2:, :-1] * low, slopes(v)[2:, :-1] * high).sum(axis=1)
        margins = np.clip((reach - first[2:]) / 2, 0, MARGIN)  # a bound may pin a design to its limit
        limits = {
            "type": "ineq",
            "fun": lambda v: np.r_[values(v)[0] - v[-1], -values(v)[2:] - margins],
            "jac": lambda v: np.vstack([slopes(v)[0], -slopes(v)[2:]]),
        }

        def solved(v: Floats, aimed: Callable[[Floats], tuple[float, Floats]], least: float) -> Floats:
            bounds = scipy.optimize.Bounds(np.r_[low, least], np.r_[high, aim])
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.simplefilter("ignore")  # SLSQP tells of each step that it clips
                options = {"maxiter": 40, "ftol": 1e-4}
                result = scipy.optimize.minimize(
                    aimed, v, jac=True, method="SLSQP", bounds=bounds, constraints=limits, options=options
                )
            return np.asarray(np.nan_to_num(result.x))

        v[-1] = min(first[0], aim)
        if first[0] < aim:
            v = solved(v, lambda v: (-10 * v[-1], -10 * np.eye(len(v))[-1]), -np.inf)
        reached = min(aim, values(v)[0])
        v[-1] = reached if reached > aim - CLOSE else reached - CLOSE
        cheaper = solved(v, lambda v: (10 * (values(v)[1] - first[1]), 10 * slopes(v)[1]), v[-1])
        return design((cheaper if values(cheaper)[0] > v[-1] - CLOSE else v)[:-1])
