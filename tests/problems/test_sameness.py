import numpy as np
import pytest
from changed_objective import NOISES, PACES, is_flagged

from reportgen.core.objective import Evaluation
from reportgen.core.variables import numbered
from reportgen.problems.own import OwnObjective
from reportgen.problems.sameness import has_changed

X = np.random.default_rng(0).uniform(-5, 5, (12, 2))
F = (X**2).sum(axis=1)


def own(function, **more):
    return OwnObjective(function, numbered(2, "real", -5, 5), **more)


@pytest.mark.parametrize("noise", NOISES)
def test_noise_is_no_change(noise):
    assert sum(is_flagged(seed, PACES["quick"], NOISES[noise]) for seed in range(15)) == 0


@pytest.mark.parametrize(("pace", "shift"), [("quick", 2), ("slow", 12)])
def test_a_shift_is_seen_through_noise(pace, shift):
    assert all(is_flagged(seed, PACES[pace], NOISES["normal"], lambda f: f + shift) for seed in range(15))


def test_a_steady_objective_is_called_once_at_each_solution():
    calls = []
    assert not has_changed(own(lambda x: calls.append(x) or x @ x), X, Evaluation(F))
    assert len(calls) == len(X)


@pytest.mark.parametrize(
    ("function", "stored", "expected"),
    [
        (lambda x: np.float32(x @ x), F, False),
        (lambda x: 1e-300 * (x @ x + 0.01), 1e-300 * F, True),
        (lambda x: 1e9 + x @ x + 1, 1e9 + F, True),
        (lambda x: x @ x + (x[0] == X[3, 0]), F, True),
        (lambda x: np.nan if x[0] > 0 else x @ x, F, True),
        (lambda x: x @ x, np.where(X[:, 0] > 0, np.nan, F), False),
        (lambda x: x @ x, F * np.nan, True),
        (lambda x: np.nan, F * np.nan, False),
    ],
)
def test_what_counts_as_a_change(function, stored, expected):
    assert has_changed(own(function), X, Evaluation(stored)) == expected


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        (lambda x: {"b": x[1] - 9, "a": x[0] - 9}, False),
        (lambda x: {"a": x[0] - 9, "b": x[1] - 8}, True),
        (lambda x: {"a": x[0] - 9}, True),
        (None, True),
    ],
)
def test_constraints_count_though_they_hold(limits, expected):
    objective, stored = own(lambda x: x @ x, constraints=limits), Evaluation.constrained(F, X - 9)
    assert has_changed(objective, X, stored, constraint_names=("a", "b")) == expected
