"""Tools' own files and objects. Nevergrad, bayes_opt and Hyperopt wrote the fixtures named after them,
but for bayes_opt.json."""

import json
import pickle
import random
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import optuna
import pandas as pd
import pytest
from optuna.storages.journal import JournalFileBackend, JournalStorage
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV

import reportgen
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.core.variables import Variable
from reportgen.read.parsing import archives
from reportgen.read.sources import read_frame

LOGS = Path(__file__).parents[1] / "fixtures/logs/tools"
FOUR = {"span", "depth", "taper", "twist"}
THREE = FOUR - {"twist"}
FILES = {
    "optuna_study.db": ("Optuna", True, FOUR, 30),
    "optuna_journal.log": ("Optuna", True, FOUR, 30),
    "bayes_opt.json": ("bayes_opt", True, FOUR, 60),
    "bayes_opt_state.json": ("bayes_opt", True, THREE, 40),
    "nevergrad.json": ("Nevergrad", False, THREE, 40),
    "smac": ("SMAC", False, FOUR, 60),
    "ray": ("Ray Tune", True, FOUR, 12),
    "zipped.zip": (None, False, FOUR, 60),
}
ROWS = [
    {"trial": n, "params": {"a": n * 7 % 11 / 10, "b": n % 3 + 0.5}, "loss": 9 - n / 4} for n in range(20)
]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)


def read_object(source, **options):
    (recording,) = read_frame(source, ReadOptions(**options))
    return recording


def driver(explanation):
    return explanation.table("importance").to_pandas().sort_values("share")["variable"].iloc[-1]


class Trials:
    """Stands in for Hyperopt's class, holding what the real one held."""

    @property
    def trials(self):
        return json.loads((LOGS / "hyperopt_trials.json").read_text())

    def losses(self):
        return [trial["result"].get("loss") for trial in self.trials]


@pytest.mark.parametrize("name", FILES)
def test_a_tools_log_is_read_without_flags(read, name):
    found = read(LOGS / name)
    (run,) = found.runs
    assert (found.tool, found.maximise, {v.name for v in found.variables}, len(run.x)) == FILES[name]
    assert run.trials is None or (np.diff(run.trials) > 0).all()


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in FILES if name != "ray"])
def test_the_planted_driver_and_the_best_trial_are_found(read, name):
    explanation, fitness = reportgen.explain(LOGS / name), read(LOGS / name).runs[0].fitness
    assert explanation.best().fitness == pytest.approx(fitness.max() if FILES[name][1] else fitness.min())
    assert driver(explanation) == "span"


@pytest.mark.slow
def test_hyperopts_trials():
    explanation = reportgen.explain(Trials())
    assert explanation.best().trial == np.argmin(Trials().losses())
    assert set(explanation.best()) == {"span", "depth", "shape"}
    assert driver(explanation) == "span"


@pytest.mark.slow
def test_a_search_is_refused_until_it_is_fitted():
    x = np.random.default_rng(0).normal(size=(60, 3))
    search = GridSearchCV(Ridge(), {"alpha": np.logspace(-1, 3, 12), "tol": [0.1, 0.2, 0.3]}, cv=2)
    with pytest.raises(InputError, match=r"scikit-learn.*fit\(\)"):
        read_object(search)
    search.fit(x, x.sum(axis=1))
    assert [v.name for v in read_object(search.cv_results_).variables] == ["alpha", "tol"]
    explanation = reportgen.explain(search)
    assert explanation.best().fitness == pytest.approx(search.best_score_)
    assert driver(explanation) == "alpha"


def _objective(trial):
    rate = trial.suggest_float("rate", 1e-4, 1, log=True)
    trial.suggest_int("layers", 1, 9)
    trial.suggest_categorical("penalty", [None, "l2", 4])
    if trial.number in (2, 5):
        raise ZeroDivisionError if trial.number == 2 else optuna.TrialPruned
    return rate


@pytest.fixture(params=["object", "sqlite", "journal"])
def stored(request, tmp_path, read_all):
    """An Optuna storage, and a way to read what was put in it."""
    path = tmp_path / "study"
    if request.param == "object":
        return None, lambda study, **options: [read_object(study, **options)]

    def read_copy(study, **options):
        return read_all(shutil.copy(path, tmp_path / "why? #1 100%.db"), **options)

    journal = request.param == "journal"
    return JournalStorage(JournalFileBackend(str(path))) if journal else f"sqlite:///{path}", read_copy


