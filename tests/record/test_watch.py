"""Watching an objective, driven by the libraries themselves."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import optuna
import pytest
from scipy import optimize

import reportgen
from reportgen import Recorder, Variable, explain

BOUNDS = [(-2, 3)] * 3
DE = {"maxiter": 3, "popsize": 5, "rng": 1}


def cost(x, shift=0.0):
    return 0.1 * x[0] ** 2 + 20 * (x[1] - 1) ** 2 + 0.1 * x[2] ** 2 + shift


def only_run(recorder):
    (recording,) = recorder.recordings()
    (run,) = recording.runs
    assert recording.by_trial
    return run


def check_page(recorder, best, driver, exact=True):
    explanation = explain(recorder)
    assert explanation.best().fitness == pytest.approx(best)
    rows = explanation.table("importance").to_pylist()
    assert max(rows, key=lambda row: row["share"])["variable"] == driver
    assert (explanation._how.objective is not None) == exact


@pytest.mark.parametrize(
    "search",
    [
        lambda f: optimize.minimize(f, [2, 2, 2], args=(0.0,)),
        lambda f: optimize.dual_annealing(f, BOUNDS, maxiter=10, rng=1),
        lambda f: optimize.basinhopping(f, [2, 2, 2], niter=2, rng=1),
        lambda f: optimize.shgo(f, BOUNDS),
        lambda f: optimize.direct(f, BOUNDS, maxfun=100),
        lambda f: optimize.differential_evolution(f, BOUNDS, vectorized=True, updating="deferred", **DE),
    ],
)
def test_scipy(search, tmp_path):
    recorder = Recorder(tmp_path, maximise=False)
    result, run = search(recorder.watch(cost)), only_run(recorder)
    np.testing.assert_allclose(run.fitness, cost(run.x.T))
    assert run.fitness.min() == pytest.approx(result.fun, abs=1e-6)


def test_a_square_batch_from_scipy_is_in_columns(tmp_path):
    recorder = Recorder(tmp_path, maximise=False)
    watched = recorder.watch(cost)
    optimize.differential_evolution(
        watched, [(0, 1)] * 5, popsize=1, maxiter=2, vectorized=True, updating="deferred"
    )
    run = only_run(recorder)
    np.testing.assert_allclose(run.fitness, cost(run.x.T))


def test_threads_mutation_exceptions_and_a_cut_file(tmp_path):
    error = ValueError("mine")

    def spoil(x):
        value, x[:] = x[0], -1
        if value == 7:
            raise error
        return value

    recorder = Recorder(tmp_path, maximise=False)
    watched = recorder.watch(spoil)
    with ThreadPoolExecutor(4) as pool:
        futures = [pool.submit(watched, np.array([n, 1.0])) for n in range(200)]
    assert futures[7].exception() is error
    with next(tmp_path.glob("*.trials")).open("ab") as file:
        file.write(b'\n{"x": {"x1')
    run = only_run(recorder)
    assert (sorted(run.x[:, 0]), run.failed) == (list(range(200)), 1)
    recorder.new_run()
    watched(np.array([1000, 2]))
    assert len(recorder.recordings()[0].runs) == 2


SCRIPT = """
import multiprocessing, sys, reportgen
from scipy.optimize import differential_evolution
recorder = reportgen.Recorder(maximise=False)
@recorder.watch
def cost(x):
    return (x**2).sum()
def outer(x):
    return cost(x)
if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
    spent = 0
    for f in (cost, outer):
        how = dict(maxiter=2, polish=False, workers=2, updating="deferred")
        spent += differential_evolution(f, [(-1, 1)] * 2, **how).nfev
    (recording,) = recorder.recordings()
    assert [len(run.x) for run in recording.runs] == [spent]
    from reportgen.record.replay import Replay
    assert Replay(cost, recording).reproduces(recording)
