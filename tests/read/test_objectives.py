"""Logs with several objectives: tables, arrays and Optuna's studies."""

import shutil

import numpy as np
import optuna
import pandas as pd
import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from reportgen.flows.cli import run_command

from reportgen import InputError, explain
from reportgen.core.goals import Goal
from reportgen.core.read_options import ReadOptions
from reportgen.pipeline.salvage import salvaged
from reportgen.read.sources import read_arrays, read_frame
from reportgen.store.folder import Folder

COST_AND_LIFT = (Goal("cost"), Goal("lift", True))


@pytest.fixture
def designs():
    """The front lies at b = 0, and has a knee."""
    a, b = np.random.default_rng(0).random((2, 120))
    generation = np.arange(120) // 20
    b *= 0.3**generation
    values = {"cost": a**3 + b, "lift": 1 - (1 - a) ** 3 - b, "g1": a - 0.9}
    return pd.DataFrame({"generation": generation, "a": a, "b": b, **values})


def test_columns_with_constraints_and_a_failure(read, designs):
    designs.loc[4, "lift"] = np.inf
    recording = read(designs, objectives=["COST", "lift:max"], constraints=["g1"])
    (run,) = recording.runs
    assert (recording.objectives, recording.fitness_name) == (COST_AND_LIFT, "cost")
    assert [variable.name for variable in recording.variables] == ["a", "b"]
    assert run.failed == 1 and np.isnan(run.fitness[4]) and not recording.direction_assumed
    np.testing.assert_array_equal(run.objectives[6:], designs[["cost", "lift"]][6:])
    np.testing.assert_array_equal(run.violation > 0, designs.a > 0.9)


@pytest.mark.parametrize(
    ("names", "maximise", "expected"),
    [
        (["cost:Maximize", "lift: minimise"], None, [True, False]),
        (["cost:min", "lift"], True, [False, True]),
        (["cost", "lift"], np.array([True, False]), [True, False]),
        (["cost:min", "a:max"], False, [False, False]),  # a column is called so
    ],
)
def test_directions_as_asked(read, designs, names, maximise, expected):
    recording = read(designs.rename(columns={"a": "a:max"}), objectives=names, maximise=maximise)
    assert [goal.maximise for goal in recording.objectives] == expected


@pytest.mark.parametrize("problem", ["zdt1", "truss2d"])
@pytest.mark.parametrize("signs", [(1, 1), (1, -1), (-1, 1), (-1, -1)])
def test_directions_from_the_search(problem, signs):
    kept = []
    search = {"seed": 1, "callback": lambda algorithm: kept.append(algorithm.pop.get("X", "F"))}
    minimize(get_problem(problem), NSGA2(pop_size=40), ("n_gen", 30), **search)
    x, values = map(np.array, zip(*kept, strict=True))
    (recording,) = read_arrays(x, values * signs, ReadOptions(objectives=["f1", "f2"]))
    assert [goal.maximise for goal in recording.objectives] == [sign < 0 for sign in signs]
    assert recording.direction_assumed


def test_a_sorted_front_has_no_order(read, designs):
    recording = read(designs.drop(columns="generation").sort_values("lift"), objectives=["cost", "lift:max"])
    assert recording.is_unordered and recording.coverage == "full"


def test_the_remedies_for_unnamed_objectives_work(read, designs):
    numbered = designs.rename(columns={"cost": "f1", "lift": "f2"})
    with pytest.raises(InputError, match=r"--objectives f1,f2.*--fitness f1"):
        read(numbered)
    assert read(numbered, fitness="f1").runs[0].objectives is None
    listed = designs[["a", "b"]].assign(F=designs[["cost", "lift"]].to_numpy().tolist())
    with pytest.raises(InputError, match="--objectives F"):
        read(listed)
    assert read(listed, objectives="F:max").objectives == (Goal("f1", True), Goal("f2", True))
    assert read(listed, objectives=["cost", "lift:max"]).objectives == COST_AND_LIFT


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"objectives": ["cost"]}, "only.*--fitness cost"),
        ({"objectives": ["cost", "lfit:max"]}, "'lfit', which --objectives names.*lift"),
        ({"objectives": ["cost", "Cost"]}, "twice"),
        ({"objectives": [f"m{n}" for n in range(11)]}, "limit of 10"),
        ({"objectives": ["cost", "lift"], "maximise": [True] * 3}, "3 values"),
        ({"objectives": ["cost", "lift"], "fitness": "cost"}, "only one"),
        ({"objectives": ["cost", "lift"], "constraints": ["lift"]}, "two roles"),
    ],
)
def test_bad_options(read, designs, options, message):
    with pytest.raises(InputError, match=message):
        read(designs.assign(**{f"m{n}": designs.a * n for n in range(11)}), **options)


def test_arrays_need_a_value_for_each_objective():
    with pytest.raises(InputError, match=r"shape \(4, 3\).*2 objectives"):
        explain(np.ones((4, 2)), np.ones((4, 3)), objectives=["cost", "lift"])


