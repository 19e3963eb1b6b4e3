"""A model's draws must not hang on last digits, which differ between processors."""

import numpy as np
import pytest

from reportgen.numerics.additive import Additive
from reportgen.numerics.anova_process import Process, Space

GRID = np.stack(np.meshgrid(*[np.linspace(0, 1, 9)] * 2), axis=-1).reshape(-1, 2)


def process(x):
    space, parameters = Space(np.zeros(2, bool), np.zeros(2, bool)), np.array([[-4.0, -6], [0, 0], [0, 0]])
    return Process(space, x, x.sum(axis=1), (0, 1), parameters, 0.0)


def additive(x):
    return Additive(x, np.sin(9 * x).sum(axis=1), np.zeros(2, bool), [])


@pytest.mark.parametrize("model", [process, additive])
def test_the_order_of_the_rows_changes_no_draw(model):
    """The design is symmetric, so pivots and singular values tie."""
    x = GRID[::2]
    orders = (np.random.default_rng(seed).permutation(len(x)) for seed in range(5))
    first, *rest = (model(x[order]).draw(GRID, 40, np.random.default_rng(0)) for order in orders)
    assert np.abs(rest - first).max() < 0.01 * first.std(axis=0).mean()


def test_the_draws_have_the_posteriors_covariance():
    model, points = process(GRID[::17]), GRID[1::8]
    cross, own = model.kernel(points, model.x), model.kernel(model.x, model.x) + np.exp(-4) * np.eye(5)
    expected = model.kernel(points, points) - cross @ np.linalg.solve(own, cross.T)
    found = np.cov(model.draw(points, 200_000, np.random.default_rng(0)).T)
    assert found == pytest.approx(expected, abs=0.02 * expected.max())
