"""Logs that the real tools write."""

import cma
import ioh
import numpy as np
import optuna
import pytest

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read.sources import read_frame

optuna.logging.set_verbosity(optuna.logging.ERROR)


def tuning(trial):
    rate = trial.suggest_float("rate", 1e-5, 1, log=True)
    trial.suggest_int("layers", 1, 8)
    trial.suggest_categorical("bias", [True, False])
    trial.suggest_categorical("features", ["sqrt", 0.5])
    if trial.suggest_categorical("optimizer", ["sgd", "adam"]) == "sgd":
        trial.suggest_float("momentum", 0, 1)
    trial.set_user_attr("epochs", trial.number % 7)
    if trial.number in (4, 9):
        trial.report(-99.0, 1)
        raise optuna.TrialPruned
    return float("nan") if trial.number == 6 else (np.log10(rate) + 3) ** 2


def study_of(objective, trials, **how):
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=1), **how)
    study.optimize(objective, trials)
    return study


@pytest.fixture(scope="module")
def study():
    study = study_of(tuning, 60)
    study.ask()
    return study


@pytest.mark.parametrize("route", ["csv", "sorted csv", "frame", "multi-index frame"])
def test_optuna(route, study, read):
    trials = study.trials_dataframe(multi_index=route.startswith("multi"))
    if route.endswith("csv"):
        recording = read((trials.sort_values("value") if route == "sorted csv" else trials).to_csv())
    else:
        (recording,) = read_frame(trials, ReadOptions())
    assert {variable.name: (variable.kind, variable.log) for variable in recording.variables} == {
        "bias": ("binary", False),
        "features": ("choice", False),
        "layers": ("integer", False),
        "momentum": ("real", False),
        "optimizer": ("choice", False),
        "rate": ("real", True),
    }
    (run,) = recording.runs
    kept = [trial for trial in study.trials if trial.state.name in ("COMPLETE", "FAIL")]
    np.testing.assert_array_equal(run.fitness, np.array([trial.value for trial in kept], float))
    np.testing.assert_array_equal(run.x[:, 3], [trial.params.get("momentum", np.nan) for trial in kept])
    labels = [recording.variables[4].choices[int(index)] for index in run.x[:, 4]]
    assert labels == [trial.params["optimizer"] for trial in kept]
    assert (run.failed, recording.coverage, recording.maximise) == (1, "full", False)
    assert {
        "2 pruned trials were counted, but gave no final result.",
        "1 running trial was left out.",
    } <= set(recording.notes)


def test_optuna_maximising_is_seen(read):
    study = study_of(lambda trial: -(trial.suggest_float("a", -5, 5) ** 2), 50, direction="maximize")
    assert read(study.trials_dataframe()).maximise


def test_optuna_with_two_objectives(read):
    study = study_of(lambda trial: [trial.suggest_float("a", 0, 1)] * 2, 8, directions=["minimize"] * 2)
    assert [goal.name for goal in read(study.trials_dataframe()).objectives] == ["values_0", "values_1"]
    recording = read(study.trials_dataframe(), fitness="values_1", maximise=False)
    assert [variable.name for variable in recording.variables] == ["a"]


def log_ioh(root, problems, **how):
    """Random search, a run on each problem; returns each run's points and raw fitness."""
    rng = np.random.default_rng(0)
    logger = ioh.logger.Analyzer(root=str(root), folder_name="ioh", algorithm_name="RS", **how)
    runs = []
    for problem in problems:
        problem.attach_logger(logger)
        bits = isinstance(problem, ioh.problem.IntegerSingleObjective)
        x = rng.integers(0, 2, (40, 8)) if bits else rng.uniform(-5, 5, (40, 3))
        runs.append((x, np.array([problem(row) for row in x]) - (0 if bits else problem.optimum.y)))
        problem.reset()
        problem.detach_logger()
    logger.close()
    return runs


def test_ioh_with_every_evaluation(tmp_path, read_all):
    problems = [ioh.get_problem(1, instance, 3) for instance in (1, 2, 1)]
    runs = log_ioh(tmp_path, problems, store_positions=True, triggers=[ioh.logger.trigger.ALWAYS])
    first, second = read_all(tmp_path)
    assert (first.algorithm, first.problem, second.problem) == ("RS", "Sphere-d3-i1", "Sphere-d3-i2")
    assert (first.coverage, len(first.runs)) == ("full", 2)
    np.testing.assert_allclose(first.runs[1].x, runs[2][0], atol=1e-6)
    np.testing.assert_allclose(first.runs[1].fitness, runs[2][1], atol=1e-8)
    assert "skipped" not in " ".join(first.notes)


