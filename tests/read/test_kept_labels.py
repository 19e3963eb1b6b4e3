"""Trials and values keep what the file gives them."""

import json

import numpy as np
import pandas as pd
import pytest
from support import ROOT

import reportgen
from reportgen.core.errors import InputError
from reportgen.read.infer import kinds
from reportgen.store.trajectories import read_runs, write_runs

ROWS = 30


@pytest.fixture
def trials():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"rate": rng.random(ROWS), "warm": rng.random(ROWS) < 0.5})
    return frame.assign(loss=frame.rate + 2 * ~frame.warm)


@pytest.mark.parametrize("title", ["entry", "Versuch", "id", "#"])
@pytest.mark.parametrize("numbers", [np.arange(ROWS), np.delete(np.arange(49, 51 + ROWS), [3, 9])])
def test_a_column_that_counts_the_rows_numbers_the_trials(read, trials, title, numbers):
    trials.insert(0, title, numbers)
    (run,) = read(trials).runs
    assert run.trials.tolist() == numbers.tolist() and run.trial_names is None


@pytest.mark.parametrize(
    "more", [{"entry": np.arange(ROWS) + 1}, {"id": np.arange(ROWS) + 1}, {"ticks": np.arange(ROWS) * 70}]
)
def test_a_clock_or_the_usual_count_adds_nothing_to_store(read, trials, more):
    (run,) = read(trials.assign(**more)).runs
    assert run.trials is None and run.trial_names is None


@pytest.mark.parametrize("title", ["id", "Name", "run_name", "trial_id"])
def test_names_stay_as_typed_and_with_their_rows(read, trials, title, tmp_path):
    names = ["0012e345", "00123456", *(f"c{n:x}f0a" for n in range(ROWS - 2))]
    trials[title], trials["start_time"] = names, pd.date_range("2031-01-01", periods=ROWS)[::-1]
    trials.loc[7, "rate"] = np.inf
    (run,) = read(trials).runs
    assert list(run.trial_names) == [name for name in names[::-1] if name != names[7]]
    (stored,) = read_runs(write_runs(tmp_path, "run", ("a", "p"), [run], {}))
    assert stored.trial_names == run.trial_names
    assert read(trials, ignore=(title,)).runs[0].trial_names is None


def test_a_name_that_repeats_gives_way_to_the_id(read, trials):
    ids = [f"k{n}z" for n in range(ROWS)]
    frame = trials.assign(
        Name=["a", "b"] * 15, ID=ids, Created=pd.date_range("2031", periods=ROWS), Sweep="s"
    )
    assert read(frame).runs[0].trial_names == ids


def test_mlflows_run_name_comes_before_its_id(read, trials):
    frame = trials.add_prefix("params.").rename(columns={"params.loss": "metrics.loss"})
    frame["run_id"], frame["tags.mlflow.runName"] = ([f"{s}{n}x" for n in range(ROWS)] for s in ("f", "owl"))
    assert read(frame).runs[0].trial_names[:2] == ["owl0x", "owl1x"]


def test_rays_folder_names_its_trials(read, tmp_path):
    for n in range(4):
        (folder := tmp_path / "tune" / f"train_{n}").mkdir(parents=True)
        (folder / "params.json").write_text(json.dumps({"rate": n / 7}))
        result = {"loss": n % 3, "training_iteration": 1, "trial_id": f"a1b2c_0000{n}", "timestamp": -n}
        (folder / "result.json").write_text(json.dumps(result))
    assert read(tmp_path / "tune").runs[0].trial_names == [f"a1b2c_0000{n}" for n in (3, 2, 1, 0)]


@pytest.mark.parametrize("form", ["csv", "parquet", "json", "xlsx"])
def test_booleans_are_known_in_every_format(read, trials, tmp_path, form):
    path, frame = tmp_path / f"log.{form}", trials.assign(bit=[0, 1, 1] * 10)
    getattr(frame, "to_excel" if form == "xlsx" else f"to_{form}")(path)
    assert read(path).booleans == ("warm",)
    assert read(path, choices=("warm",)).variables[1].choices == ("False", "True")


def test_best_gives_true_and_the_files_number_and_name(trials):
    names = [f"owl-{n}" for n in range(ROWS)]
    result = reportgen.explain(trials.assign(entry=np.arange(ROWS) + 100, name=names), maximise=False)
    row = trials.loss.argmin()
    assert result.best()["warm"] is True and result.best().trial == 100 + row
    assert f"at trial {names[row]} " in result.sentences()[0]
    assert result.table("trial_names").select(["trial", "name"]).to_pylist()[row] == {
        "trial": 100 + row,
        "name": names[row],
    }


def test_a_watched_function_keeps_its_booleans(trials):
    recorder = reportgen.Recorder()
    watched = recorder.watch(lambda x: x["rate"] + 2 * (not x["warm"]))
    for x in trials[["rate", "warm"]].to_dict("records"):
        watched(x)
    assert reportgen.explain(recorder, maximise=False).best()["warm"] is True


def test_classes_go_by_their_names_unless_those_clash(read, trials):
    gates = read(ROOT / "tests/fixtures/cases/nested_shares.csv").variables[0]
    assert gates.choices == ("Hard", "Soft")
    for labels, right in (
        (["<function relu at 0x7f3a>", "<function f.<locals>.tanh at 0x7f>"], {"relu", "tanh"}),
        (["<class 'a.Soft'>", "<class 'b.Soft'>"], {"<class 'a.Soft'>", "<class 'b.Soft'>"}),
    ):
        assert set(read(trials.assign(gate=labels * 15)).variables[-1].choices) == right


def test_a_log_that_was_stored_with_class_paths_is_still_the_same_log(trials, tmp_path, monkeypatch):
    trials.assign(gate=["<class 'a.Soft'>", "<class 'a.Hard'>"] * 15).to_csv(log := tmp_path / "log.csv")
    with monkeypatch.context() as earlier:
        earlier.setattr(kinds, "_readable", lambda variable, is_boolean: variable)
        reportgen.explain(log, maximise=False, out=tmp_path / "out")
    files = sorted(tmp_path.glob("out/trajectories/*/*/run-*"))
    result = reportgen.explain(log, maximise=False, out=tmp_path / "out")
    assert result.best()["gate"] in ("Soft", "Hard") and result.table("pairs")["runs"].to_pylist() == [1]
    assert sorted(tmp_path.glob("out/trajectories/*/*/run-*")) == files != []


def test_a_first_name_may_start_with_a_brace(read, trials):
    assert read(trials.rename(columns={"rate": "{rate}"})).variables[0].name == "{rate}"
    with pytest.raises(InputError, match="looks like JSON"):
        read('{"rate": 1, "loss": 2}\n', format="csv")
