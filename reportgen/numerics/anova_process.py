"""A Gaussian process in which each variable has its own amplitude, so that it can be left out and tested.

The kernel is a product over the variables, and one parameter moves it from a plain sum of their effects to a
full interaction. scikit-learn has no kernel for choices, blanks or such products.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy
from scipy.linalg import blas, lapack

from reportgen.core.arrays import Bools, Floats

# For each logarithm: the start, the prior's mean and deviation, and the bounds.
_NOISE = (-2.0, -2.0, 4.0, -9.0, 1.0)
_COUPLING = (-2.0, -2.0, 2.5, -8.0, 2.0)
_AMPLITUDE = (-1.5, -1.0, 3.0, -10.0, 5.0)
_LENGTH = (-0.5, -0.5, 0.8, -2.5, 2.0)


@dataclass(frozen=True)
class Space:
    """How columns compare. Numbers lie in about 0 to 1, a choice is any code, and a blank is NaN."""

    is_choice: Bools
    is_conditional: Bools  # its blanks follow from another column, and say nothing more

    def apart(self, column: int, first: Floats, second: Floats) -> Floats:
        """(first, second) distances; far enough to be unrelated between different choices."""
        gaps = np.abs(first[:, None] - second)
        if not self.is_conditional[column]:
            gaps[np.isnan(first)[:, None] & np.isnan(second)] = 0
        return np.where(np.isnan(gaps) | (self.is_choice[column] & (gaps > 0)), 30.0, gaps)


@dataclass(frozen=True)
class Errors:
    """Each row's variance about the function: one that is known, and its multiple of the fitted noise."""

    known: Floats | float = 0.0
    multiple: Floats | float = 1.0

    def variance(self, log_noise: float) -> Floats:
        return np.asarray(self.known + self.multiple * np.exp(log_noise))


EVEN = Errors()


def _matern(gaps: Floats, log_length: float) -> tuple[Floats, Floats]:
    """The Matérn 3/2 correlation, and its derivative by the length's logarithm."""
    minus_r = gaps * (-(3**0.5) / np.exp(log_length))
    np.maximum(minus_r, -30, out=minus_r)
    decay = np.exp(minus_r)
    slope = minus_r * decay
    decay -= slope
    slope *= minus_r
    return decay, slope


