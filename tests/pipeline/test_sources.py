"""A source is what its file holds now."""

import contextlib
import dataclasses
import shutil

import numpy as np
import optuna
import pandas as pd
import pytest
from kills import contents
from reportgen.flows.cli import run_command
from support import query, run_here, write_study

import reportgen
from reportgen.core.read_options import ReadOptions
from reportgen.core.study import AnalysisSettings
from reportgen.pipeline import importing, run_files
from reportgen.pipeline.importing import Import, import_recordings
from reportgen.pipeline.prune import prune
from reportgen.pipeline.stored import Stored
from reportgen.pipeline.upgrade import recover
from reportgen.read.sources import read_paths
from reportgen.store.folder import Folder
from reportgen.store.manifest import read_manifests, write_manifest
from reportgen.store.trajectories import StoredRuns
from reportgen.topics.registry import schema

optuna.logging.set_verbosity(optuna.logging.ERROR)


@pytest.fixture(autouse=True)
def no_site(monkeypatch):
    """The site is made from the warehouse alone, and takes longer than all else here."""
    monkeypatch.setattr("reportgen.pipeline.update.refresh_site", lambda folder, say: False)
    monkeypatch.setattr("reportgen.pipeline.prune.refresh_site", lambda folder, say: False)


@pytest.fixture
def store(monkeypatch):
    """Imports into the store alone, for tests of which runs it holds. Returns what was said."""
    monkeypatch.setattr(importing, "renew_imported", lambda analysed, runs, objective: analysed)
    monkeypatch.setattr(importing, "needs_renewal", lambda manifest, has_objective: False)
    monkeypatch.setattr(importing, "publish", lambda folder, say: None)

    def read(path, out, on_clash="error", study_folder=None, **options):
        folder, said = Folder(out), []
        how = Import(AnalysisSettings(), "", on_clash, study_folder=study_folder, say=said.append)
        recover(folder, lambda message: None)
        recordings = read_paths([path], ReadOptions(maximise=False, **options))
        import_recordings(folder, Stored.of(folder), recordings, how)
        return " ".join(said)

    return read


def table(seed, rows=40):
    x = np.random.default_rng(seed).uniform(-3, 3, (rows, 2)).round(6)
    return pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "loss": (x**2 @ [9, 1]).round(6)})


def saved(frame, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    frame.to_csv(path, index=False)
    return path


def held(out):
    """Each problem's runs, as lists of their fitness."""
    folder = Folder(out)
    return {
        names[1]: [run.fitness.tolist() for run in StoredRuns(manifest.paths(folder))]
        for names, manifest in Stored.of(folder).pairs.items()
    }


def losses(*frames):
    return [frame.loss.tolist() for frame in frames]


def cost(trial):
    return 9 * trial.suggest_float("a", -3, 3) ** 2 + trial.suggest_int("b", -3, 3) ** 2


def optuna_study(path, name, seed=0):
    storage = path and f"sqlite:///{path}"
    return optuna.create_study(study_name=name, storage=storage, sampler=optuna.samplers.RandomSampler(seed))


def test_a_live_optuna_study_is_counted_once(tmp_path):
    study, out = optuna_study(tmp_path / "live.db", "tuning"), tmp_path / "out"
    file = write_study(tmp_path, '[[recorded]]\npath = "live.db"')
    running = []
    for finished, news in ((14, ""), (29, "15 rows added"), (44, "15 rows added")):
        for trial in running:
            study.tell(trial, cost(trial))
        study.optimize(cost, n_trials=4)
        cost(trial := study.ask())
        study.optimize(cost, n_trials=10)
        running = [trial]
        _, said, outcome = run_here(file, out)
        assert not outcome.failures and news in " ".join(said)
        assert query(out, "SELECT count(DISTINCT run) AS runs, count(*) AS n FROM solutions") == [
            {"runs": 1, "n": finished}
        ]


def test_corrected_and_deleted_rows_leave_the_report(tmp_path, capsys):
    good, log, out = table(0, 120), tmp_path / "log.csv", tmp_path / "out"
    bad = good.copy()
    bad.loc[[0, 50, 90], "loss"] = -5
    bogus = pd.DataFrame({"a": [1.0], "b": [1.0], "loss": [-999.0]})
    for frame, news in (
        (pd.concat([bad, bogus]), ""),
        (pd.concat([good, bogus]), "Since the last reading: 3 rows corrected."),
        (good, "Since the last reading: 1 row removed."),
        (good, "These runs are already in the report."),
    ):
        assert run_command(["explain", str(saved(frame, log)), "--minimise", "--out", str(out)]) == 0
        said = capsys.readouterr().err
        assert news in said and ("already" in said) == ("already" in news)
        assert query(out, "SELECT best_fitness FROM runs") == [{"best_fitness": frame.loss.min()}]
    assert len(prune(Folder(out), [], confirmed=False).files) == 2
    assert tmp_path.name not in str([query(out, f"FROM {name}") for name in schema()])


@pytest.mark.parametrize("first_is_gone", [False, True])
def test_adding_keeps_a_run_that_differs_in_one_row(tmp_path, store, first_is_gone):
    first, second, out = table(0, 12), table(0, 12), tmp_path / "out"
    second.iloc[-1] = [0.5, 0.5, 2.5]
    store(saved(first, tmp_path / "a.csv"), out, problem="p")
    if first_is_gone:
        (tmp_path / "a.csv").unlink()
    else:
        with pytest.raises(reportgen.InputError, match="with other runs"):
            store(saved(second, tmp_path / "b.csv"), out, problem="p")
    for _ in range(2):
        store(saved(second, tmp_path / "b.csv"), out, "add", problem="p")
        assert held(out) == {"p": losses(first, second)}
    assert len(list(out.rglob("*.parquet"))) == 2
    assert "1 row removed" in store(saved(second[1:], tmp_path / "b.csv"), out, problem="p")
    assert held(out) == {"p": losses(first, second[1:])}


def small_space(seed):
    x = np.random.default_rng(seed).integers(4, size=(80, 2))
    return pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "loss": x @ [4, 1]})