def test_ioh_improvements_of_a_maximised_problem(tmp_path, read):
    ((_, fitness),) = log_ioh(
        tmp_path, [ioh.get_problem(1, 1, 8, ioh.ProblemClass.PBO)], store_positions=True
    )
    recording = read(tmp_path)
    assert (recording.maximise, recording.coverage) == (True, "improvements")
    assert recording.variables[0].kind == "binary"
    best, first = np.unique(np.maximum.accumulate(fitness), return_index=True)
    np.testing.assert_array_equal(recording.runs[0].fitness, best)
    np.testing.assert_array_equal(recording.runs[0].evaluations, first + 1)


def test_ioh_without_positions(tmp_path, read):
    ((_, fitness),) = log_ioh(tmp_path, [ioh.get_problem(1, 1, 3)])
    recording = read(tmp_path)
    assert (recording.data, recording.variables, recording.runs[0].budget) == ("curve", (), 40)
    np.testing.assert_allclose(recording.runs[0].fitness, np.unique(np.minimum.accumulate(fitness))[::-1])


def test_ioh_states_the_optimum_of_bbob_functions_only(tmp_path, read_all):
    log_ioh(tmp_path / "real", [ioh.get_problem(number, 1, 3) for number in range(1, 25)])
    stated = {
        (each.benchmark["bbob_function"], each.benchmark["optimum"]) for each in read_all(tmp_path / "real")
    }
    assert stated == {(number, 0) for number in range(1, 25)}
    log_ioh(tmp_path / "bits", [ioh.get_problem(1, 1, 8, ioh.ProblemClass.PBO)])
    (bits,) = read_all(tmp_path / "bits")
    assert bits.benchmark == {"dimension": 8, "optimum": None, "bbob_function": None}


def test_ioh_with_two_suites_under_one_name(tmp_path, read):
    problems = [ioh.get_problem(1, 1, 3), ioh.get_problem(1, 1, 8, ioh.ProblemClass.PBO)]
    log_ioh(tmp_path, problems, store_positions=True)
    with pytest.raises(InputError, match="different suites"):
        read(tmp_path)


def test_pycma(tmp_path, read):
    for seed in (1, 2):
        prefix = f"{tmp_path}/run{seed}/outcmaes/"
        settings = {
            "seed": seed,
            "maxiter": 15,
            "verb_disp": 0,
            "verb_filenameprefix": prefix,
            "bounds": [0.5, 3],
        }
        cma.CMAEvolutionStrategy([2, 2, 2], 0.5, settings).optimize(cma.ff.elli)
    recording = read(tmp_path)
    assert (recording.algorithm, recording.coverage) == ("CMA-ES", "best-of-generation")
    assert [run.generations for run in recording.runs] == [15, 15]
    run = recording.runs[0]
    np.testing.assert_allclose(run.fitness, [cma.ff.elli(row) for row in run.x])
    np.testing.assert_array_equal(run.evaluations, 7 * np.arange(1, 16))
    assert "skipped" not in " ".join(recording.notes)


STN = "Run Fitness1 Solution1 Fitness2 Solution2\n1 1 0001 2 0011\n1 2 0011 3 0111\n2 0 0000 1 0100\n"


@pytest.mark.parametrize("delimiter", [" ", ",", "\t", ";", ", "])
def test_search_trajectory_networks(delimiter, tmp_path, read):
    path = tmp_path / "ILS_onemax.txt"
    path.write_text(STN.replace(" ", delimiter))
    recording = read(path, maximise=True)
    assert (recording.algorithm, recording.problem) == ("ILS", "onemax")
    assert [run.number for run in recording.runs] == [1, 2]
    assert recording.runs[0].x.tolist() == [[0, 0, 0, 1], [0, 0, 1, 1], [0, 1, 1, 1]]
    assert recording.runs[0].fitness.tolist() == [1, 2, 3]
    assert recording.coverage != "full"


@pytest.mark.parametrize(
    ("solution", "message"), [("111", "leading zeros"), ("a3f0", "not a string of bits")]
)
def test_stn_solutions_must_be_whole_bit_strings(solution, message, read):
    with pytest.raises(InputError, match=f"line 3.*{message}"):
        read(STN.replace("0111", solution), maximise=True)
