"""Local search on a noisy objective, by quadratics that are fitted to many calls in a moving box.

Box and Wilson (1951), On the experimental attainment of optimum conditions.
"""

import warnings
from dataclasses import dataclass, replace

import numpy as np
import scipy

from reportgen.core.arrays import Bools, Floats
from reportgen.numerics.local import Patch, Values
from reportgen.numerics.magnitude import deviation

MOST_VARIABLES = 30
MOST_CROSSED = 8  # variables; beyond that, the quadratic has no products
PLACES = 3  # for each term, in a round; each is called twice, which tells noise from a poor fit
LAST_ROUND = 5  # times as many
MOST_ROUNDS = 12
RADIUS = 0.15  # in the patch's coordinates
MISFIT = 0.02  # of an output's spread over the box
ELASTIC = 100  # the cost of breaking a constraint, where the box holds nothing feasible
TOUCHING = 1e-5
DRAWS = 40
STRETCH = 2  # of the coefficients' errors in a draw, since many limits are tested


def _pairs(size: int) -> tuple[Floats, Floats]:
    """(products, size) twice: which two variables each product multiplies."""
    one, other = np.triu_indices(size) if size <= MOST_CROSSED else np.diag_indices(size)
    return np.eye(size)[one], np.eye(size)[other]


def round_size(size: int) -> int:
    """The calls in one round, for that many variables."""
    return 2 * PLACES * (1 + size + len(_pairs(size)[0]))


@dataclass(frozen=True)
class Optimum:
    u: Floats
    values: Floats
    is_feasible: bool
    prices: Floats  # (constraints,) the gain for one unit of each
    faces: Floats  # (2, variables) the gain for one unit of u beyond the box, below and above


