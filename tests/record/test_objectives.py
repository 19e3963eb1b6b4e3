"""Recording runs with several objectives."""

import numpy as np
import optuna
import pytest
from deap import base
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.optimize import minimize
from pymoo.problems import get_problem

from reportgen import InputError, Recorder, explain
from reportgen.core.goals import Goal
from reportgen.core.read_options import ReadOptions
from reportgen.record.replay import Replay

X = np.random.default_rng(0).random((12, 2))
VALUES = np.c_[X.sum(axis=1), X.prod(axis=1)]
COST_AND_LIFT = (Goal("cost"), Goal("lift", True))


@pytest.fixture
def recorder(tmp_path):
    return Recorder(tmp_path, objectives=["cost", "lift"], maximise=[False, True])


def test_generations_and_lone_solutions(recorder):
    recorder.record(X, VALUES)
    recorder.record(X[0], [1.0, np.inf])
    (recording,) = recorder.recordings()
    (run,) = recording.runs
    assert recording.objectives == COST_AND_LIFT and run.failed == 1 and np.isnan(run.fitness[-1])
    np.testing.assert_array_equal(run.objectives[:-1], VALUES)
    (alone,) = recorder.recordings(ReadOptions(fitness="cost"))
    assert not alone.objectives and alone.runs[0].fitness[-1] == 1


def test_nsga2_gives_a_site_that_respects_the_constraints(tmp_path):
    problem, recorder = get_problem("welded_beam"), Recorder(tmp_path / "runs")
    minimize(problem, NSGA2(pop_size=20), ("n_gen", 15), seed=1, callback=recorder.pymoo())
    result = explain(recorder, out=tmp_path / "report")
    front = result.table("front").to_pydict()
    values, limits = problem.evaluate(np.array(front["x"]))
    assert (limits <= 0).all() and (tmp_path / "report/site/index.html").is_file()
    np.testing.assert_allclose(front["objectives"], values)
    assert recorder.recordings()[0].objectives == (Goal("f1"), Goal("f2"))


def test_pymoo_gets_only_maximised_signs_turned_back(recorder):
    result = minimize(get_problem("zdt1"), NSGA2(pop_size=8), ("n_gen", 2), callback=recorder.pymoo())
    np.testing.assert_array_equal(
        recorder.recordings()[0].runs[0].objectives[-8:], result.pop.get("F") * [1, -1]
    )
    with pytest.warns(RuntimeWarning, match="3 objectives, but the recorder has 2"):
        minimize(get_problem("dtlz2"), NSGA2(pop_size=8), ("n_gen", 2), callback=recorder.pymoo())


def test_deap_weights_give_the_directions(tmp_path):
    weighed = type("Weighed", (base.Fitness,), {"weights": (-1.0, 2.0)})
    population = [
        type("Individual", (list,), {"fitness": weighed(tuple(v))})(x) for x, v in zip(X, VALUES, strict=True)
    ]
    recorder = Recorder(tmp_path)
    recorder.record(population, [individual.fitness.values for individual in population])
    assert recorder.recordings()[0].objectives == (Goal("f1"), Goal("f2", True))


@pytest.mark.parametrize(
    ("function", "calls"),
    [
        (lambda x: (x.sum(), x.prod()), X),
        (lambda x: {"lift": x.prod(), "cost": x.sum()}, X),
        (lambda x: np.c_[x.sum(axis=1), x.prod(axis=1)], np.split(X, 6)),
        (lambda x: (x.sum(axis=1), x.prod(axis=1)), np.split(X, 6)),
    ],
)
def test_a_watched_function_is_recorded_and_replayed(recorder, function, calls):
    watched = recorder.watch(function)
    for x in calls:
        watched(x)
    (recording,) = recorder.recordings()
    np.testing.assert_array_equal(recording.runs[0].objectives, VALUES)
    for options in ({}, {"objectives": ["lift", "cost"]}, {"fitness": "lift"}):
        (chosen,) = recorder.recordings(ReadOptions(**options))
        assert Replay(watched, chosen).reproduces(chosen)


@pytest.mark.filterwarnings("ignore")
def test_optuna_callback(tmp_path):
    study, recorder = optuna.create_study(directions=["minimize", "maximize"]), Recorder(tmp_path)
    study.set_metric_names(["cost", "lift"])
    study.optimize(
        lambda trial: (trial.suggest_float("a", 0, 1), trial.number or np.nan),
        5,
        callbacks=[recorder.optuna()],
    )
    (recording,) = recorder.recordings()
    assert recording.objectives == COST_AND_LIFT and recording.runs[0].failed == 1
    assert recording.runs[0].objectives[1:].tolist() == [trial.values for trial in study.trials[1:]]


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda recorder: recorder.record(X, VALUES[:, 0]), "2 objectives"),
        (lambda recorder: recorder.record(X, np.ones((12, 3))), "2 objectives"),
        (lambda recorder: recorder.scipy(), "1 objective, but"),
        (lambda recorder: Recorder(recorder.path).record(X, VALUES), r"Recorder\(objectives="),
        (lambda recorder: Recorder(recorder.path).record(X, VALUES[:, 0]), "the objectives cost and lift"),
        (lambda recorder: Recorder(recorder.path, objectives=["cost"]), "2 to 10"),
        (lambda recorder: Recorder(recorder.path, objectives=list("abcdefghijk")), "2 to 10"),
        (lambda recorder: Recorder(recorder.path, objectives=["a", "b"], maximise=[True] * 3), "3 values"),
    ],
)
def test_bad_input(recorder, act, message):
    recorder.record(X, VALUES)
    with pytest.raises(InputError, match=message):
        act(recorder)


def test_watch_warns_of_another_number_of_objectives(recorder):
    with pytest.warns(RuntimeWarning, match="has 2 objectives"):
        recorder.watch(np.sum)(X[0])
    with pytest.warns(RuntimeWarning, match=r"Recorder\(objectives="):
        Recorder(recorder.path).watch(np.sqrt)(X[0])
