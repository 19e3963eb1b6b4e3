import numpy as np
import optuna
import pytest
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.problem import Problem
from pymoo.optimize import minimize

from reportgen import InputError, Recorder

X = np.array([[0.1, 0.2], [0.7, 0.4], [0.3, 0.9]])


def test_a_loop_of_populations_or_of_single_solutions(tmp_path):
    recorder = Recorder(tmp_path, maximise=False, constraint_names=["shear", "sag"])
    recorder.record(X, [3, 2, 1], X - 0.5)
    recorder.record(X + 1, [3, 2, 1])
    (run,) = recorder.recordings()[0].runs
    np.testing.assert_array_equal(run.constraints, np.vstack([X - 0.5, X * np.nan]))
    single = Recorder(tmp_path / "single", maximise=False)
    for x in X:
        single.record(x, x.sum(), x - 0.5)
    np.testing.assert_array_equal(single.recordings()[0].runs[0].constraints, X - 0.5)
    assert Recorder(tmp_path).recordings()[0].constraint_names == ("shear", "sag")


@pytest.mark.parametrize("names", [None, ["shear"]])
def test_a_lone_value_is_a_sum_unless_it_is_named(tmp_path, names):
    recorder = Recorder(tmp_path, maximise=False, constraint_names=names)
    recorder.record(X, [3, 2, 1], [-1, 0, 2])
    (run,) = recorder.recordings()[0].runs
    assert run.violation.tolist() == [0, 0, 2]
    assert run.constraints.tolist() == [[-1], [0], [2]] if names else run.constraints is None


class Ring(Problem):
    def __init__(self):
        super().__init__(n_var=2, n_ieq_constr=1, n_eq_constr=1, xl=0.0, xu=1.0)

    def _evaluate(self, x, out, *args, **kwargs):
        out |= {"F": x.sum(axis=1), "G": 0.2 - x[:, 0], "H": x[:, 1] - 0.5}


@pytest.mark.parametrize("offspring", [False, True])
def test_pymoo(tmp_path, offspring):
    recorder = Recorder(tmp_path, constraint_names=["wide", "level"])
    minimize(Ring(), GA(8), ("n_gen", 4), seed=1, callback=recorder.pymoo(offspring=offspring))
    (recording,) = recorder.recordings()
    assert recording.constraint_names == ("wide", "level (above)", "level (below)")
    (run,) = recording.runs
    a, b = run.x.T
    np.testing.assert_allclose(run.constraints, np.column_stack([0.2 - a, b - 0.5001, 0.4999 - b]))
    np.testing.assert_allclose(np.maximum(run.constraints, 0).sum(axis=1), run.violation)


def optimise_with_optuna(recorder):
    sampler = optuna.samplers.TPESampler(seed=0, constraints_func=lambda t: [t.params["a"] - 0.5, -1])
    study = optuna.create_study(sampler=sampler)
    study.optimize(lambda t: t.suggest_float("a", 0, 1), n_trials=6, callbacks=[recorder.optuna()])


@pytest.mark.filterwarnings("ignore")
def test_optuna(tmp_path):
    recorder = Recorder(tmp_path, constraint_names=["memory", "time"])
    optimise_with_optuna(recorder)
    (recording,) = recorder.recordings()
    assert recording.constraint_names == ("memory", "time")
    (run,) = recording.runs
    np.testing.assert_array_equal(run.constraints, np.column_stack([run.x - 0.5, -np.ones(6)]))


@pytest.mark.filterwarnings("ignore")
def test_a_wrong_count_of_names(tmp_path):
    with pytest.raises(InputError, match="constraint_names has 3 names"):
        Recorder(tmp_path, constraint_names=["a", "b", "c"]).record(X, [3, 2, 1], X)


@pytest.mark.parametrize(
    "search",
    [lambda recorder: minimize(Ring(), GA(8), ("n_gen", 2), callback=recorder.pymoo()), optimise_with_optuna],
)
def test_a_callback_warns_of_a_wrong_count_of_names(tmp_path, search):
    with pytest.warns(RuntimeWarning, match="constraint_names has 3 names"):
        search(Recorder(tmp_path, constraint_names=["a", "b", "c"]))
