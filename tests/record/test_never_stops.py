"""Recording never stops a search."""

import resource
import shutil
import warnings

import numpy as np
import optuna
import pytest
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from scipy.optimize import differential_evolution

from reportgen import Recorder

FAILURES = [
    *({"status": status} for status in ("fail", "new", "running", "suspended")),
    {"status": "fail", "loss": 0},
    {"loss": None},
    {"objective": "F_memory"},
    "F",
    None,
    (None, [0, 0]),
    (np.inf, {"cause": "memory"}),
    np.ma.masked,
    ValueError("returned"),
]


def only_run(recorder):
    return recorder.recordings()[0].runs[0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("failure", FAILURES, ids=repr)
def test_a_tools_failure_is_a_failed_evaluation(tmp_path, failure):
    recorder = Recorder(tmp_path, maximise=False)
    watched = recorder.watch(lambda x: failure if x["a"] % 2 == 0 else {"loss": x["a"], "status": "ok"})
    assert [watched({"a": a}) is failure for a in range(8)] == [True, False] * 4
    assert (only_run(recorder).failed, np.nanmin(only_run(recorder).fitness)) == (4, 1)


def test_a_batch_fails_as_a_whole_or_in_part(tmp_path):
    recorder, x = Recorder(tmp_path, maximise=False), np.arange(6.0).reshape(3, 2)
    results = iter([[3, None, {"status": "fail", "loss": 0}], None, np.ma.array([0, 4, 5], mask=[1, 0, 0])])
    watched = recorder.watch(lambda x: next(results))
    for shift in range(3):
        watched(x + shift)
    run = only_run(recorder)
    assert (run.failed, run.x.shape[1], np.nanmin(run.fitness)) == (6, 2, 3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("failure", [None, {"objective": "F"}, (None, {}), ("F", "F"), [1, None]], ids=repr)
def test_a_failure_among_several_objectives(tmp_path, failure):
    recorder = Recorder(tmp_path, objectives=["a", "b"], maximise=False)
    watched = recorder.watch(lambda x: failure if x[0] == 2 else (x[0], -x[0]))
    for n in range(6):
        watched([n, 1])
    assert only_run(recorder).failed == 1


@pytest.mark.parametrize(("odd", "message"), [([1, 2], "2 numbers"), ("good", "real number")])
def test_an_odd_result_warns_once_and_is_passed_on(tmp_path, odd, message):
    watched = Recorder(tmp_path).watch(lambda x: odd)
    with pytest.warns(RuntimeWarning, match=message) as told:
        assert all(watched([n, 2, 3]) is odd for n in range(3))
    assert len(told) == 1


def test_not_even_where_warnings_are_errors(tmp_path, capsys):
    with warnings.catch_warnings(action="error"):
        assert Recorder(tmp_path).watch(lambda: 4)() == 4
    assert "holds no solution" in capsys.readouterr().err


@pytest.mark.parametrize(
    "search",
    [
        lambda r: differential_evolution(r.watch(np.sum), [(0, 1)] * 2, maxiter=3),
        lambda r: differential_evolution(np.sum, [(0, 1)] * 2, maxiter=3, callback=r.scipy()),
        lambda r: minimize(get_problem("sphere"), GA(8), ("n_gen", 3), callback=r.pymoo()),
        lambda r: optuna.create_study().optimize(
            lambda t: t.suggest_float("a", 0, 1), 3, callbacks=[r.optuna()]
        ),
        lambda r: [r.record([[1, 2], [3, n]], [1, 2]) for n in range(3)],
    ],
)
def test_a_folder_that_cannot_be_written_warns_once(tmp_path, search):
    recorder = Recorder(tmp_path / "runs")
    shutil.rmtree(recorder.path)
    with pytest.warns(RuntimeWarning, match="could not record") as told:
        search(recorder)
    assert sum("could not record" in str(each.message) for each in told) == 1


def test_recording_goes_on_once_a_full_disk_has_room(tmp_path):
    recorder, x = Recorder(tmp_path, maximise=False), np.random.default_rng(0).random((4, 9, 2))
    recorder.record(x[0], x[0, :, 0])
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.warns(RuntimeWarning, match="File too large"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (next(tmp_path.iterdir()).stat().st_size + 50, limits[1]))
        try:
            recorder.record(x[1], x[1, :, 0])
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    for population in x[2:]:
        recorder.record(population, population[:, 0])
    np.testing.assert_array_equal(only_run(recorder).x, x[[0, 2, 3]].reshape(-1, 2))
