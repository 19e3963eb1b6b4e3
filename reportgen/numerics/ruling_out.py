"""How large an effect the trials leave possible, for a column that the model left out."""

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.selection import Selection

SUPPOSED = 0.2  # of the variance
LENGTH = 0.5  # of a number's range
DRAWS = 200
SURE = 0.95


class LeftOut:
    """Supposes that a column has a large effect, and sees how much of that survives the trials.

    The effect is in equal parts its own, joint with any one other column, and joint with all the model's.
    It is measured at the points `bases`.
    """

    def __init__(self, selection: Selection, bases: Floats, deviation: float) -> None:
        """`deviation` is that of the costs."""
        self._process = process = selection.process
        self._warp, self._bases, self._deviation = selection.warp, bases, deviation
        self._points = np.vstack([process.x, bases, bases])
        self._alike = np.array([self._correlation(j, own) for j, own in enumerate(self._points.T)])
        self._with_model = self._alike[list(process.columns)].prod(axis=0)
        self._covariance = np.linalg.inv(process.inverse)
        self._level = process.kernel(bases, process.x) @ process.inverse @ process.y

    def _correlation(self, column: int, values: Floats) -> Floats:
        """Matérn 3/2, as in the model."""
        gaps = self._process.space.apart(column, values, values) * 3**0.5 / LENGTH
        return np.asarray((1 + gaps) * np.exp(-gaps))

    def possible_share(self, column: int) -> float:
        """An upper bound on its total Sobol index: the share of the variance that it has any part in."""
        process, generator, rows = self._process, np.random.default_rng(0), len(self._process.x)
        tried, applies = np.unique(process.x[:, column]), np.ones(len(self._bases), bool)
        if process.space.is_conditional[column]:
            tried, applies = tried[~np.isnan(tried)], ~np.isnan(self._bases[:, column])
        if len(tried) < 2 or not applies.any():
            return np.inf
        picks = generator.integers(len(tried), size=(2, len(self._bases)))
        if not process.space.is_choice[column] and not np.isnan(tried).any():
            # Evenly over its range, wherever the trials crowd.
            picks = np.abs(generator.uniform(tried[0], tried[-1], (*picks.shape, 1)) - tried).argmin(axis=2)
        # Two equal values would tell nothing, so they are made to differ, and the result allows for that.
        differing = np.mean(picks[0] != picks[1])
        picks[1] = np.where(picks[0] == picks[1], (picks[1] + 1) % len(tried), picks[1])

        own = self._correlation(column, np.concatenate([process.x[:, column], tried[picks.ravel()]]))
        with_one = (self._alike.sum(axis=0) - self._alike[column]) / max(len(self._alike) - 1, 1)
        prior = own * (1 + with_one + self._with_model) / 3
        prior *= SUPPOSED / max(1 - own[rows:, rows:].mean(), 0.1)
        cross = prior[:rows, rows:]
        weights = np.linalg.solve(self._covariance + prior[:rows, :rows], cross).T
        left = prior[rows:, rows:] - weights @ cross
        root = np.linalg.cholesky(left + 1e-6 * np.eye(len(left)))
        effects = weights @ process.y + generator.normal(size=(DRAWS, len(left))) @ root.T
        change = np.subtract(*np.split(effects, 2, axis=1))
        in_cost = self._warp.undone(self._level + change / 2) - self._warp.undone(self._level - change / 2)
        # It must be small on the model's scale, which may be logarithmic, and on the user's.
        squares = np.square([change, in_cost / self._deviation])[..., applies].mean(axis=2)
        return float(np.quantile(squares, SURE, axis=1).max() * differing / 2)