"""


@pytest.mark.slow
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_process_pools_without_a_folder(method, tmp_path):
    (tmp_path / "search.py").write_text(SCRIPT)
    subprocess.run([sys.executable, "search.py", method], cwd=tmp_path, check=True, timeout=120)


@pytest.mark.slow
def test_nevergrad_keywords_with_checks_unrecorded(tmp_path):
    ng = pytest.importorskip("nevergrad")

    def loss(a, b, metal):
        return cost([a, b, {"tin": 0, "iron": 1}[metal]])

    numbers = {name: ng.p.Scalar(lower=-2, upper=3) for name in "ab"}
    space = ng.p.Instrumentation(**numbers, metal=ng.p.Choice(["tin", "iron"]))
    space.random_state.seed(1)
    recorder = Recorder(tmp_path)
    result = ng.optimizers.TwoPointsDE(space, budget=120).minimize(recorder.watch(loss))
    check_page(recorder, loss(**result.kwargs), "b")
    assert len(only_run(recorder).x) == 120


@pytest.mark.slow
@pytest.mark.parametrize("batch", [None, 5])
def test_pygad(batch, tmp_path):
    pygad = pytest.importorskip("pygad")
    recorder = Recorder(tmp_path)
    watched = recorder.watch(lambda ga, x, index: -cost(np.transpose(x)))
    ga = pygad.GA(
        num_generations=6, num_parents_mating=6, fitness_func=watched, sol_per_pop=20, num_genes=3,
        fitness_batch_size=batch, random_seed=1, mutation_num_genes=1, suppress_warnings=True,
    )  # fmt: skip
    ga.run()
    check_page(recorder, max(ga.last_generation_fitness), "x2")


def test_optuna(tmp_path):
    def score(trial):
        rate = trial.suggest_float("rate", 1e-4, 1, log=True)
        if trial.suggest_categorical("kind", [None, "deep"]):
            trial.suggest_int("layers", 1, 4)
        if trial.number == 5:
            raise optuna.TrialPruned
        return np.nan if trial.number == 3 else rate

    recorder = Recorder(tmp_path)
    callback = recorder.optuna()
    for seed, trials in ((1, 20), (2, 1)):
        study = optuna.create_study(direction="maximize", sampler=optuna.samplers.RandomSampler(seed))
        study.optimize(score, n_trials=trials, callbacks=[callback])
    (recording,) = recorder.recordings()
    assert (recording.tool, recording.algorithm, recording.maximise) == ("Optuna", "Random", True)
    assert recording.variables == (
        Variable("rate", "real", 1e-4, 1, log=True),
        Variable("kind", "choice", choices=("None", "deep")),
        Variable("layers", "integer", 1, 4),
    )
    run, _ = recording.runs
    assert (len(run.x), run.failed) == (19, 1)
    np.testing.assert_array_equal(np.isnan(run.x[:, 2]), run.x[:, 1] == 0)


@pytest.mark.slow
def test_a_function_that_no_longer_gives_its_record_is_not_trusted():
    recorder, offset = reportgen.Recorder(variables=["a", "b"]), [0]
    watched = recorder.watch(lambda x: (x[0] - 0.3) ** 2 + offset[0] * (1 + x[1]))
    for x in np.random.default_rng(0).random((40, 2)):
        watched(x)
    offset[0] = 50
    result = reportgen.explain(recorder, maximise=False)
    assert result.table("answers")["variables"].to_pylist() == [["a"]]
    assert result.table("pairs")["extra_evaluations"].to_pylist() == [0]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_optunas_constraints_decide_the_best_trial():
    import optuna

    sampler = optuna.samplers.TPESampler(seed=0, constraints_func=lambda trial: [0.5 - trial.params["a"]])
    recorder, study = reportgen.Recorder(), optuna.create_study(sampler=sampler)
    study.optimize(lambda trial: trial.suggest_float("a", 0, 1), n_trials=25, callbacks=[recorder.optuna()])
    assert reportgen.explain(recorder).best() == study.best_params and study.best_params["a"] >= 0.5
