"""The work of tuning a surrogate has a limit."""

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor

from reportgen.numerics.models import Data, gaussian_process


def rippled_bowl(rows, features):
    x = np.random.default_rng(0).uniform(-1, 1, (rows, features))
    cost = x[:, 0] ** 2 + np.sin(3 * x[:, 1]) + 0.02 * np.abs(x).sum(axis=1)
    return Data(x, cost, np.ones(rows), np.arange(rows) % 4)


def test_a_process_of_thirty_variables_is_tuned_in_few_steps_and_still_predicts(monkeypatch):
    calls, likelihood = [], GaussianProcessRegressor.log_marginal_likelihood

    def counted(self, *arguments, **keywords):
        calls.append(keywords.get("eval_gradient", False))
        return likelihood(self, *arguments, **keywords)

    monkeypatch.setattr(GaussianProcessRegressor, "log_marginal_likelihood", counted)
    data = rippled_bowl(100, 30)
    errors = gaussian_process(data).held_out - data.cost
    assert 0 < sum(calls) <= 60
    assert errors.std() < 0.15 * data.cost.std()
