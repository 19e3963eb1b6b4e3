"""A Bayesian ridge regression in which each variable has a curve of its own, and the curves add up."""

import numpy as np

from reportgen.core.arrays import Bools, Floats

MANY_ROWS = 200  # from which a curve is of degree 5, and not 3
RIDGES = np.geomspace(1e-8, 1e3, 12)


class Additive:
    """Numbers lie in about 0 to 1, a choice is any code, and a blank is NaN. `pair` may also interact."""

    def __init__(self, x: Floats, y: Floats, is_choice: Bools, pair: list[int]) -> None:
        self._levels = [
            np.unique(own) if choice else None for own, choice in zip(x.T, is_choice, strict=True)
        ]
        self._pair, self._mean, self._degree = pair, y.mean(), 5 if len(x) >= MANY_ROWS else 3
        terms = self._terms(x)
        self._centre = terms.mean(axis=0)
        left, sizes, right = np.linalg.svd(terms - self._centre, full_matrices=False)
        along, kept = left.T @ (y - self._mean), sizes[:, None] ** 2 / (sizes[:, None] ** 2 + RIDGES)
        residuals = (y - self._mean)[:, None] - left @ (kept * along[:, None])
        errors = residuals / np.maximum(1 - 1 / len(y) - left**2 @ kept, 1e-9)
        best = int((errors**2).sum(axis=0).argmin())
        self.errors: Floats = errors[:, best]  # of each row, when it is predicted from the others
        self._weights = right.T @ (sizes * along / (sizes**2 + RIDGES[best]))
        self._axes = right
        self._root = right * (self.errors.std() / np.sqrt(sizes**2 + RIDGES[best]))[:, None]

    def _terms(self, x: Floats) -> Floats:
        curves = [
            np.nan_to_num(np.polynomial.legendre.legvander(2 * own - 1, self._degree)[:, 1:])
            if levels is None
            else 1.0 * (own[:, None] == levels)
            for own, levels in zip(x.T, self._levels, strict=True)
        ]
        if self._pair:
            one, other = (curves[j][:, : 2 if self._levels[j] is None else None] for j in self._pair)
            curves.append((one[:, :, None] * other[:, None]).reshape(len(x), -1))
        return np.hstack([*curves, np.isnan(x)])

    def draw(self, x: Floats, count: int, generator: np.random.Generator) -> Floats:
        """(count, rows) functions that the data leave possible, in mirrored pairs."""
        # Through the axes and back, since their signs are arbitrary.
        shifts = generator.normal(size=(count // 2, len(self._weights))) @ self._axes.T @ self._root
        weights = self._weights + np.vstack([shifts, -shifts])
        return np.asarray(self._mean + weights @ (self._terms(x) - self._centre).T)
