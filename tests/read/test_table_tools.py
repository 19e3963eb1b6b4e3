"""Tables that tools export, and tables of unknown origin. In each, only `span` matters much."""

import re
import shlex

import numpy as np
import optuna
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.model_selection import RandomizedSearchCV
from sklearn.tree import DecisionTreeClassifier
from support import ROOT, blemishes, page_text

import reportgen
from reportgen import InputError
from reportgen.read.infer.meanings import direction_in

LOGS = ROOT / "tests" / "fixtures" / "logs"
FOUR = ["span", "depth", "taper", "twist"]
X = np.random.default_rng(0).random((60, 4)).round(4)
LOSS = (5 * (X[:, 0] - 0.7) ** 2 + 0.1 * X[:, 1]).round(6)
SCORE = 0.9 - LOSS / 4
WHEN = pd.date_range("2031-03-10", periods=60, freq="5h")
IDS = [f"{n * 2654435761 % 2**32:08x}z" for n in range(60)]


def settings(prefix="", names=FOUR):
    return {prefix + name: column for name, column in zip(names, X.T, strict=True)}


def names_of(recording):
    return [variable.name for variable in recording.variables]


def newest_first(columns):
    return pd.DataFrame(columns)[::-1]


EXPORTS = {
    "MLflow": newest_first(
        {"run_id": IDS, "experiment_id": 3, "status": "FINISHED", "start_time": WHEN.tz_localize("UTC")}
        | {
            "metrics.val_auc": SCORE,
            "metrics.train_time": LOSS + 9,
            **settings("params."),
            "tags.mlflow.user": "u",
        }
    ),
    "MLflow's page": newest_first(
        {"Start Time": WHEN, "Duration": "3.1s", "Run ID": IDS, "Name": IDS, "Source Type": "LOCAL"}
        | {"Source Name": "t.py", "User": "u", "Status": "FINISHED", **settings(), "rmse": LOSS}
    ),
    "Weights & Biases": newest_first(
        {"Name": IDS, "State": "finished", "Created": WHEN.strftime("%Y-%m-%dT%H:%M:%S.000Z")}
        | {"Runtime": np.arange(60) % 7, "Sweep": "k3", **settings(), "epoch": 9, "val_acc": SCORE}
    ),
    "Ray Tune": newest_first(
        {
            "mean_accuracy": SCORE,
            "timestamp": 1_900_000_000 + np.arange(60),
            "done": False,
            "training_iteration": 3,
        }
        | {"trial_id": IDS, "time_total_s": LOSS, **settings("config/"), "logdir": IDS}
    ),
    "Ultralytics": pd.DataFrame({"fitness": SCORE, **settings("", ["span", "lr0", "lrf", "obj"])}),
    "YOLOv5": pd.DataFrame(
        {"metrics/precision": SCORE**2, "metrics/mAP_0.5": SCORE + 0.05, "metrics/mAP_0.5:0.95": SCORE}
        | {"val/box_loss": LOSS, **settings("", ["span", "lr0", "lrf", "obj"])}
    ).rename(columns="{:>20}".format),
    "Design Explorer": pd.DataFrame({**settings("in:"), "out:Cost": LOSS, "img": IDS}),
    "local dates": newest_first({"Date": WHEN.strftime("%d/%m/%Y %H:%M"), **settings(), "val_loss": LOSS}),
    "an identifier on every row": pd.DataFrame({"run_id": IDS, **settings(), "loss": LOSS}),
    "folds": pd.DataFrame({**settings(), "fold1": SCORE**2, "train_acc": SCORE**3, "score": SCORE}),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_the_direction_the_variables_and_the_order(name, read):
    recording = read(EXPORTS[name])
    (run,) = recording.runs
    np.testing.assert_array_equal(run.x, X)
    assert names_of(recording)[0] == "span" and recording.by_trial
    assert (run.fitness.argmax() if recording.maximise else run.fitness.argmin()) == LOSS.argmin()


@pytest.mark.slow
@pytest.mark.parametrize("name", list(EXPORTS)[:7])
def test_an_export_gives_the_best_trial_and_the_driver(name, tmp_path):
    EXPORTS[name].to_csv(tmp_path / "log.csv", index=False)
    result = reportgen.explain(tmp_path / "log.csv")
    assert list(result.best().values()) == X[LOSS.argmin()].tolist()
    assert result.sentences()[1].startswith("Why: span mattered")


@pytest.mark.slow
def test_scikit_learns_own_table(tmp_path):
    space = {"max_depth": range(1, 9), "random_state": range(50), "max_features": [None, 12, 0.99]}
    search = RandomizedSearchCV(DecisionTreeClassifier(), space, n_iter=60, cv=3, random_state=0)
    search.fit(*make_classification(500, 12, n_informative=5, n_classes=4, random_state=0))
    pd.DataFrame(search.cv_results_).sort_values("rank_test_score").to_csv(tmp_path / "cv.csv")
    result = reportgen.explain(tmp_path / "cv.csv")
    assert result.best().fitness == search.best_score_ and result.sentences()[1].startswith(
        "Why: max_depth mattered"
    )
    assert result.best()["random_state"] == search.best_params_["random_state"]


def test_several_metrics_name_the_tool_and_a_flag_that_works(read):
    frame = EXPORTS["MLflow"].assign(**{"metrics.val loss": X[:, 3]})
    with pytest.raises(InputError, match="from MLflow") as refusal:
        read(frame)
    (column,) = shlex.split(re.search(r"alone with --fitness (.*)\. A guess", str(refusal.value))[1])
    assert read(frame, fitness=column).maximise and not read(frame, fitness="val loss").maximise


@pytest.mark.parametrize(
    ("sign", "names"),
    [
        (
            1,
            "acc valAccuracy f1_score roc_auc metrics/mAP50-95(B) neg_mean_squared_error value_accuracy",
        ),
        (-1, "loss val_loss RMSE accuracy_error neg_accuracy 1-accuracy out:Cost minimize_me"),
        (0, "value fitness acceleration mapping y"),
    ],
)
def test_what_a_name_says_of_the_direction(sign, names):
    assert {name: direction_in(name)[0] for name in names.split()} == dict.fromkeys(names.split(), sign)


@pytest.mark.parametrize("direction", ["minimize", "maximize"])
def test_a_samplers_own_choices_give_the_direction(direction, read):
    for seed in range(4):
        study = optuna.create_study(direction=direction, sampler=optuna.samplers.TPESampler(seed=seed))
        study.optimize(lambda t: np.sin(5 * t.suggest_float("a", 0, 1)) + 0 * t.suggest_float("b", 0, 1), 50)
        assert read(study.trials_dataframe()).maximise == (direction == "maximize")


def test_a_random_search_seldom_seems_to_have_a_direction(read):
    tables = (np.random.default_rng(seed).random((60, 3)) for seed in range(40))
    found = [read(pd.DataFrame(x, columns=list("abc")).assign(value=x[:, 0] ** 2)) for x in tables]
    assert sum(recording.direction_assumed for recording in found) >= 38


def test_an_accuracy_that_a_search_plainly_lowers_has_no_known_direction(frame, read):
    assert read(frame.rename(columns={"fitness": "accuracy"})).direction_assumed


def test_settings_with_the_words_of_results_stay(read):
    kept = {"loss_weight": X[:, 1], "rate_min": X[:, 2], "rate_max": X[:, 3], "v1": X[:, 0] + 1}
    kept |= {"cure_time": X[::-1, 0], "param_": X[::-1, 1]}
    assert names_of(read(pd.DataFrame({"cost": LOSS, **kept}))) == list(kept)
    assert names_of(read(pd.DataFrame({"cost": LOSS, "param_a": X[:, 0], "wear": X[:, 1]}))) == ["param_a"]


def test_velocities_and_a_setting_named_obj(read):
    swarm = pd.DataFrame({**settings("", ["x1", "x2", "v1", "v2"]), "fitness": LOSS})
    assert names_of(read(swarm)) == ["x1", "x2"]
    recording = read(pd.DataFrame({"metrics/recall": SCORE, **settings("", ["a", "b", "c", "obj"])}))
    assert (recording.fitness_name, names_of(recording)[-1]) == ("metrics/recall", "obj")


def test_a_choice_with_too_many_values_names_the_limit(read):
    table = pd.DataFrame(
        {"loss": np.tile(LOSS, 4), "a": np.tile(X[:, 0], 4), "part": [f"p{n % 101}q" for n in range(240)]}
    )
    with pytest.raises(InputError, match=r"at most 100 values.*--ignore"):
        read(table)
    assert [variable.name for variable in read(table, ignore="part").variables] == ["a"]


@pytest.mark.slow
def test_rows_sorted_best_first_are_not_taken_for_a_search():
    result = reportgen.explain(
        pd.DataFrame({**settings(), "accuracy": SCORE}).sort_values("accuracy")[::-1].reset_index(drop=True)
    )
    assert result.best().fitness == SCORE.max() and "span mattered" in str(result)
    assert result.table("pairs")["data"].to_pylist() == ["design"] and not re.search(
        "improv|began", str(result)
    )


@pytest.mark.slow
def test_a_column_that_may_be_a_result_is_asked_about_and_the_flag_works(read):
    smooth = np.abs(X[:, 0] - 0.7) * np.exp(np.sin(3 * X[:, 2]))
    assert read(pd.DataFrame({**settings(), "sigma": smooth, "loss": LOSS})).result_names == ("sigma",)
    rough = smooth * np.random.default_rng(1).lognormal(0, 0.6, 60)
    table = pd.DataFrame({**settings(), "sigma": rough, "loss": LOSS})
    with pytest.raises(InputError, match=r'"sigma".*--results'):
        reportgen.explain(table)
    assert reportgen.explain(table, results="sigma").sentences()[1].startswith("Why: span mattered")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options", "variables", "said"),
    [
        ("f1_score.csv", {"fitness": "f1_score"}, FOUR, r"f1_score is 0\.89[78].* span mattered"),
        (
            "optuna_maximised.csv",
            {},
            FOUR,
            r"0.89\d* \(trial \d+\).*varies with.*span.*not known.*--maximise",
        ),
        (
            "cv_results.csv",
            {},
            ["depth", "leaf"],
            r"averages mean_test_score 0\.8299 over two tests.* depth mattered",
        ),
        (
            "cv_results_mixed_choice.csv",
            {},
            ["depth", "leaf", "features"],
            r"depth mattered.*features\s*(sqrt|1|2|4)",
        ),
        (
            "in_out.csv",
            {"fitness": "out:Energy", "maximise": False},
            FOUR,
            r"^(?!.*(so far|trial by trial)).*span mattered",
        ),
        ("tracker_export.csv", {}, FOUR, r"metrics.loss is 0.05.*\(80 trials in all.* span mattered"),
        ("tracker_export_with_choice.csv", {}, [*FOUR, "model"], r"80 trials in all.* span mattered"),
        ("newest_first.csv", {}, FOUR, r"at trial sweep-[4-8]\d .*span mattered.*trial by trial"),
        (
            "sorted_by_loss.csv",
            {"population": 10, "maximise": False},
            FOUR,
            r"The search began at .*span mattered",
        ),
    ],
)
def test_ordinary_logs_are_read_rightly(name, options, variables, said, tmp_path):
    result = reportgen.explain(LOGS / name, out=tmp_path, **options)
    assert result.table("variables")["variable"].to_pylist() == variables
    page = page_text(tmp_path / "site" / "index.html")
    assert re.search(said, f"{result} {page}", re.S)
    assert blemishes(tmp_path / "site") == [] and ("population" in options or "drove" not in page)


def test_a_log_of_statistics_alone_is_a_curve(read):
    recording = read(LOGS / "statistics_only.csv", fitness="Price_min")
    assert (recording.data, recording.variables) == ("curve", ())


def test_a_run_number_with_a_decimal_point_leaves_the_name(read):
    assert read(LOGS / "decimal_run").problem == "Wing_GA"