@pytest.mark.parametrize("make", [table, small_space])
def test_a_file_with_another_experiment_is_a_clash(tmp_path, store, make):
    log, out = tmp_path / "log.csv", tmp_path / "out"
    store(saved(make(0), log), out)
    with pytest.raises(reportgen.InputError, match="with other runs"):
        store(saved(make(1), log), out)
    store(log, out, "add")
    assert "1 row removed" in store(saved(make(1).drop(7), log), out)
    assert held(out) == {"log": losses(make(0), make(1).drop(7))}


def test_new_results_or_columns_for_the_same_solutions_are_a_correction(tmp_path, store):
    log, out, scaled = tmp_path / "log.csv", tmp_path / "out", table(0).assign(loss=lambda f: 2 * f.loss)
    store(saved(table(0), log), out)
    assert "40 rows corrected" in store(saved(scaled, log), out, "add", study_folder=tmp_path)
    assert "other variables" in store(log, out, ignore=["b"])
    assert held(out) == {"log": losses(scaled)}


def test_runs_and_studies_that_vanish_leave_the_report_and_stay_on_disk(tmp_path):
    log, out = tmp_path / "log.csv", tmp_path / "out"
    parts = [table(n, 12).assign(problem=name, run=n) for n, name in enumerate("ppq")]

    def explain(*frames):
        return " ".join(reportgen.explain(saved(pd.concat(frames), log), maximise=False, out=out).changes)

    explain(*parts)
    assert "optimiser on q: left out 1 run" in explain(*parts[:2])
    assert query(out, "SELECT problem FROM pairs") == [{"problem": "p"}]
    assert "1 run removed (12 rows)" in explain(parts[1])
    assert query(out, "SELECT DISTINCT problem, run FROM solutions") == [{"problem": "p", "run": 1}]
    assert len(list(out.rglob("*.parquet"))) == 3 and len(prune(Folder(out), [], confirmed=True).files) == 2
    assert held(out) == {"p": losses(parts[1])}


def test_a_vanished_study_leaves_other_sources_runs(tmp_path, store):
    p, q, more = (table(n).assign(problem=name) for n, name in enumerate("pqq"))
    out = tmp_path / "out"
    store(saved(pd.concat([p, q]), tmp_path / "a.csv"), out)
    store(saved(more, tmp_path / "b.csv"), out, "add")
    store(saved(p, tmp_path / "a.csv"), out)
    assert held(out) == {"p": losses(p), "q": losses(more)}


def test_a_run_whose_file_is_gone_stays_and_the_user_is_told(tmp_path, store):
    logs, out = tmp_path / "logs", tmp_path / "out"
    paths = [saved(table(n), logs / f"run{n}.csv") for n in range(2)]
    store(logs, out)
    paths[0].unlink()
    assert "also holds 1 stored run" in store(logs, out) and held(out) == {"logs": losses(table(0), table(1))}
    store(logs, out, "replace")
    assert held(out) == {"logs": losses(table(1))}


def test_one_file_may_be_read_under_two_names(tmp_path, store):
    log, out = saved(table(0), tmp_path / "log.csv"), tmp_path / "out"
    for name in ("one", "two", "one"):
        store(log, out, problem=name)
    assert held(out).keys() == {"one", "two"}


