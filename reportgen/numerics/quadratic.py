"""Quadratic models of several outputs around one solution: through a stencil of calls, or fitted to rows."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.arrays import Floats, Ints

OFFSETS = (1, -1, -2, 2, 0.5, -0.5)  # in steps; the first two that can be evaluated are used
CHUNK = 2**20  # values


@dataclass(frozen=True)
class Quadratic:
    """In coordinates u = (x - centre) / steps, along `axes`. Other variables are taken to stay put."""

    centre: Floats
    axes: Ints
    steps: Floats  # (axes,)
    value: Floats  # (outputs,) at the centre
    linear: Floats  # (axes, outputs)
    pairs: Ints  # (2, terms) the places in u of each product
    products: Floats  # (terms, outputs)

    def coordinates(self, x: Floats) -> Floats:
        return (x - self.centre)[..., self.axes] / self.steps

    def at(self, u: Floats) -> Floats:
        """(rows, axes) to (rows, outputs)."""
        (first, second), size = self.pairs, max(1, CHUNK // max(1, len(self.products)))
        parts = (u[start : start + size] for start in range(0, max(1, len(u)), size))
        curved = np.concatenate([(part[:, first] * part[:, second]) @ self.products for part in parts])
        return np.asarray(self.value + u @ self.linear + curved)

    def __call__(self, x: Floats) -> Floats:
        return self.at(self.coordinates(x))

    def slopes(self, u: Floats, weights: Floats) -> Floats:
        """(rows, axes): the gradient of each row's weighted sum of the outputs."""
        (first, second), terms, unit = self.pairs, weights @ self.products.T, np.eye(len(self.axes))
        curved = (terms * u[:, second]) @ unit[first] + (terms * u[:, first]) @ unit[second]
        return np.asarray(weights @ self.linear.T + curved)

    def through(self, x: Floats, values: Floats) -> "Quadratic":
        return replace(self, value=self.value + values - self(x[None])[0])

    def with_output(self, value: float, slopes: Floats) -> "Quadratic":
        """One more, which is linear. `slopes` are by the variables' own units."""
        return replace(
            self,
            value=np.append(self.value, value),
            linear=np.column_stack([self.linear, slopes[self.axes] * self.steps]),
            products=np.column_stack([self.products, np.zeros(len(self.products))]),
        )


def product_pairs(count: int, with_crosses: bool) -> Ints:
    """The squares come first."""
    crosses = itertools.combinations(range(count), 2) if with_crosses else ()
    return np.array([*((axis, axis) for axis in range(count)), *crosses], np.intp).reshape(-1, 2).T


def stencil_size(count: int, with_crosses: bool) -> int:
    return 1 + 2 * count + with_crosses * count * (count - 1) // 2


def interpolated(
    values: Callable[[Floats], Floats],
    centre: Floats,
    axes: Ints,
    steps: Floats,
    box: tuple[Floats, Floats],
    with_crosses: bool,
) -> Quadratic | None:
    """Nothing outside `box` is evaluated. None if the centre fails, or nearly every step along some axis."""

    def moved(u: Floats) -> Floats:
        x = np.tile(centre, (len(u), 1))
        x[:, axes] += u * steps
        return x

    value, unit = values(centre[None])[0], np.eye(len(axes))
    if not np.isfinite(value).all():
        return None
    waiting = [
        [offset for offset in OFFSETS if box[0][j] <= centre[j] + offset * step <= box[1][j]]
        for j, step in zip(axes, steps, strict=True)
    ]
    found: list[list[tuple[float, Floats]]] = [[] for _ in axes]
    while lacking := [axis for axis, own in enumerate(found) for _ in range(2 - len(own))]:
        if any(lacking.count(axis) > len(waiting[axis]) for axis in lacking):
            return None
        offsets = np.array([waiting[axis].pop(0) for axis in lacking])
        results = values(moved(unit[lacking] * offsets[:, None]))
        for axis, offset, result in zip(lacking, offsets, results, strict=True):
            found[axis] += [(offset, (result - value) / offset)] if np.isfinite(result).all() else []
    near, far = (np.array([own[n][0] for own in found])[:, None] for n in (0, 1))
    near_slope, far_slope = (np.array([own[n][1] for own in found]) for n in (0, 1))
    squares = (near_slope - far_slope) / (near - far)
    pairs = product_pairs(len(axes), with_crosses)
    first, second = pairs[:, len(axes) :]
    crosses = np.empty((0, len(value)))
    if len(first):
        corners = values(moved(unit[first] * near[first] + unit[second] * near[second]))
        alone = near * near_slope
        crosses = (corners - value - alone[first] - alone[second]) / (near[first] * near[second])
    products = np.vstack([squares, np.where(np.isfinite(crosses), crosses, 0)])
    return Quadratic(centre, axes, steps, value, near_slope - squares * near, pairs, products)


@dataclass(frozen=True)
class Regression:
    model: Quadratic
    error: Floats  # (outputs,) the root mean square of the rows' misses, each predicted without itself
    inverse: Floats  # of the terms' matrix

    def leverage(self, x: Floats) -> float:
        """The mean variance of the predictions at these rows, in units of one fitted row's."""
        terms = _terms(self.model.coordinates(x), self.model.pairs)
        return float(np.mean(((terms @ self.inverse) ** 2).sum(axis=1)))


def _terms(u: Floats, pairs: Ints) -> Floats:
    return np.column_stack([np.ones(len(u)), u, u[:, pairs[0]] * u[:, pairs[1]]])


def regressed(x: Floats, values: Floats, centre: Floats, axes: Ints, steps: Floats) -> Regression | None:
    """By least squares; None if the rows do not determine every term."""
    pairs = product_pairs(len(axes), True)
    terms = _terms((x - centre)[:, axes] / steps, pairs)
    sizes = np.abs(terms).max(axis=0)
    if not sizes.all() or np.linalg.matrix_rank(terms / sizes, 1e-8) < terms.shape[1]:
        return None
    inverse = np.linalg.pinv(terms / sizes) / sizes[:, None]
    fitted, own = inverse @ values, (terms * inverse.T).sum(axis=1)
    misses = (values - terms @ fitted) / np.maximum(1 - own, 1e-9)[:, None]
    linear, products = np.split(fitted[1:], [len(axes)])
    model = Quadratic(centre, axes, steps, fitted[0], linear, pairs, products)
    return Regression(model, np.sqrt((misses**2).mean(axis=0)), inverse)