@dataclass(frozen=True, eq=False)
class Process:
    space: Space
    x: Floats  # (rows, columns)
    y: Floats  # (rows,) standardised
    columns: tuple[int, ...]  # those in the model
    parameters: Floats  # (columns + 1, 2) logarithms: noise and coupling, then each amplitude and length
    evidence: float  # the log likelihood at those
    errors: Errors = EVEN

    def amplitude(self, column: int) -> float:
        return float(np.exp(self.parameters[column + 1, 0]))

    def kernel(self, first: Floats, second: Floats) -> Floats:
        coupling, product = np.exp(self.parameters[0, 1]), np.ones((len(first), len(second)))
        for j in self.columns:
            # Mixtures repeat a few values many times.
            (rows, row_of), (others, other_of) = (
                np.unique(x[:, j], return_inverse=True) for x in (first, second)
            )
            correlation = _matern(self.space.apart(j, rows, others), self.parameters[j + 1, 1])[0]
            product *= (1 + coupling * self.amplitude(j) * correlation).take(other_of, axis=1)[row_of]
        return np.asarray(1 + (product - 1) / coupling)

    @functools.cached_property
    def inverse(self) -> Floats:
        """Of the rows' covariance."""
        noise = self.errors.variance(self.parameters[0, 0])
        lower = np.tril(_inverted(self.kernel(self.x, self.x).T, noise)[0])
        return np.asarray(lower + np.tril(lower, -1).T)

    def held_out(self) -> tuple[Floats, Floats]:
        """Each row's error when it is predicted from the others, and that error's deviation."""
        diagonal = np.diag(self.inverse)
        return self.inverse @ self.y / diagonal, diagonal**-0.5

    def draw(self, x: Floats, count: int, generator: np.random.Generator) -> Floats:
        """(count, rows) functions that the data leave possible, in mirrored pairs."""
        cross = self.kernel(x, self.x)
        covariance = self.kernel(x, x) - cross @ self.inverse @ cross.T
        # Mixtures repeat each other's coordinates, so the covariance is singular and needs pivoting.
        factor, order, rank, _ = lapack.dpstrf(covariance, lower=1, tol=1e-7 * covariance.diagonal().max())
        root = np.tril(factor)[np.argsort(order), :rank]
        deviations = generator.normal(size=(count // 2, rank)) @ root.T
        return np.asarray(cross @ (self.inverse @ self.y) + np.vstack([deviations, -deviations]))

    @property
    def improbability(self) -> float:
        """Minus the log prior of its kernel's parameters."""
        priors = np.array([_COUPLING, *[_AMPLITUDE, _LENGTH] * len(self.columns)])
        values = self.parameters[[0, *(j + 1 for j in self.columns)]].ravel()[1:]
        return float((((values - priors[:, 1]) / priors[:, 2]) ** 2).sum() / 2)

    def allowing(self, column: int) -> "Process":
        """With room for an effect of a column that it left out, to see how large one the data permit."""
        parameters = self.parameters.copy()
        parameters[column + 1] = _AMPLITUDE[0], _LENGTH[0]
        return Process(self.space, self.x, self.y, (*self.columns, column), parameters, np.nan, self.errors)


def _inverted(kernel: Floats, noise: Floats) -> tuple[Floats, float]:
    """The inverse and half the log determinant, with the noise added. Only lower triangles count."""
    kernel[np.diag_indices_from(kernel)] += noise + 1e-9 * kernel.diagonal().max()
    factor, _ = lapack.dpotrf(kernel, lower=1, clean=0, overwrite_a=1)
    half_log = float(np.log(factor.diagonal()).sum())
    return lapack.dpotri(factor, lower=1, overwrite_c=1)[0], half_log


class Fitter:
    """Fits processes on subsets of one table's columns."""

    def __init__(self, space: Space, x: Floats, errors: Errors = EVEN) -> None:
        self._space, self._x, self._errors = space, x, errors
        upper = np.triu_indices(len(x))  # the order in which LAPACK packs a lower triangle
        self._gaps = [space.apart(j, column, column)[upper] for j, column in enumerate(x.T)]
        self._diagonal = np.flatnonzero(np.equal(*upper))

    def fit(
        self,
        y: Floats,
        columns: Sequence[int],
        near: Process | None = None,
        steps: int = 40,
        log_noise: float | None = None,
    ) -> Process:
        """With `log_noise`, the noise is held there."""
        rows = [0, *(j + 1 for j in columns)]
        settings = np.array([[_NOISE, _COUPLING], *[[_AMPLITUDE, _LENGTH]] * self._x.shape[1]])
        parameters = settings[..., 0].copy()
        if near:
            known = [0, *(j + 1 for j in near.columns)]
            parameters[known] = near.parameters[known]
        _, mean, deviation, low, high = settings[rows].reshape(-1, 5).T
        if log_noise is not None:
            parameters[0, 0] = low[0] = high[0] = log_noise

        def loss(values: Floats) -> tuple[float, Floats]:
            evidence, gradient = self._evidence(y, columns, values.reshape(-1, 2))
            z = (values - mean) / deviation
            return float(z @ z / 2 - evidence), z / deviation - gradient.ravel()

        bounds, options = np.column_stack([low, high]), {"maxfun": steps, "ftol": 1e-4}
        start = parameters[rows].ravel()
        found = scipy.optimize.minimize(loss, start, jac=True, bounds=bounds, options=options)
        parameters[rows] = found.x.reshape(-1, 2)
        evidence = float((((found.x - mean) / deviation) ** 2).sum() / 2 - found.fun)
        return Process(self._space, self._x, y, tuple(columns), parameters, evidence, self._errors)

    def _evidence(self, y: Floats, columns: Sequence[int], values: Floats) -> tuple[float, Floats]:
        size, coupling, parts = len(y), np.exp(values[0, 1]), []
        product = np.ones(size * (size + 1) // 2)
        for j, (log_amplitude, log_length) in zip(columns, values[1:], strict=True):
            correlation, by_length = _matern(self._gaps[j], log_length)
            factor = coupling * np.exp(log_amplitude) * correlation
            factor += 1
            product *= factor
            parts.append((correlation, by_length, factor))
        effects = (product - 1) / coupling
        noise, multiple = self._errors.variance(values[0, 0]), self._errors.multiple
        inverse, half_log = _inverted(lapack.dtpttr(size, 1 + effects, uplo="L")[0], noise)
        alpha, trace = blas.dsymv(1, inverse, y, lower=1), (multiple * inverse.diagonal()).sum()
        weights = blas.dspr(size, 1, alpha, -lapack.dtrttp(inverse, uplo="L")[0], lower=1, overwrite_ap=1)
        weights[self._diagonal] /= 2
        gradient, weighted = np.zeros(values.shape), weights * product
        for row, (correlation, by_length, factor) in enumerate(parts, 1):
            share = np.divide(weighted, factor, out=factor)
            gradient[row] = np.exp(values[row, 0]) * np.array([share @ correlation, share @ by_length])
        gradient[0, 0] = np.exp(values[0, 0]) * (alpha @ (multiple * alpha) - trace) / 2
        gradient[0, 1] = gradient[1:, 0].sum() - weights @ effects
        return float(-y @ alpha / 2 - half_log), gradient