@pytest.mark.parametrize("moved", ["output", "project", "study"])
def test_a_source_is_known_after_a_move(tmp_path, store, moved):
    project = tmp_path / "project"
    out = tmp_path / "shared" if moved == "study" else project / "out"
    store(saved(table(0), project / "log.csv"), out, "add", study_folder=project)
    if moved == "output":
        out = shutil.move(out, tmp_path / "elsewhere")
    else:
        project = shutil.copytree(project, tmp_path / "deeper" / "checkout")
        out = out if moved == "study" else project / "out"
    edited = pd.concat([table(0)[:15], table(1)])
    study_folder = project if moved == "study" else None
    store(saved(edited, project / "log.csv"), out, "add", study_folder=study_folder)
    assert held(out) == {"log": losses(edited)}


def test_runs_that_an_earlier_release_doubled_are_put_right(tmp_path, store):
    whole, out = table(0, 90), tmp_path / "out"
    versions = [whole[:30].drop(20), whole[:60].drop(50).assign(loss=lambda f: f.loss.mask(f.index < 3, -1))]
    # As format 2 left them: each reading a run of its own, and no origins.
    doubled = pd.concat(frame.assign(run=n) for n, frame in enumerate([*versions, table(1)]))
    store(saved(doubled, tmp_path / "log.csv"), out)
    (manifest,) = read_manifests(Folder(out)).values()
    write_manifest(Folder(out), dataclasses.replace(manifest, origins={}))
    said = store(saved(whole, tmp_path / "log.csv"), out, "add", study_folder=tmp_path)
    assert held(out) == {"log": losses(whole, table(1))}
    assert "1 stored run that had been counted twice" in said and "prune --pair optimiser log" in said


def test_sources_in_memory_grow_and_never_lose_a_different_run(tmp_path):
    study = optuna_study(None, "live")
    cost(running := study.ask())
    study.optimize(cost, n_trials=12)
    reportgen.explain(study, out=tmp_path)
    study.tell(running, 1.0)
    study.optimize(lambda trial: cost(trial) + trial.suggest_float("late", 0, 1), n_trials=3)
    assert "4 rows added" in reportgen.explain(study, out=tmp_path).changes[0]
    assert [len(run) for run in held(tmp_path)["live"]] == [16]

    def explain(frame, **options):
        reportgen.explain(frame, out=tmp_path, problem="p", maximise=False, **options)
        return held(tmp_path)["p"]

    explain(table(0, 13))
    first, second = table(0, 12), table(0, 12).assign(loss=lambda f: f.loss.mask(f.index == 11, 0))
    assert explain(first) == losses(first)
    with pytest.raises(reportgen.InputError, match="with other runs"):
        explain(second)
    assert explain(second, on_clash="add") == losses(first, second)


def test_prune_deletes_only_what_we_wrote(tmp_path):
    out = tmp_path / "out"
    reportgen.explain(table(0, 12), out=out, problem="p", maximise=False)
    (ours,) = out.rglob("*.parquet")
    shelf = out / "experiments" / ours.parent.relative_to(out / "trajectories")
    theirs = [
        ours.with_name("run-my-own-results.parquet"),
        ours.with_stem(f"{ours.stem} copy"),
        out / "trajectories" / "p" / "backup" / ours.name,
        shelf / "notes.json",
        shelf / "advice.json",
    ]
    for path in theirs:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("{}")
    assert prune(Folder(out), [], confirmed=True).files == []
    assert prune(Folder(out), [("optimiser", "p")], confirmed=True).files == [ours]
    assert all(path.exists() for path in theirs) and not ours.exists()


def test_an_unreadable_source_gives_pages_only_our_own_words(tmp_path):
    _, _, outcome = run_here(write_study(tmp_path, '[[recorded]]\npath = "secret.csv"'), tmp_path / "out")
    (failure,) = outcome.failures
    assert "secret.csv" in failure.message and failure.public and "secret" not in failure.public