def test_files_are_matched_by_their_objectives_names(read_all, designs, tmp_path):
    table = designs.rename(columns={"a": "params_a", "cost": "values_cost", "lift": "values_lift"})
    table[:60].to_csv(tmp_path / "run1.csv", index=False)
    table[60:].iloc[:, ::-1].to_csv(tmp_path / "run2.csv", index=False)
    (recording,) = read_all(tmp_path)
    np.testing.assert_array_equal(recording.runs[1].objectives, designs[["cost", "lift"]][60:])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("form", ["object", "sqlite", "journal", "table"])
def test_optuna_unasked(read, tmp_path, form):
    path, storage = tmp_path / "study", None
    if form == "sqlite":
        storage = f"sqlite:///{path}"
    elif form == "journal":
        storage = optuna.storages.JournalStorage(optuna.storages.journal.JournalFileBackend(str(path)))
    sampler = optuna.samplers.NSGAIISampler(seed=0, constraints_func=lambda trial: [trial.params["a"] - 0.6])
    study = optuna.create_study(storage=storage, directions=["minimize", "maximize"], sampler=sampler)
    study.set_metric_names(["cost", "accuracy"])

    def objective(trial):
        a = trial.suggest_float("a", 0, 1)
        return a, np.nan if trial.number == 2 else a**0.5

    study.optimize(objective, n_trials=8)
    if form == "object":
        (recording,) = read_frame(study, ReadOptions(objectives=["cost", "accuracy"]))
    else:
        recording = read(study.trials_dataframe() if form == "table" else path)
    (run,) = recording.runs
    assert set(recording.objectives) == {Goal("cost"), Goal("accuracy", True)} and run.failed == 1
    a, accuracy = run.x[3:, 0], recording.objectives.index(Goal("accuracy", True))
    np.testing.assert_allclose(run.objectives[3:, accuracy], a**0.5)
    np.testing.assert_allclose(run.constraints[3:, 0], a - 0.6)


def test_a_stored_pair_is_added_to_read_back_and_salvaged(read, designs, tmp_path):
    out, table = tmp_path / "report", designs.drop(columns="g1")
    explain(table[::2], objectives=["cost", "lift:max"], out=out)
    for other in ({"fitness": "cost"}, {"objectives": ["cost", "g1"]}):
        with pytest.raises(InputError, match=r"with the objectives cost and lift. Use --on-clash replace"):
            explain(designs[1::2], variables=["a", "b"], **other, out=out, on_clash="add")
    with pytest.raises(InputError, match="other direction"):
        explain(table[1::2], objectives=["cost", "lift:min"], out=out, on_clash="add")
    both = explain(table[1::2], objectives=["lift:max", "cost"], out=out, on_clash="add")
    knee = both.best()
    assert knee.objectives["cost"] == pytest.approx(knee["a"] ** 3 + knee["b"]) and 0.3 < knee["a"] < 0.7
    assert table[knee.run :: 2].a.iloc[knee.trial - 1] == knee["a"]
    assert both._repr_html_().count("<svg") == 2
    (exported,) = read_frame(both.sql("FROM solutions"), ReadOptions(objectives=["lift:max", "cost"]))
    np.testing.assert_array_equal(exported.runs[0].objectives, table[::2][["lift", "cost"]])
    shutil.rmtree(out / "site")
    (manifest,) = salvaged(Folder(out), ())
    assert (manifest.objectives, manifest.runs) == (COST_AND_LIFT[::-1], 2)
    assert len(read(out / manifest.directory / manifest.files[0]).objectives) == 2


def test_a_straight_front_has_no_best():
    x = np.random.default_rng(0).random((60, 2))
    result = explain(x, np.c_[x[:, 0], 1 - x[:, 0]], objectives=["left", "right"], maximise=False)
    with pytest.raises(InputError, match=r'table\("front"\)'):
        result.best()
    assert len(result.table("front")) == 60


def test_the_command_takes_a_function_of_several_values(designs, tmp_path, capsys):
    designs.to_csv(tmp_path / "log.csv", index=False)
    code = tmp_path / "wing.py"
    code.write_text(
        "def both(x):\n    return x[0] ** 3 + x[1], 1 - (1 - x[0]) ** 3 - x[1]\n"
        "def limits(x):\n    return [x[0] - 0.9]\n"
    )
    command = ["explain", str(tmp_path / "log.csv"), "--objectives", "cost,lift:max", "--out"]
    assert run_command([*command, str(tmp_path / "bad"), "--objective", f"{code}:limits"]) == 2
    assert "each of the 2 objectives" in capsys.readouterr().err
    functions = ["--objective", f"{code}:both", "--constraint-function", f"{code}:limits"]
    assert run_command([*command, str(tmp_path / "good"), *functions]) == 0
    assert '"lift" is maximised, as you asked' in capsys.readouterr().out
