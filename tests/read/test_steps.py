"""Variables that a tool moves in steps."""

import dataclasses
import json

import numpy as np
import optuna
import pytest

import reportgen
from reportgen.core.grids import on_grid
from reportgen.core.read_options import ReadOptions
from reportgen.core.variables import Variable
from reportgen.pipeline.merging import common_variables
from reportgen.read.sources import read_frame
from reportgen.store.folder import Folder
from reportgen.store.manifest import all_manifests
from reportgen.topics.meter import Meter

SHARES, WIDTHS = {0.1, 0.35, 0.6, 0.85, 1.1}, set(range(8, 105, 16))


def cost(x):
    return (x[0] - 0.62) ** 2 + (x[1] - 50) ** 2 / 1e4 + x[2]


def objective(trial):
    share, width = (
        trial.suggest_float("share", 0.1, 1.1, step=0.25),
        trial.suggest_int("width", 8, 104, step=16),
    )
    return cost([share, width, trial.suggest_float("free", 0, 1), trial.suggest_int("layers", 1, 4)])


def searched(trials=8, storage=None, callbacks=()):
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0), storage=storage)
    study.optimize(objective, trials, callbacks=callbacks)
    return study


def steps(recording):
    return {variable.name: variable.step for variable in recording.variables}


@pytest.mark.parametrize("form", ["sqlite", "journal", "recorder"])
def test_optunas_steps_are_read(read, tmp_path, form):
    path = tmp_path / form
    if form == "sqlite":
        searched(storage=f"sqlite:///{path}")
    elif form == "journal":
        searched(
            storage=optuna.storages.JournalStorage(optuna.storages.journal.JournalFileBackend(str(path)))
        )
    else:
        searched(callbacks=[reportgen.Recorder(path).optuna()])
    assert steps(read(path)) == {"share": 0.25, "width": 16, "free": None, "layers": None}


def test_the_objective_is_only_called_on_the_grid(monkeypatch):
    calls, asked, evaluate = [], [], Meter.evaluate
    monkeypatch.setattr(Meter, "evaluate", lambda meter, x: asked.extend(x.tolist()) or evaluate(meter, x))
    reportgen.explain(searched(40), objective=lambda x: calls.append(list(x)) or cost(x))
    share, width, free, _ = np.transpose(calls)
    assert set(share) == SHARES and set(width) == WIDTHS
    assert len(set(free)) > 40
    # Nor does a topic take a result for that of a solution between the steps.
    assert {round(x[0], 9) for x in asked} == SHARES and {x[1] for x in asked} == WIDTHS


@pytest.mark.filterwarnings("ignore")
def test_a_trial_off_the_grid_drops_the_step():
    study = searched()
    study.enqueue_trial({"share": 0.5})
    study.optimize(objective, 1)
    (recording,) = read_frame(study, ReadOptions())
    assert (steps(recording)["share"], steps(recording)["width"]) == (None, 16)


def test_the_nearest_value_agrees_with_a_list_of_them_all():
    rng = np.random.default_rng(0)
    for _ in range(100):
        low, step, count = round(rng.normal(), 2), rng.choice([1e-5, 0.1, 0.3, 7]), rng.integers(2, 30)
        levels = low + step * np.arange(count)
        variable = Variable("a", low=low, high=levels[-1] + rng.choice([0, 0.9]) * step, step=step)
        values = rng.uniform(low - step, levels[-1] + 2 * step, 20)
        nearest = levels[np.abs(values[:, None] - levels).argmin(axis=1)]
        np.testing.assert_allclose(on_grid(variable, values), nearest, rtol=0, atol=1e-9 * step)
        assert (on_grid(variable, levels) == levels).all()


def test_keras_tuners_steps(read, tmp_path):
    space = [
        ("Int", {"name": "units", "min_value": 32, "max_value": 500, "step": 32, "sampling": "linear"}),
        ("Float", {"name": "drop", "min_value": 0.0, "max_value": 0.5, "step": 0.1, "sampling": None}),
        ("Int", {"name": "batch", "min_value": 8, "max_value": 40, "step": 2, "sampling": "log"}),
        ("Float", {"name": "rate", "min_value": 1e-4, "max_value": 1, "step": None, "sampling": "log"}),
        ("Boolean", {"name": "norm"}),
    ]
    for n in range(6):
        values = {
            "units": 32 * (n + 1),
            "drop": n * 0.1,
            "batch": 8 * 2 ** (n % 3),
            "rate": 0.5**n,
            "norm": n > 2,
        }
        about = {
            "space": [{"class_name": kind, "config": config} for kind, config in space],
            "values": values,
        }
        state = {"trial_id": f"0{n}", "hyperparameters": about, "score": n, "status": "COMPLETED"}
        (tmp_path / f"trial_0{n}").mkdir()
        (tmp_path / f"trial_0{n}/trial.json").write_text(json.dumps(state | {"metrics": {"metrics": {}}}))
    assert read(tmp_path).variables == (
        Variable("units", "integer", 32, 500, step=32),
        Variable("drop", "real", 0, 0.5, step=0.1),
        Variable("batch", "choice", choices=("8", "16", "32")),
        Variable("rate", "real", 1e-4, 1, log=True),
        Variable("norm", "binary", 0, 1),
    )


@pytest.mark.parametrize(
    "given", [{"step": 0}, {"step": "1"}, {"step": 1, "low": None}, {"step": 0.5, "kind": "integer"}]
)
def test_a_declared_step_must_make_a_grid(given):
    with pytest.raises(reportgen.InputError, match="a has step="):
        reportgen.Recorder(variables=[Variable("a", **{"low": 0} | given)])


def test_runs_stored_without_a_step_join_those_with_one():
    old, new = Variable("a", low=0, high=1), Variable("a", low=0, high=1, step=0.5)
    assert common_variables([old], [new]) == (new,)
    assert common_variables([new], [dataclasses.replace(new, high=2)])[0].step is None


def test_a_variable_without_a_step_has_the_key_that_it_had_before_there_were_steps(tmp_path, monkeypatch):
    monkeypatch.setattr("reportgen.pipeline.update.refresh_site", lambda *given: False)
    variables = [Variable("a", low=0.0, high=20.0), Variable("b", "choice", choices=("tin", "zinc"))]
    recorder = reportgen.Recorder(tmp_path / "recorded", variables=variables, algorithm="a", problem="p")
    recorder.record([[n / 2, ("tin", "zinc")[n % 2]] for n in range(12)], [(n - 5) ** 2 for n in range(12)])
    reportgen.explain(recorder, out=tmp_path / "out")
    (manifest,) = all_manifests(Folder(tmp_path / "out"))
    assert manifest.provenance["result_key"] == "1e2c5beeb25ea0a7"
    assert b'"step"' not in manifest.as_bytes()
    assert not any(b'"step"' in path.read_bytes() for path in (tmp_path / "recorded").glob("run-*"))
