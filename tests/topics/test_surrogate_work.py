"""The work of tuning a surrogate has a limit."""

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor

from reportgen.numerics.models import Data, gaussian_process


def worse_of_two(rows, features):
    """As a place on a front is."""
    x = np.random.default_rng(0).uniform(-1, 1, (rows, features))
    cost = np.maximum(x[:, 0] ** 2, np.sin(3 * x[:, 1])) + 0.1 * (x**2).sum(axis=1)
    return Data(x, cost, np.ones(rows), np.arange(rows) % 4)


def test_a_process_of_thirty_variables_is_tuned_in_few_steps_and_still_predicts(monkeypatch):
    calls, likelihood = [], GaussianProcessRegressor.log_marginal_likelihood

    def counted(self, *arguments, **keywords):
        calls.append(keywords.get("eval_gradient", False))
        return likelihood(self, *arguments, **keywords)

    monkeypatch.setattr(GaussianProcessRegressor, "log_marginal_likelihood", counted)
    data = worse_of_two(150, 30)
    errors = gaussian_process(data).held_out - data.cost
    # Left to converge, it takes 213 steps, and its errors are 0.47 of the deviation.
    assert 0 < sum(calls) <= 60
    assert errors.std() < 0.5 * data.cost.std()