@pytest.mark.filterwarnings("ignore")
def test_optuna_keeps_distributions_states_and_constraints(stored):
    storage, read_study = stored
    sampler = optuna.samplers.TPESampler(seed=0, constraints_func=lambda t: [t.params["layers"] - 5, -1])
    study = optuna.create_study(storage=storage, direction="maximize", sampler=sampler)
    study.optimize(_objective, n_trials=10, catch=ZeroDivisionError)
    study.ask()
    (found,) = read_study(study)
    (run,) = found.runs
    assert found.maximise
    assert found.variables == (
        Variable("rate", "real", 1e-4, 1, log=True),
        Variable("layers", "integer", 1, 9),
        Variable("penalty", "choice", choices=("None", "l2", "4")),
    )
    assert (run.trials.tolist(), run.failed) == ([0, 1, 2, 3, 4, 6, 7, 8, 9], 1)
    done = np.isfinite(run.fitness)
    assert run.fitness[done].tolist() == run.x[done, 0].tolist()
    assert run.violation[done].tolist() == np.maximum(run.x[done, 1] - 5, 0).tolist()
    assert {"1 pruned trial was counted, but gave no final result.", "1 running trial was left out."} <= set(
        found.notes
    )


@pytest.mark.filterwarnings("ignore")
def test_fitness_picks_one_objective_and_studies_are_problems(stored):
    storage, read_study = stored
    for name in ("first", "second"):
        study = optuna.create_study(storage=storage, study_name=name, directions=["minimize", "maximize"])
        study.set_metric_names(["cost", "lift"])
        study.optimize(lambda trial: (trial.suggest_float("x", 0, 1), trial.number * 3 % 7), n_trials=6)
    found = read_study(study, fitness="lift")
    assert [each.problem for each in found] == (["first", "second"] if storage else ["second"])
    assert (found[0].maximise, found[0].runs[0].fitness.tolist()) == (True, [0, 3, 6, 2, 5, 1])
    assert not any("not used" in note for note in found[0].notes)