class History:
    """An export of trials that is changed at random."""

    STEPS = ("grow", "edit", "delete", "finish", "rename", "interrupt")

    def __init__(self, seed, folder):
        self.random, self.path, self.made = np.random.default_rng(seed), folder / "log.csv", 0
        self.is_discrete, self.rows = seed % 3 == 2, []
        self.grow(30)
        self.save()

    def save(self):
        saved(pd.DataFrame(self.rows), self.path)

    def grow(self, rows=None):
        for _ in range(rows or self.random.integers(1, 25)):
            a = self.random.integers(5) if self.is_discrete else self.random.uniform(-3, 3)
            kind = self.random.choice(["tin", "zinc", f"alloy{self.made // 40}"])
            state = "RUNNING" if self.random.random() < 0.1 else "COMPLETE"
            value = a * a + (kind == "tin") if state == "COMPLETE" else None
            self.rows.append(
                {"number": self.made, "value": value, "params_a": a, "params_kind": kind, "state": state}
            )
            self.made += 1

    def edit(self):
        for row in self.random.choice(self.rows, 3):
            row[self.random.choice(["value", "params_a"])] = int(self.random.integers(-9, 9))

    def delete(self):
        for place in (0, -1, self.random.integers(10))[self.random.integers(3) :]:
            if len(self.rows) > 20:
                del self.rows[place]

    def finish(self):
        for row in self.rows:
            if row["state"] == "RUNNING":
                row.update(state="COMPLETE", value=row["params_a"] ** 2)

    def rename(self):
        self.path = self.path.rename(self.path.with_stem(f"log{self.random.integers(10**6)}x"))

    def step(self, name, read, monkeypatch):
        if name != "interrupt":
            getattr(self, name)()
            return self.save()
        getattr(self, self.random.choice(self.STEPS[:-1]))()
        self.save()
        at = self.random.choice(["write_runs", "renew_imported", "write_manifest", "keep"])
        module = run_files if at == "write_runs" else importing
        is_after, original = self.random.random() < 0.5 and at != "write_runs", getattr(module, at)

        def interrupted(*arguments):
            if is_after:
                original(*arguments)
            raise KeyboardInterrupt

        with monkeypatch.context() as patch, contextlib.suppress(KeyboardInterrupt):
            patch.setattr(module, at, interrupted)
            read()


def described(out):
    """All that the report is made from. A stored file's name holds a digest of its run."""
    return [dataclasses.replace(m, sequence=0, origins={}) for m in Stored.of(Folder(out)).pairs.values()]


def assert_prune_accounts_for_the_rest(out, ever):
    folder, present = Folder(out), set(out.rglob("*.parquet"))
    used = {path for manifest in Stored.of(folder).pairs.values() for path in manifest.paths(folder)}
    pruning = prune(folder, [], confirmed=False)
    assert pruning.pairs == [] and set(pruning.files) == present - used
    ever |= used
    assert ever <= set(out.rglob("*.parquet"))


@pytest.mark.parametrize("seed", range(12))
def test_after_any_history_the_store_equals_a_fresh_one(tmp_path, store, monkeypatch, seed):
    monkeypatch.setattr("reportgen.pipeline.prune.check_present", lambda path: None)
    history, out, ever = History(seed, tmp_path), tmp_path / "out", set()
    options = {"problem": "p"} if seed % 2 else {}
    options |= [{}, {"on_clash": "add"}, {"on_clash": "add", "study_folder": tmp_path}][seed // 4]
    store(history.path, out, **options)
    for count, name in enumerate(history.random.choice(History.STEPS, 10)):
        history.step(name, lambda: store(history.path, out, **options), monkeypatch)
        for folder in (out, tmp_path / f"fresh{count}"):
            store(history.path, folder, **options)
        assert described(out) == described(folder), name
        assert_prune_accounts_for_the_rest(out, ever)


def test_after_any_history_the_warehouse_equals_a_fresh_one(tmp_path, monkeypatch):
    history, out, ever = History(100, tmp_path), tmp_path / "out", set()

    def explain(folder=out):
        reportgen.explain(history.path, maximise=False, out=folder)

    explain()
    for name in history.random.permutation(History.STEPS):
        history.step(name, explain, monkeypatch)
        explain()
        explain(tmp_path / name)
        assert contents(out) == contents(tmp_path / name), name
        assert_prune_accounts_for_the_rest(out, ever)


def test_while_a_run_is_damaged_its_earlier_readings_are_spared(tmp_path, capsys):
    def command(*words):
        status = run_command([*map(str, words), "--out", str(tmp_path / "out")])
        return status, capsys.readouterr().err

    table(1).to_csv(tmp_path / "old.csv", index=False)
    command("explain", tmp_path / "old.csv")
    log = (tmp_path / "old.csv").rename(tmp_path / "new.csv")
    assert "optimiser on old now goes by its file's new name" in command("explain", log)[1]
    (earlier,), (current,) = (
        list(tmp_path.glob(f"out/trajectories/{n}/*/*.parquet")) for n in ("old", "new")
    )
    current.write_bytes(current.read_bytes()[:500])
    assert "import or run its pair again" in command("sql", "FROM solutions")[1]
    assert "Damaged or missing" in command("prune", "--yes")[1] and earlier.exists()
    status, said = command("explain", log)
    assert status == 0 and f"{current.name} was damaged or missing, and is restored" in said
    command("prune", "--yes")
    assert not earlier.exists()
