"""Learning curves and pruned trials, from each source and through the store."""

import json
import shutil
from unittest import mock

import numpy as np
import optuna
import pandas as pd
import pytest
from support import ROOT, query

import reportgen
from reportgen import Recorder
from reportgen.core.read_options import ReadOptions
from reportgen.pipeline.rebuild import rebuild
from reportgen.read.sources import read_frame, read_paths
from reportgen.store.folder import Folder

CASES = ROOT / "tests" / "fixtures" / "cases"
pytestmark = pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")


def train(trial):
    rate, kind = trial.suggest_float("rate", 0, 1), trial.suggest_categorical("kind", ["a", "b"])
    for epoch in range(5):
        trial.report(loss := rate + (kind == "b") / 10 + 0.5**epoch, epoch)
        if trial.should_prune():
            raise optuna.TrialPruned
    return loss


def searched(storage=None, trials=24, **more):
    sampler, pruner = optuna.samplers.RandomSampler(3), optuna.pruners.MedianPruner(n_warmup_steps=1)
    study = optuna.create_study(storage=storage, sampler=sampler, pruner=pruner)
    study.optimize(train, n_trials=trials, **more)
    return study


@pytest.fixture(scope="module")
def study():
    return searched()


def by_epoch(study):
    return pd.DataFrame(
        {"trial": t.number, "epoch": epoch, **t.params, "loss": value, "state": t.state.name}
        for t in study.trials
        for epoch, value in t.intermediate_values.items()
    )


def points(curves):
    return list(zip(curves.trial.tolist(), curves.step.tolist(), curves.value.tolist(), strict=True))


def assert_holds(recordings, study):
    ((run,),) = (recording.runs for recording in recordings)
    pruned = {t.number: t.params for t in study.trials if t.state.name == "PRUNED"}
    assert len(pruned) > 3 and run.curves.pruned.keys() == pruned.keys()
    assert all(run.curves.pruned[n] == pytest.approx(pruned[n]) for n in pruned)
    assert run.trials.tolist() == [t.number for t in study.trials if t.number not in pruned]
    reported = [(t.number, *point) for t in study.trials for point in t.intermediate_values.items()]
    np.testing.assert_allclose(points(run.curves), reported)


def test_every_form_of_an_optuna_study_gives_its_curves(tmp_path, study):
    assert_holds(read_frame(study, ReadOptions()), study)
    attrs = ("number", "value", "params", "state", "intermediate_values")
    assert_holds(read_frame(study.trials_dataframe(attrs), ReadOptions()), study)
    journal = optuna.storages.journal.JournalFileBackend(str(tmp_path / "a.log"))
    recorder = Recorder(tmp_path / "recorded")
    searched(optuna.storages.JournalStorage(journal), callbacks=[recorder.optuna()])
    optuna.create_study(storage=f"sqlite:///{tmp_path}/a.db").add_trials(study.trials)
    for name in ("a.log", "a.db", "recorded"):
        assert_holds(read_paths([tmp_path / name], ReadOptions()), study)


@pytest.mark.parametrize("dropped", [[], ["state"]])
@pytest.mark.parametrize("order", [["trial", "epoch"], ["epoch", "trial"]])
def test_a_table_with_a_row_for_each_epoch(study, dropped, order):
    table = by_epoch(study).drop(columns=dropped).sort_values(order)
    assert_holds(read_frame(table, ReadOptions()), study)


def test_named_trials_keep_their_names(study):
    table = by_epoch(study).assign(trial=lambda t: "job-" + t.trial.astype(str))
    (run,) = read_frame(table, ReadOptions())[0].runs
    assert run.trial_names[run.fitness.argmin()] == f"job-{study.best_trial.number}"
    assert {*run.trials.tolist(), *run.curves.pruned} == set(range(1, 25))