def test_another_database_is_refused(read, tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as database:
        database.execute("CREATE TABLE notes (text)")
    with pytest.raises(InputError, match="not Optuna's"):
        read(tmp_path / "other.db")


@pytest.mark.parametrize(
    "text",
    [
        LINES,
        LINES + '{"trial": 20, "par',
        json.dumps(ROWS, indent=2),
        json.dumps({"seed": 1, "history": ROWS}),
        json.dumps(pd.json_normalize(ROWS).to_dict("list")),
        pd.json_normalize(ROWS).to_json(),
    ],
    ids=["lines", "cut", "list", "wrapped", "columns", "pandas"],
)
def test_json_layouts_read_alike(read, text):
    found = read(text)
    assert [v.name for v in found.variables] == ["a", "b"]
    assert found.runs[0].x.tolist() == [list(row["params"].values()) for row in ROWS]
    assert found.runs[0].fitness.tolist() == [row["loss"] for row in ROWS]


def test_a_broken_line_in_the_middle_is_named(read):
    with pytest.raises(InputError, match="line 4 is not valid JSON"):
        read(LINES.replace('"trial": 3,', '"trial": 3'))


def test_settings_beside_a_log_are_skipped(read, tmp_path):
    (tmp_path / "log.jsonl").write_text(LINES)
    (tmp_path / "config.json").write_text('{"seed": 1, "lower": [0, 0], "upper": [1, 1]}')
    assert len(read(tmp_path).runs[0].x) == 20


@pytest.mark.slow
def test_rays_trials_are_one_run_in_the_order_of_time(read, tmp_path):
    points = np.random.default_rng(0).random((40, 2))
    for number, (span, depth) in enumerate(points.tolist()):
        trial = tmp_path / f"train_{99 - number}"
        trial.mkdir()
        config = {"span": span, "depth": depth}
        (trial / "params.json").write_text(json.dumps(config))
        own = {"timestamp": number, "time_total_s": span, "training_iteration": 1, "config": config}
        results = [{"loss": loss, "accuracy": -loss, **own} for loss in (9, span + depth / 50)]
        (trial / "result.json").write_text("".join(json.dumps(result) + "\n" for result in results))
    assert read(tmp_path).fitness_name == "accuracy"  # the two agree, so there is nothing to ask
    assert read(tmp_path, fitness="loss").runs[0].x.tolist() == points.tolist()
    explanation = reportgen.explain(tmp_path, fitness="loss")
    assert explanation.best().trial == np.argmin(points @ [1, 0.02])
    assert driver(explanation) == "span"


def test_smac_takes_its_space_and_leaves_out_low_budgets(read, tmp_path):
    data = [
        {"config_id": n, "budget": 1 if n == 1 else 9, "cost": n, "status": 2 if n == 3 else 1}
        for n in range(1, 7)
    ]
    configs = {n: {"size": 2**n} for n in range(1, 7)}
    space = [{"name": "size", "type": "uniform_int", "lower": 1, "upper": 99, "log": True}]
    (tmp_path / "runhistory.json").write_text(json.dumps({"data": data, "configs": configs}))
    (tmp_path / "configspace.json").write_text(json.dumps({"hyperparameters": space}))
    found = read(tmp_path)
    assert found.variables == (Variable("size", "integer", 1, 99, log=True),)
    assert (found.runs[0].trials.tolist(), found.runs[0].failed) == ([2, 3, 4, 5, 6], 1)


def test_a_constrained_bayes_opt_state_is_refused_with_a_remedy(read):
    state = json.loads((LOGS / "bayes_opt_state.json").read_text()) | {"constraint_values": [1.0]}
    with pytest.raises(InputError, match=r"bayes_opt.*to_json"):
        read(json.dumps(state))
    res = [{"target": n % 3, "constraint": n, "params": {"x": n / 2}, "allowed": n < 3} for n in range(5)]
    assert read(pd.DataFrame(res).to_json(orient="records")).runs[0].violation.tolist() == [0, 0, 0, 1, 1]


def test_a_pickle_is_refused_and_its_remedies_work(read, frame):
    with pytest.raises(InputError, match=r"never loaded.*explain.*to_csv"):
        read(pickle.dumps(frame))
    assert len(read(frame).runs) == len(read_object(frame).runs) == 2


def test_a_zip_cannot_reach_outside_its_folder(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "logs.zip", "w") as archive:
        archive.writestr("../log.jsonl", LINES)
    with pytest.raises(InputError, match="not a path inside"):
        read(tmp_path / "logs.zip")


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_BYTES"])
def test_a_zip_beyond_a_limit_can_be_unpacked_instead(read, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(archives, limit, 0)
    with pytest.raises(InputError, match="Unpack it"):
        read(LOGS / "zipped.zip")
    shutil.unpack_archive(LOGS / "zipped.zip", tmp_path)
    assert len(read(tmp_path).runs[0].x) == 60


def blows(folder, rng):
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    for _ in range(40):
        file = rng.choice(files)
        whole = file.read_bytes()
        at = rng.randrange(len(whole))
        mark = rng.choice([b"null", b"[]", b"{}", b'"', b"\n", b"-", b"1e999", rng.randbytes(3)])
        cut, shortened = whole[:at], whole[:at] + whole[at + rng.randrange(60) :]
        yield file, rng.choice([cut, shortened, cut + mark + whole[at + len(mark) :]])


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("optuna_study.db", -2.334777),
        ("optuna_journal.log", -2.334777),
        ("bayes_opt.json", -4.098068),
        ("bayes_opt_state.json", -0.2944712),
        ("nevergrad.json", 0.2944712),
        ("smac", 4.098068),
        ("ray", -4.4314),
        ("zipped.zip", 4.098068),
        ("log.jsonl", 9),
    ],
)
def test_damage_gives_a_result_or_a_message(withstands, tmp_path, name, first):
    path = tmp_path / name
    if name in FILES:
        (shutil.copytree if (LOGS / name).is_dir() else shutil.copy)(LOGS / name, path)
    else:
        path.write_text(LINES)
    rows = FILES[name][-1] if name in FILES else len(ROWS)
    survived = withstands(path, rows, first, blows(tmp_path, random.Random(name)))
    assert survived or name == "zipped.zip"  # whose checksums show any damage


def test_nevergrads_choices_arrays_and_several_losses(read):
    assert [goal.name for goal in read(LOGS / "nevergrad_two_losses.json").objectives] == ["loss_0", "loss_1"]
    found = read(LOGS / "nevergrad_two_losses.json", fitness="loss_1")
    assert [(v.name, v.kind) for v in found.variables] == [("a", "choice"), ("b_0", "real"), ("b_1", "real")]
    assert found.runs[0].fitness.tolist() == [0, 3, 6, 2, 5, 1]
