"""What a log measured beside its fitness is stored, and shown for the best trials."""

from dataclasses import replace

import numpy as np
import pytest
from support import blemishes, page_text, query

import reportgen
from reportgen.core.runs import Recording, Run
from reportgen.core.variables import Variable
from reportgen.narrate.pair_page import PairPage
from reportgen.pipeline.reading import open_report
from reportgen.pipeline.rebuild import rebuild
from reportgen.store.folder import Folder
from reportgen.store.manifest import read_manifests

MEASURES = {
    "memory": lambda x: 100 * x[:, 0],
    "*heat* | W": lambda x: x[:, 1] + 7,
    "size": lambda x: -x[:, 0],
}


def recording(seed, *names):
    x = np.random.default_rng(seed).random((8, 2))
    results = np.column_stack([MEASURES[name](x) for name in names]) if names else None
    run = Run(0, np.arange(8) // 4, x, x[:, 0], trials=np.arange(8) + 10, results=results)
    return Recording("a", "p", (Variable("u"), Variable("w")), (run,), by_trial=True, result_names=names)


@pytest.fixture
def store(tmp_path, monkeypatch):
    def explain(read, **options):
        monkeypatch.setattr("reportgen.api._read", lambda *arguments: [read])
        return reportgen.explain("unread.csv", out=tmp_path, **options)

    return explain


def stored(out):
    rows = query(out, "FROM results JOIN trials USING (run, trial) ORDER BY run, trial, name")
    assert all(row["value"] == MEASURES[row["name"]](np.array([row["x"]]))[0] for row in rows)
    return [(row["run"], row["trial"], row["name"]) for row in rows]


def test_results_stand_beside_the_best_trials_and_in_their_download(store, tmp_path):
    read = recording(0, "memory", "*heat* | W")
    (run,) = read.runs
    run.results[np.argsort(run.fitness)[1], 0] = np.nan
    store(read)
    assert len(stored(tmp_path)) == 15
    with open_report(Folder(tmp_path)) as report:
        table = PairPage(report, ("a", "p")).tables()["best_trials"]
    assert table.header[-2:] == ["memory (result)", "*heat* | W (result)"]
    assert [row["memory (result)"] for row in table.rows[:2]] == [100 * run.fitness.min(), None]
    assert float(table.cells[0][-2]) == pytest.approx(100 * run.fitness.min(), rel=1e-3)
    assert "*heat* | W (result)" in page_text(tmp_path / "site/index.html")
    assert not blemishes(tmp_path / "site")


def test_results_survive_joining_and_the_loss_of_all_but_the_runs(store, tmp_path):
    folder = Folder(tmp_path)
    store(recording(0, "memory", "size"))
    store(recording(1), on_clash="add")
    store(replace(recording(2, "*heat* | W", "memory"), baseline=(0, 12), cost="memory"), on_clash="add")
    manifest = read_manifests(folder)["a", "p"]
    assert (manifest.baseline, manifest.cost) == ((2, 12), "memory")  # its run has a new number
    joined = stored(tmp_path)
    assert {(run, name) for run, _, name in joined} == {
        (0, "memory"),
        (0, "size"),
        (2, "memory"),
        (2, "*heat* | W"),
    }
    for lost in (["manifest.json"], ["warehouse.duckdb", "manifest.json"]):
        for path in [path for name in lost for path in tmp_path.rglob(name)]:
            path.unlink()
        rebuild(folder, lambda message: None)
        assert stored(tmp_path) == joined
        assert read_manifests(folder)["a", "p"].result_names == ("*heat* | W", "memory", "size")


def test_a_corrected_result_replaces_the_stored_one(store, tmp_path):
    wrong = recording(0, "memory")
    wrong.runs[0].results[3] = -1
    store(wrong)
    store(recording(0, "memory"))
    assert len(stored(tmp_path)) == 8