def test_curves_in_a_file_beside_the_trials(tmp_path, study):
    study.trials_dataframe().to_csv(tmp_path / "trials.csv")
    curves = by_epoch(study)[["trial", "epoch", "loss"]]
    curves.to_csv(tmp_path / "curves.csv", index=False)
    assert_holds(read_paths([tmp_path], ReadOptions()), study)
    curves.assign(loss=curves.loss + 7).to_csv(tmp_path / "curves.csv", index=False)
    assert not points(read_paths([tmp_path], ReadOptions())[0].runs[0].curves)


def test_a_trial_that_chose_its_own_length_was_not_pruned():
    lengths = [3, 3, 6, 6, 9, 9, 9, 3]
    rows = [(n, e, n / 7, k, 1 / k + 0.5**e) for n, k in enumerate(lengths) for e in range(k)]
    (recording,) = read_frame(
        pd.DataFrame(rows, columns=["trial", "epoch", "a", "epochs", "loss"]), ReadOptions()
    )
    assert len(recording.runs[0].x) == 8 and not recording.runs[0].curves.pruned


def test_runs_that_are_called_trials_stay_runs():
    generator = np.random.default_rng(0)
    rows = [(n, step, n / 9, *generator.random(3)) for n in range(4) for step in range(20)]
    table = pd.DataFrame(rows, columns=["trial", "step", "heat", "x1", "x2", "fitness"])
    assert [run.curves for run in read_frame(table, ReadOptions())[0].runs] == [None] * 4


def test_keras_tuner_gives_the_steps_that_it_kept(tmp_path):
    for n, status in enumerate(["COMPLETED", "STOPPED", "COMPLETED"]):
        seen = [{"value": [n + 1 / (step + 1)], "step": step} for step in range(2)]
        state = {"trial_id": str(n), "status": status, "score": n + 0.5, "best_step": 1}
        state["hyperparameters"] = {"space": [], "values": {"units": 8 * n}}
        state["metrics"] = {"metrics": {"val_loss": {"direction": "min", "observations": seen}}}
        (tmp_path / f"trial_{n}").mkdir()
        (tmp_path / f"trial_{n}" / "trial.json").write_text(json.dumps(state))
    curves = read_paths([tmp_path], ReadOptions())[0].runs[0].curves
    assert curves.pruned == {1: {"units": 8}}
    assert points(curves) == [(n, step, n + 1 / (step + 1)) for n in range(3) for step in range(2)]


def test_rays_stopped_trials_are_counted_and_never_ranked():
    result = reportgen.explain(CASES / "ray_asha")
    assert "(30 trials, of which 27 were pruned)" in str(result)
    assert len(result.sql("FROM trials WHERE rank IS NOT NULL")) == 3
    lines = sum(len(path.read_text().splitlines()) for path in CASES.glob("ray_asha/*/result.json"))
    assert len(result.sql("FROM learning_curves")) == lines


def test_pruned_trials_count_without_curves():
    said = str(reportgen.explain(CASES / "optuna_steps_and_pruning.db"))
    assert "trial 91 (100 trials, of which 11 were pruned)" in said


def test_curves_grow_with_their_study_and_outlast_the_warehouse(tmp_path, study):
    out, path = tmp_path / "report", tmp_path / "epochs.csv"
    last = max(t.number for t in study.trials if t.state.name == "PRUNED")
    with mock.patch("reportgen.pipeline.update.build_site"):
        for trials in (last, last + 1):  # only a pruned trial is new
            (table := by_epoch(study).query(f"trial < {trials}")).to_csv(path, index=False)
            reportgen.explain(path, out=out)
        Folder(out).warehouse.unlink()
        shutil.rmtree(out / "site", ignore_errors=True)
        rebuild(Folder(out), print)
    stored = query(out, "SELECT trial, step, value FROM learning_curves ORDER BY ALL")
    np.testing.assert_allclose([[*row.values()] for row in stored], table[["trial", "epoch", "loss"]])
    (row,) = query(out, f"SELECT settings ->> 'kind' AS kind FROM pruned_trials WHERE trial = {last}")
    assert row["kind"] == study.trials[last].params["kind"]