@dataclass(frozen=True)
class Surface:
    """The cost and each constraint as a quadratic over one box."""

    low: Floats
    high: Floats
    pairs: tuple[Floats, Floats]
    coefficients: Floats  # (terms, outputs)
    root: Floats  # (terms, terms) of their covariance, for a scatter of 1
    scatter: Floats  # (outputs,) of the places' means about the fit
    noise: Floats  # (outputs,) what noise alone would make that
    spread: Floats  # (outputs,) of those means over the box

    @classmethod
    def fitted(
        cls, values: Values, low: Floats, high: Floats, calls: int, generator: np.random.Generator
    ) -> "Surface | None":
        """`values` takes coordinates. None if too many calls fail."""
        z = np.cos(np.pi * generator.random((calls // 2, len(low))))  # the edges tell most about slopes
        twice = values(np.tile(low + (z + 1) / 2 * (high - low), (2, 1))).reshape(2, len(z), -1)
        known, pairs = np.isfinite(twice).all(axis=(0, 2)), _pairs(len(low))
        if known.mean() < 0.6:
            return None
        terms, means = _terms(z[known], pairs), twice[:, known].mean(axis=0)
        inverse = np.linalg.pinv(terms)
        coefficients = inverse @ means
        scatter = deviation(means - terms @ coefficients, ddof=terms.shape[1])
        noise = deviation(twice[0, known] - twice[1, known]) / 2
        root = np.linalg.qr(inverse.T).R.T
        return cls(low, high, pairs, coefficients, root, scatter, noise, deviation(means))

    def _z(self, u: Floats) -> Floats:
        return 2 * (u - self.low) / (self.high - self.low) - 1

    def at(self, u: Floats) -> Floats:
        return _terms(self._z(u), self.pairs) @ self.coefficients

    def slopes(self, u: Floats) -> Floats:
        """(outputs, variables)."""
        return self.coefficients.T @ _slopes(self._z(u), self.pairs) * 2 / (self.high - self.low)

    def error(self, u: Floats, other: Floats | None = None) -> Floats:
        """The standard error of each output at `u`, or of its difference from `other`."""
        terms = _terms(self._z(u), self.pairs) - (0 if other is None else _terms(self._z(other), self.pairs))
        return np.asarray(np.linalg.norm(terms @ self.root) * self.scatter)

    def is_poor(self, u: Floats) -> bool:
        """It misses the cost, or a constraint that is within reach of `u`, by more than noise explains."""
        matters: Bools = np.append(True, (self.at(u) > -4 * self.spread)[1:])
        return bool((self.scatter > np.maximum(1.7 * self.noise, MISFIT * self.spread))[matters].any())

    def drawn(self, generator: np.random.Generator) -> "Surface":
        """Another that the calls leave possible."""
        errors = self.root @ generator.normal(size=self.coefficients.shape) * self.scatter
        return replace(self, coefficients=self.coefficients + STRETCH * errors)

    def optimum(self, start: Floats, margins: Floats | float = 0) -> Optimum:
        """The cheapest point of the box that keeps `margins` inside each constraint, or comes nearest."""
        size, half = len(start), (self.high - self.low) / 2
        scales = np.where(self.spread > 0, self.spread, np.inf)  # what never changes cannot be steered
        scaled, room = self.coefficients / scales, margins / scales[1:]

        def values(v: Floats) -> Floats:
            return _terms(v[:size], self.pairs) @ scaled

        def slopes(v: Floats) -> Floats:
            return scaled.T @ _slopes(v[:size], self.pairs)

        within = {
            "type": "ineq",
            "fun": lambda v: v[size] - values(v)[1:] - room,
            "jac": lambda v: np.column_stack([-slopes(v)[1:], np.ones(len(room))]),
        }
        first = np.clip(self._z(start), -1, 1)
        level = values(first)[0]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # SLSQP tells of each step that it clips
            found = scipy.optimize.minimize(
                lambda v: values(v)[0] - level + ELASTIC * v[size],
                np.append(first, (values(first)[1:] + room).max(initial=0)),
                jac=lambda v: np.append(slopes(v)[0], ELASTIC),
                method="SLSQP",
                bounds=[(-1, 1)] * size + [(0, None)],
                constraints=[within] * bool(len(room)),
                options={"maxiter": 60, "ftol": 1e-9},
            )
        z = np.clip(np.nan_to_num(found.x[:size]), -1, 1)
        excess = np.concatenate([values(z)[1:] + room, -1 - z, z - 1])
        normals, worths = np.vstack([slopes(z)[1:], -np.eye(size), np.eye(size)]), np.zeros(len(excess))
        if (on := excess > -TOUCHING).any():
            worths[on] = scipy.optimize.nnls(normals[on].T, -slopes(z)[0])[0]
        worths = np.where(worths > TOUCHING, worths, 0) * self.spread[0]
        u = np.where(
            z <= TOUCHING - 1, self.low, np.where(z >= 1 - TOUCHING, self.high, self.low + (z + 1) * half)
        )
        prices, faces = worths[: len(room)] / scales[1:], worths[len(room) :].reshape(2, size) / half
        return Optimum(u, self.at(u), bool(excess.max() <= TOUCHING), prices, faces)


def _terms(z: Floats, pairs: tuple[Floats, Floats]) -> Floats:
    return np.concatenate([np.ones((*z.shape[:-1], 1)), z, (z @ pairs[0].T) * (z @ pairs[1].T)], axis=-1)


def _slopes(z: Floats, pairs: tuple[Floats, Floats]) -> Floats:
    """(terms, variables)."""
    one, other = pairs
    products = one * (other @ z)[:, None] + other * (one @ z)[:, None]
    return np.vstack([np.zeros(len(z)), np.eye(len(z)), products])


@dataclass(frozen=True)
class Descent:
    surface: Surface  # from calls that had no part in placing its box
    optimum: Optimum
    has_arrived: bool  # else the rounds ran out while it was gaining

    def draws(self) -> list[Optimum]:
        """The optimum again, under each of many errors that the fit may have."""
        generator = np.random.default_rng(0)
        return [self.surface.drawn(generator).optimum(self.optimum.u) for _ in range(DRAWS)]


def least_calls(size: int) -> int:
    return 4 * round_size(size)


def descend_on_average(patch: Patch, values: Values, budget: float, unit: float) -> Descent | None:
    """From the patch's origin, within `budget` calls of `values`. `unit` is a change of cost that matters.

    None if no quadratic fits, or nothing nearby is feasible.
    """
    size, generator = len(patch.free), np.random.default_rng(0)
    if not 0 < size <= MOST_VARIABLES or budget < least_calls(size):
        return None
    calls, span = round_size(size), patch.high - patch.low
    rounds = int(min(budget / calls, MOST_ROUNDS + LAST_ROUND))
    u: Floats = patch.origin
    radius = np.clip(RADIUS, 0.02 * span, 0.25 * span)

    def fit(count: int) -> Surface | None:
        low, high = np.maximum(u - radius, patch.low), np.minimum(u + radius, patch.high)
        return Surface.fitted(
            lambda rows: values(np.array([patch.solution(row) for row in rows])), low, high, count, generator
        )

    may_grow, has_arrived, kept = True, False, min(LAST_ROUND, rounds // 2)
    while rounds > kept and not has_arrived:
        rounds, surface = rounds - 1, fit(calls)
        if surface is None or surface.is_poor(u):
            radius, may_grow = radius / 2, False
            continue
        if may_grow and surface.spread[0] < 3 * surface.noise[0] and (radius < 0.25 * span).any():
            radius = np.minimum(2 * radius, 0.25 * span)  # the noise hides the slopes of so small a box
            continue
        found = surface.optimum(u)
        at_edge = ((found.u == surface.low) & (found.u > patch.low)) | (
            (found.u == surface.high) & (found.u < patch.high)
        )
        gain = float(surface.at(u)[0] - found.values[0])
        is_slight = abs(gain) < max(0.02 * unit, 2 * surface.error(u, found.u)[0])
        u, has_arrived = found.u, found.is_feasible and (is_slight or not at_edge.any())
    last = fit(calls * min(rounds, LAST_ROUND))
    if last is None or last.is_poor(u) or not (found := last.optimum(u)).is_feasible:
        return None
    return Descent(last, found, has_arrived)
