"""The draws of the models behind importance."""

import numpy as np
import pytest

from reportgen.numerics.additive import Additive
from reportgen.numerics.anova_process import Process, Space

GRID = np.stack(np.meshgrid(*[np.linspace(0, 1, 9)] * 2), axis=-1).reshape(-1, 2)


def test_the_order_of_the_rows_changes_no_draw_of_a_sum():
    """The design is symmetric, so singular values tie, and last digits would choose among their vectors."""
    designs = (np.random.default_rng(seed).permutation(GRID[::2]) for seed in range(5))
    models = (Additive(x, np.sin(9 * x).sum(axis=1), np.zeros(2, bool), []) for x in designs)
    first, *rest = (model.draw(GRID, 40, np.random.default_rng(0)) for model in models)
    assert np.abs(rest - first).max() < 0.01 * first.std(axis=0).mean()


def test_a_process_draws_with_the_posteriors_covariance():
    space, parameters = Space(np.zeros(2, bool), np.zeros(2, bool)), np.array([[-4.0, -6], [0, 0], [0, 0]])
    x, points = GRID[::17], GRID[1::8]
    model = Process(space, x, x.sum(axis=1), (0, 1), parameters, 0.0)
    cross, own = model.kernel(points, x), model.kernel(x, x) + np.exp(-4) * np.eye(5)
    expected = model.kernel(points, points) - cross @ np.linalg.solve(own, cross.T)
    found = np.cov(model.draw(points, 200_000, np.random.default_rng(0)).T)
    assert found == pytest.approx(expected, abs=0.02 * expected.max())
