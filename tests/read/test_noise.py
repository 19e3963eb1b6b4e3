"""What the reading gives for noise to be judged: repeats, folds, a cost and a baseline."""

import itertools
import json
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import optuna
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

import reportgen
from reportgen.core.read_options import ReadOptions
from reportgen.core.saved_reading import save, with_saved
from reportgen.read.durations import seconds_in
from reportgen.read.sources import read_frame
from reportgen.read.summary import parts_of
from reportgen.study.load import load_study

FIXTURES = Path(__file__).parents[1] / "fixtures"


def settings(recording):
    return [variable.name for variable in recording.variables]


def result(recording, name):
    return recording.runs[0].results[:, recording.result_names.index(name)]


def read_object(source, **options):
    (recording,) = read_frame(source, ReadOptions(**options))
    return recording


def sweep(rows=30):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"rate": rng.random(rows), "depth": rng.integers(2, 40, rows)})
    return table.assign(loss=(table.rate - 0.4) ** 2 + rng.random(rows) / 20)


def seeded_grid(name="seed"):
    cells = itertools.product(range(12), (42, 43, 44))
    table = pd.DataFrame([(n, 0.1 * (1 + n % 4), 2 + n // 4, s) for n, s in cells])
    table.columns = ["trial", "rate", "depth", name]
    return table.assign(loss=table.rate + np.random.default_rng(0).random(36) / 20)


@pytest.mark.parametrize("name", ["seed", "fold", "rep", "run"])
@pytest.mark.parametrize("layout", ["inner", "outer", "shuffled", "counted", "gaps"])
def test_a_seed_that_repeats_the_same_settings_is_one_design(read, name, layout):
    table = seeded_grid(name)
    table = table if layout == "inner" else table.sort_values(name, kind="stable")
    table = table if layout == "counted" else table.drop(columns="trial")
    table = {"shuffled": table.sample(frac=1, random_state=0), "gaps": table.iloc[:-3]}.get(layout, table)
    found = read(table)
    assert (len(found.runs), found.data, settings(found)) == (1, "design", ["rate", "depth"])
    assert sorted(found.runs[0].fitness) == pytest.approx(sorted(table.loss))
    assert [(c.name, c.evidence) for c in found.reading.having("repeat")] == [(name, "evident")]


@pytest.mark.parametrize("is_counted", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_searches_with_other_seeds_stay_runs_even_in_a_small_space(read, seed, is_counted):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.binomial(3, 0.6, (180, 2)), columns=["rate", "depth"])
    table = table.assign(seed=np.repeat([1, 2, 3], 60), loss=table.rate + rng.random(180))
    assert len(read(table.assign(trial=np.tile(range(60), 3)) if is_counted else table).runs) == 3


def test_a_column_that_changes_between_repeats_was_measured(read):
    table = seeded_grid().drop(columns="trial")
    table.insert(3, "n_peaks", np.random.default_rng(0).choice([0, 1, 2], 36, p=[0.8, 0.1, 0.1]))
    found = read(table)
    assert (len(found.runs), settings(found), found.result_names) == (1, ["rate", "depth"], ("n_peaks",))


def test_flags_say_what_a_seed_is(read):
    assert len(read(seeded_grid(), run="seed").runs) == 3
    found = read(seeded_grid("specimen"), repeats="specimen", baseline=7)
    assert settings(found) == ["rate", "depth"] and found.reading.having("repeat")[0].evidence == "stated"
    assert found.baseline == (0, 22) and found.runs[0].trial_names[21] == "7 (specimen 42)"


def test_a_seed_that_a_tool_lists_among_the_settings_tells_repeats_apart(read):
    marked = seeded_grid().rename(
        columns=lambda n: {"loss": "value", "trial": "number"}.get(n, f"params_{n}")
    )
    assert settings(read(marked.assign(number=range(36)), maximise=False)) == ["rate", "depth"]
    alone = marked.assign(number=range(36), params_rate=np.random.default_rng(0).random(36))
    assert "seed" in settings(read(alone, maximise=False))


def test_the_mean_of_repeats_side_by_side_is_the_fitness(read):
    table = sweep()
    repeats = pd.DataFrame({f"loss_run{n}": table.loss * n for n in (1, 2, 3)})
    repeats.iloc[4, 1] = np.nan
    found = read(table.drop(columns="loss").join(repeats), repeats=list(repeats))
    assert (found.fitness_name, found.folds, found.maximise) == ("loss", tuple(repeats), False)
    assert found.runs[0].fitness == pytest.approx(repeats.mean(axis=1)) and settings(found) == [
        "rate",
        "depth",
    ]


def test_repeats_side_by_side_are_not_told_as_folds():
    table, rng = sweep(), np.random.default_rng(3)
    repeats = pd.DataFrame({f"run{n}": table.loss + rng.normal(0, 0.03, 30) for n in (1, 2, 3)})
    found = reportgen.explain(table.drop(columns="loss").join(repeats), repeats=list(repeats), maximise=False)
    (noise,) = found.table("noise").to_pylist()
    assert (noise["source"], noise["sd"]) == ("repeats", pytest.approx(0.03, rel=0.3))
    for row in found.table("candidates").to_pylist():
        assert (row["repeats"], row["observed"]) == (3, pytest.approx(repeats.iloc[row["trial"] - 1].mean()))


@pytest.mark.parametrize("form", ["fold{}", "loss_fold_{}", "split{}_loss"])
def test_own_folds_count_only_if_their_mean_is_the_fitness(read, form):
    table, rng = sweep(), np.random.default_rng(1)
    folds = pd.DataFrame({form.format(n): table.loss + rng.random(30) / 9 for n in range(5)})
    table = table.assign(loss=folds.mean(axis=1)).join(folds).round(3)
    found = read(table)
    assert (found.folds, settings(found)) == (tuple(folds), ["rate", "depth"])
    assert read(table.assign(loss=folds.max(axis=1)), fitness="loss", variables=["rate", "depth"]).folds == ()


def test_scikit_learn_gives_the_folds_of_the_chosen_score_and_its_fit_time(read):
    model, grid = DecisionTreeClassifier(random_state=0), {"max_depth": [1, 2, 3, 5]}
    search = GridSearchCV(
        model, grid, cv=3, scoring=["accuracy", "f1_macro"], refit=False, return_train_score=True
    )
    results = search.fit(*load_iris(return_X_y=True)).cv_results_
    results["mean_fit_time"] = np.array([0.2, 0.1, 0.4, 0.3])
    how = {"fitness": "mean_test_f1_macro"}
    for found in (
        read_object(search, **how),
        read_object(results, **how),
        read(pd.DataFrame(results), **how),
    ):
        assert found.folds == tuple(f"split{n}_test_f1_macro" for n in range(3))
        assert result(found, found.folds[1]) == pytest.approx(results["split1_test_f1_macro"])
        assert found.cost == "mean_fit_time"


def test_a_halving_search_has_no_folds_in_common(read):
    assert read(FIXTURES / "cases" / "halving.csv").folds == ()


def objective(trial):
    return trial.suggest_float("rate", 0, 1) + trial.suggest_int("depth", 1, 9)


@pytest.mark.parametrize(
    ("enqueued", "baseline"),
    [([{"rate": 0.5, "depth": 3}], (0, 0)), ([{"rate": 0.5}], None), ([{"rate": 0.5, "depth": 3}] * 5, None)],
)
def test_every_form_of_an_optuna_study_gives_its_durations_and_its_default(
    read, tmp_path, enqueued, baseline
):
    journal = optuna.storages.JournalStorage(optuna.storages.journal.JournalFileBackend(f"{tmp_path}/s.log"))
    # Not directly in tmp_path, whose name ends as in "_s1", and would give the run that number.
    recorder = reportgen.Recorder(tmp_path / "own/recorded")
    study = optuna.create_study(storage=journal, study_name="s", sampler=optuna.samplers.RandomSampler(0))
    for params in enqueued:
        study.enqueue_trial(params)
    study.optimize(objective, n_trials=6, callbacks=[recorder.optuna()])
    optuna.copy_study(from_study_name="s", from_storage=journal, to_storage=f"sqlite:///{tmp_path}/s.db")
    table = study.trials_dataframe()
    files = [read(tmp_path / name) for name in ("s.log", "s.db", "own/recorded")]
    for found in (*files, read_object(study), read_object(table), read(table)):
        assert result(found, "duration") == pytest.approx([t.duration.total_seconds() for t in study.trials])
        assert found.baseline == baseline


@pytest.mark.parametrize(("unit", "cost"), [(1, "duration"), (1e-4, None)])
def test_a_duration_that_is_mostly_the_samplers_is_no_cost(unit, cost):
    study = optuna.create_study()
    for seconds in (3, 1, 4, 1, 5):
        trial = optuna.trial.create_trial(
            params={"rate": seconds / 9},
            distributions={"rate": optuna.distributions.FloatDistribution(0, 1)},
            value=seconds,
        )
        trial.datetime_start = datetime(2026, 1, 1)
        trial.datetime_complete = trial.datetime_start + timedelta(seconds=seconds * unit)
        study.add_trial(trial)
    assert read_object(study).cost == read_object(study.trials_dataframe()).cost == cost
    assert read_object(study, cost="duration").cost == "duration"


def test_other_tools_durations_and_defaults(read):
    cases = FIXTURES / "cases"
    smac = read(cases / "smac_instances")
    calls = json.loads((cases / "smac_instances" / "runhistory.json").read_text())["data"]
    assert smac.baseline == (0, 1)
    for trial, seconds in zip(smac.runs[0].trials, result(smac, "duration"), strict=True):
        mean = np.mean([call["time"] for call in calls if call["config_id"] == trial])
        assert np.isnan(seconds) or seconds == pytest.approx(mean)
    assert set(result(read(cases / "mlflow_parent.csv"), "duration")) == {60}
    assert set(result(read(cases / "mlflow_page_negative_metric.csv"), "Duration")) == {1.2}
    assert "time_total_s" in read(cases / "ray_asha", fitness="loss").result_names
    runs = sweep().assign(Name=[f"run-{n}" for n in range(30)], State="finished", Sweep="a")
    assert read(runs.assign(Runtime=np.random.default_rng(0).integers(9, 99, 30))).cost == "Runtime"


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("1 days 00:01:30.5", 86_490.5), ("2 days, 1:00:00", 176_400), ("1.5min", 90), ("1h 2m 3s", 3723)],
)
def test_a_length_of_time_in_words(text, seconds):
    assert seconds_in(text) == seconds and np.isnan(seconds_in(text + " later"))


def test_own_time_is_the_cost_unless_it_is_a_running_total_or_a_response(read):
    seconds = np.random.default_rng(2).lognormal(size=30)
    assert read(sweep().assign(train_time=seconds)).cost == "train_time"
    assert read(sweep().assign(elapsed=seconds.cumsum())).cost is None
    assert read(sweep().assign(settling_time=seconds), results="settling_time").cost is None
    assert read(sweep().assign(train_time=seconds, price=seconds**2), cost="price").cost == "price"


def test_a_setting_that_is_the_cost_stays_a_setting(read):
    found = read(sweep(), cost="depth")
    assert (
        settings(found) == ["rate", "depth"] and result(found, found.cost).tolist() == sweep().depth.tolist()
    )


def test_a_labelled_row_is_the_baseline(read):
    named = sweep().assign(name=[f"try-{n}" if n != 4 else "Baseline" for n in range(30)])
    assert read(named).baseline == (0, 5)
    assert read(named, baseline="try-9").baseline == read(named, baseline=10).baseline == (0, 10)
    assert read(sweep().assign(start=["default"] + ["warm", "cold"] * 14 + ["warm"])).baseline is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"repeats": "sead"}, "no 'sead', which --repeats names"),
        ({"repeats": "rate"}, '"rate" looks like a result'),
        ({"repeats": ["rate", "loss"], "fitness": "depth"}, "Leave --fitness out"),
        ({"cost": "prize"}, "no 'prize', which --cost names"),
        ({"cost": "name"}, '"name" holds no numbers'),
        ({"cost": "loss", "fitness": "loss"}, "is what was optimised"),
        ({"baseline": 31}, "from 1 to 30"),
        ({"baseline": 1.5}, "a trial's number or name"),
        ({"baseline": "try-2"}, "failed, so it cannot be the baseline"),
    ],
)
def test_bad_flags_are_explained(read, options, message):
    table = sweep().assign(name=[f"try-{n}" for n in range(30)])
    table.loc[2, "loss"] = np.nan
    with pytest.raises(reportgen.InputError, match=message):
        read(table, **options)


def test_the_flags_are_shown_and_saved(read, tmp_path):
    options = {"repeats": "specimen", "cost": "depth", "baseline": 0}
    parts = {part.role: part.columns for part in parts_of(read(seeded_grid("specimen"), **options))}
    assert (parts["repeats"], parts["cost"], parts["baseline"]) == (("specimen",), ("depth",), ("trial 1",))
    save([tmp_path / "log.csv"], ReadOptions(**options))
    assert with_saved([tmp_path / "log.csv"], ReadOptions()) == ReadOptions(**options)
    (tmp_path / "study.toml").write_text('[[recorded]]\npath = "log.csv"\nbaseline = 2\n')
    assert load_study(str(tmp_path / "study.toml")).recorded[0].options.baseline == "2"
