"""What a user's function may return, and how its module is loaded."""

import numpy as np
import pytest
from support import write_study

from reportgen.core.errors import InputError, ObjectiveError
from reportgen.core.variables import Variable, numbered
from reportgen.pipeline.identity import trajectory_key
from reportgen.problems.build import build_objective
from reportgen.problems.own import OwnObjective
from reportgen.study.load import load_study

VARIABLES = numbered(2, "real", 0, 9)
X = np.array([[1.0, 2], [3, 5], [8, 1]])


def first(x):
    return x.T[0]


def pair(folder, source="def cost(x): return 0", extra="", **files):
    text = f'[[problems]]\nobjective = "own.py:cost"\n{extra}\nvariables = {{ a = [0, 9], b = [0, 9] }}'
    return load_study(str(write_study(folder, text, own=source, **files))).pairs[0]


@pytest.mark.parametrize("buffer", [np.zeros(1), [0.0], {0: 0.0}])
def test_a_function_may_refill_one_buffer(buffer):
    def refill(x):
        buffer[0] = x[0]
        return buffer

    function = first if isinstance(buffer, dict) else refill
    result = OwnObjective(function, VARIABLES, constraints=refill)(X)
    assert result.fitness.tolist() == result.constraints[:, 0].tolist() == [1, 3, 8]


@pytest.mark.parametrize("vectorised", [False, True])
def test_a_dictionary_names_the_constraints(vectorised):
    def limits(x):
        return {"shear": x.T[0] - 2, "sag": -x.T[1]}

    objective = OwnObjective(first, VARIABLES, vectorised=vectorised, constraints=limits)
    assert objective(X).constraints.tolist() == [[-1, -2], [1, -5], [6, -1]]
    assert objective.constraint_names == ("shear", "sag")


def test_names_count_rather_than_their_order_and_one_nan_stands_for_all():
    results = iter([{"p": 1, "q": 2}, float("nan"), {"q": 4, "p": 3}, {"p": 1}])
    objective = OwnObjective(first, VARIABLES, constraints=lambda x: next(results))
    np.testing.assert_array_equal(objective(X).constraints, [[1, 2], [np.nan, np.nan], [3, 4]])
    with pytest.raises(ObjectiveError, match="p and q for one solution, and p for another"):
        objective(X[:1])


def test_the_wrong_number_of_names_is_refused_at_the_first_call(tmp_path):
    source = "def cost(x): return 0\ndef limits(x): return [1, 2, 3]"
    problem = pair(tmp_path, source, 'constraints = "own.py:limits"\nconstraint_names = ["p", "q"]').problem
    with pytest.raises(ObjectiveError, match=r"line 2: .* 3 values, but 'constraint_names' has 2 names"):
        build_objective(problem)(X[:1])


def test_an_exception_names_its_input():
    variables = [Variable("w", "real", 0, 1), Variable("m", "choice", choices=("al", "steel"))]
    objective = OwnObjective(lambda x: {"al": 1}[x[1]], variables)
    with pytest.raises(ObjectiveError, match=r"The input was w = 0\.123456789012, m = steel\."):
        objective(np.array([[0.5, 0], [0.123456789012, 1]]))


def test_an_objective_may_start_a_spawn_pool(tmp_path):
    source = """
import multiprocessing
def square(v): return v * v
def cost(x):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return sum(pool.map_async(square, x.tolist()).get(60))
"""
    problem = pair(tmp_path, source, 'constraints = "other.py:g"', other="def g(x): return -1").problem
    assert build_objective(problem)(X[:1]).fitness == [5]


def test_two_studies_modules_of_one_name_stay_apart(tmp_path):
    source = "def cost(x):\n    from helper import K\n    return K"
    one, two = (pair(tmp_path / str(k), source, helper=f"K = {k}").problem for k in (1, 2))
    assert [build_objective(problem)(X[:1]).fitness[0] for problem in (one, two, one)] == [1, 2, 1]


def test_only_a_limit_that_skips_changes_which_runs_these_are(tmp_path):
    keys = ["", "time_limit = 5", 'on_error = "skip"', 'time_limit = 5\non_error = "skip"']
    plain, limited, skipping, both = (trajectory_key(pair(tmp_path, extra=extra)) for extra in keys)
    assert plain == limited == skipping != both


@pytest.mark.parametrize(
    ("extra", "words"),
    [("time_limit = 0", "above 0"), ('time_limit = "1 min"', "seconds"), ('on_error = "skp"', "'skip'")],
)
def test_bad_limits_are_refused(tmp_path, extra, words):
    with pytest.raises(InputError, match=words):
        pair(tmp_path, extra=extra)
