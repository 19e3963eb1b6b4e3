"""Tables of final results: their files, their direction and their pages."""

import itertools

import numpy as np
import pandas as pd
import pytest
from support import ROOT, blemishes, page_text, query

import reportgen
from reportgen.core.read_options import ReadOptions
from reportgen.core.study import AnalysisSettings
from reportgen.pipeline import run_files
from reportgen.pipeline.importing import Import, import_recordings
from reportgen.pipeline.prune import prune
from reportgen.pipeline.salvage import salvaged
from reportgen.pipeline.stored import Stored
from reportgen.read.sources import read_paths
from reportgen.store.folder import Folder
from reportgen.store.trajectories import StoredRuns


@pytest.fixture
def scores():
    rng = np.random.default_rng(0)
    rows = itertools.product(["GA", "PSO"], ["F1", "F2"], range(1, 9))
    return pd.DataFrame(
        [(*row, round(1 + (row[0] == "GA") + rng.random(), 6), round(rng.random(), 3)) for row in rows],
        columns=["algorithm", "function", "run", "fitness", "time"],
    )


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "out")


def read(frame, path):
    frame.to_csv(path, index=False)
    return read_paths([path], ReadOptions())


def imported(frame, folder, name="table.csv", on_clash="error"):
    said = []
    how = Import(AnalysisSettings(), "by hand", on_clash, say=said.append)
    folder.root.mkdir(exist_ok=True)
    import_recordings(folder, Stored.of(folder), read(frame, folder.root.parent / name), how)
    return said


def held(folder, manifests=None):
    return sorted(
        (*manifest.names, run.number, run.fitness.item(), run.results.item())
        for manifest in manifests or Stored.of(folder).pairs.values()
        for run in StoredRuns(manifest.paths(folder))
    )


def rows(frame):
    return sorted(frame.itertuples(index=False, name=None))


def files(folder):
    return sorted(folder.trajectories.rglob("*.parquet"))


def test_a_pair_has_one_file_and_a_table_replaces_its_earlier_self(scores, folder):
    imported(scores, folder)
    first = files(folder)
    assert len(first) == 4 and held(folder) == rows(scores)
    assert imported(scores, folder) == [] and files(folder) == first
    scores.loc[3, "fitness"] = 2.5
    (said,) = imported(edited := scores.drop(index=0), folder)
    assert "GA on F1" in said and "1 row corrected" in said and "1 run removed" in said
    assert held(folder) == rows(edited)
    recovered = list(salvaged(folder, []))
    assert held(folder, recovered) == rows(edited)
    assert sorted((each.runs, each.data) for each in recovered) == [
        (n, "final_results") for n in (7, 8, 8, 8)
    ]


def test_each_source_replaces_only_its_own_runs(scores, folder):
    first, second = scores[scores.run <= 4], scores[scores.run > 4]
    imported(first, folder)
    imported(second, folder, "more.csv", "add")
    assert held(folder) == rows(scores) and len(files(folder)) == 8
    imported(first[first.run > 1], folder)
    assert held(folder) == rows(scores[scores.run > 1])


def test_a_file_for_each_run_is_still_read_and_replaced(scores, folder, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(run_files, "is_bare_result", lambda run: False)
        imported(scores, folder)
    assert len(files(folder)) == 32 and held(folder) == rows(scores)
    assert imported(scores, folder) == [] and held(folder) == rows(scores)


def test_reading_again_restores_a_damaged_file(scores, folder):
    imported(scores, folder)
    files(folder)[0].write_bytes(b"torn")
    assert "is restored" in " ".join(imported(scores, folder)) and held(folder) == rows(scores)


@pytest.mark.parametrize(
    ("change", "is_known"),
    [
        (lambda f: f, True),
        (lambda f: f.rename(columns={"function": "problem"}), True),
        (lambda f: f.replace({"F1": 1, "F2": 2}), True),
        (lambda f: pd.read_csv(ROOT / "tests/fixtures/cases/final_results.csv"), True),
        (lambda f: f.replace({"F1": "G1", "F2": "G2"}).rename(columns={"function": "instance"}), False),
        (lambda f: f.assign(fitness=(100 * f.fitness).round()), False),
        (lambda f: f.assign(fitness=f.fitness / 4), False),
        (lambda f: f.rename(columns={"fitness": "spread"}), False),
    ],
)
def test_the_values_of_numbered_functions_are_minimised(scores, change, is_known, tmp_path):
    found = read(change(scores), tmp_path / "table.csv")
    assert {not each.direction_assumed and not each.maximise for each in found} == {is_known}


def test_a_ragged_table_has_a_clean_page_for_each_problem_and_none_for_pairs(scores, tmp_path):
    extra = scores[(scores.algorithm == "GA") & (scores.function == "F1")].assign(algorithm="DE")
    frame = pd.concat([scores.drop(index=[8, 9]), extra], ignore_index=True)
    frame.loc[frame.index[8], "fitness"] = np.nan
    frame.to_csv(tmp_path / "table.csv", index=False)
    reportgen.explain(tmp_path / "table.csv", out=(out := tmp_path / "out"))
    assert not (out / "site/pairs").exists() and not blemishes(out / "site")
    assert not any("pairs/" in path.read_text(encoding="utf-8") for path in out.glob("site/[pai]*/*.html"))
    text = page_text(out / "site/problems/f2.html")
    assert "PSO did best" in text and "Lower was taken as better" in text
    assert (
        "no results here for DE" in text and "For GA: 1 run without any finite fitness was left out" in text
    )
    stored = query(
        out,
        "FROM solutions JOIN (SELECT * EXCLUDE (fitness) FROM results) USING (algorithm, problem, run)",
    )
    found = sorted(
        (r["algorithm"], r["problem"], r["run"], r["fitness"], r["value"]) for r in stored if r["fitness"]
    )
    assert found == rows(frame.dropna())
    assert prune(Folder(out), [], confirmed=False).files == []
