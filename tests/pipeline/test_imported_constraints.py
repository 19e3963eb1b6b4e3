import shutil

import numpy as np
import pandas as pd
import pytest
from reportgen.flows.cli import run_command
from support import page_text, query

import reportgen
from reportgen.core.read_options import ReadOptions
from reportgen.narrate.pair_page import PairPage
from reportgen.pipeline.reading import open_report
from reportgen.read.sources import read_frame
from reportgen.store.folder import Folder
from reportgen.store.manifest import read_manifests


def cost(x):
    return x[0] + 2 * x[1]


def limits(x):
    return [1 - x[0], 0.5 - x[1]]


def log(seed=0):
    """A search that closes in on the corner (1, 0.5) from all sides."""
    x = np.random.default_rng(seed).normal(size=(60, 2)) * np.geomspace(1, 0.01, 60)[:, None] + [1, 0.5]
    frame = pd.DataFrame(x, columns=["a", "b"]).assign(generation=np.arange(60) // 6, fitness=cost(x.T))
    return frame.assign(g1=limits(x.T)[0], g2=limits(x.T)[1])


def summed(frame):
    return frame.assign(cv=frame[["g1", "g2"]].clip(lower=0).sum(axis=1)).drop(columns=["g1", "g2"])


def explain(frame, **options):
    return reportgen.explain(frame, problem="p", maximise=False, **options)


def manifest(out):
    (found,) = read_manifests(Folder(out)).values()
    return found


def assert_aligned(rows, order=1):
    assert rows
    for row in rows:
        assert row["constraints"] == pytest.approx(limits(row["x"])[::order])


def test_a_log_gains_its_constraints_and_keeps_them_through_adding_and_salvage(tmp_path):
    explain(summed(log()), out=tmp_path)
    explain(log(), out=tmp_path, constraints=["g1", "g2"])
    assert (manifest(tmp_path).runs, manifest(tmp_path).constraint_names) == (1, ("g1", "g2"))
    assert_aligned(query(tmp_path, "FROM solutions"))
    explain(log(1), out=tmp_path, constraints=["g2", "g1"], on_clash="add")
    assert_aligned(query(tmp_path, "FROM solutions"), -1)
    for path in list(tmp_path.rglob("*")):
        if path.is_file() and path.suffix != ".parquet" and "trajectories" in path.parts:
            path.unlink()
    Folder(tmp_path).warehouse.unlink()
    shutil.rmtree(Folder(tmp_path).site)
    assert run_command(["rebuild", "--out", str(tmp_path)]) == 0
    assert (manifest(tmp_path).runs, manifest(tmp_path).constraint_names) == (2, ("g2", "g1"))
    assert_aligned(query(tmp_path, "FROM solutions"), -1)


def test_unchecked_values_are_rounded_for_the_table_of_final_values(tmp_path):
    explain(log(), out=tmp_path, constraints=["g1", "g2"])
    with open_report(Folder(tmp_path)) as report:
        page = PairPage(report, next(iter(report.pairs)))
        table, best = page.tables()["settling"], log().query("a >= 1 and b >= 0.5").nsmallest(1, "fitness")
    assert [float(cells[1]) for cells in table.cells] == [float(f"{best[name].item():.3g}") for name in "ab"]
    assert "Rounded values can break a constraint" in page.markdown


def test_the_exported_solutions_come_back():
    exported = explain(log(), constraints=["g1", "g2"]).table("solutions")
    (recording,) = read_frame(exported, ReadOptions(maximise=False))
    np.testing.assert_array_equal(recording.runs[0].constraints, log()[["g1", "g2"]])


def test_a_function_alone_settles_feasibility_once_for_each_distinct_solution():
    frame, calls = log().drop(columns=["g1", "g2"]), []
    frame = frame.loc[frame.index.repeat(2)].reset_index(drop=True)
    result = explain(frame, constraint_function=lambda x: calls.append(x) or limits(x))
    assert len(calls) == 60
    assert result.best().fitness == frame.query("a >= 1 and b >= 0.5").fitness.min()
    assert_aligned(result.table("solutions").to_pylist())
    assert "60 distinct recorded solutions" in str(result.table("pairs")["notes"].to_pylist())


def test_recorded_values_are_only_checked_and_may_be_named():
    frame, calls = pd.concat([log(seed).assign(run=seed) for seed in range(3)]), []
    result = explain(
        frame,
        constraints=["g1", "g2"],
        constraint_function=lambda x: calls.append(x) or limits(x),
        constraint_names=["wide", "high"],
    )
    assert len(calls) < 60
    assert manifest(result._folder.root).constraint_names == ("wide", "high")


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda x: [-value for value in limits(x)], "rejects .* accepts .* negate"),
        (lambda x: limits(x)[:1], r"accepts \d+ solutions recorded as infeasible"),
    ],
)
def test_a_function_that_disagrees_is_reported(function, words):
    with pytest.warns(UserWarning, match=words):
        result = explain(summed(log()), constraint_function=function)
    assert "disagrees with the records" in str(result.table("pairs")["notes"].to_pylist())
    assert all(
        max(limits(row["x"])) <= 0 for row in result.sql("FROM solutions WHERE violation = 0").to_pylist()
    )


def test_bad_functions_and_names():
    with pytest.raises(reportgen.InputError, match="must be one function"):
        explain(log(), constraint_function=[limits])
    with pytest.raises(reportgen.InputError, match="returns 2 values, but 1 constraint name"):
        explain(log(), constraint_function=limits, constraint_names=["wide"])


def test_beside_a_watched_objective(tmp_path):
    recorder, calls = reportgen.Recorder(tmp_path, constraint_names=["wide", "high"]), []
    watched = recorder.watch(cost)
    for x in log()[["a", "b"]].to_numpy():
        watched(x)
    result = explain(recorder, constraint_function=lambda x: calls.append(x) or limits(x))
    assert max(limits(list(result.best().values()))) <= 0
    assert len(calls) - 60 == result.table("pairs")["extra_evaluations"][0].as_py() > 0
    assert manifest(result._folder.root).constraint_names == ("wide", "high")


def test_the_command_also_completes_the_runs_that_it_joins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "def cost(x): return x[0] + 2 * x[1]\ndef limits(x): return [1 - x[0], 0.5 - x[1]]\n"
    (tmp_path / "plate.py").write_text(code)
    explain(log(1), out="out")
    log().to_csv("log.csv", index=False)
    flags = "--objective plate.py:cost --constraint-function plate.py:limits --constraint-names wide,high"
    assert (
        run_command(f"explain log.csv --out out --problem p --minimise --on-clash add {flags}".split()) == 0
    )
    assert (manifest(tmp_path / "out").runs, manifest(tmp_path / "out").constraint_names) == (
        2,
        ("wide", "high"),
    )
    assert_aligned(query(tmp_path / "out", "FROM solutions"))


def contest(**misses):
    """Runs whose least violations are given. The nearer a run is, the worse its fitness."""
    frames = [
        log(run)
        .drop(columns=["g1", "g2"])
        .assign(algorithm=name, run=run, cv=np.linspace(miss + 1, miss, 60))
        for name, each in misses.items()
        for run, miss in enumerate(each)
    ]
    return pd.concat(frame.assign(fitness=frame.fitness - frame.cv) for frame in frames)


@pytest.mark.parametrize(
    ("near", "words"),
    [
        ([1, 2, 3, 4, 5], "ranked by their least violation. near did significantly better than far"),
        ([0, 2, 3, 4, 5], "Runs with no feasible solution (9 here) rank behind the others"),
    ],
)
def test_infeasible_runs_rank_by_their_violation(tmp_path, near, words):
    explain(contest(far=[6, 7, 8, 9, 10], near=near), out=tmp_path, precision=100)
    rows = query(tmp_path, "FROM runs WHERE algorithm = 'near' ORDER BY run")
    assert [row["least_violation"] for row in rows] == near
    (duel,) = query(tmp_path, "FROM comparisons")
    assert (duel["algorithm"], duel["wins"], duel["effect"]) == ("near", 1, "large")
    assert words in page_text(tmp_path / "site/problems/p.html")


def test_a_flag_alone_makes_no_contest():
    frame = contest(far=[6, 7], near=[1, 2]).drop(columns="cv").assign(feasible=False)
    assert explain(frame).sql("SELECT kind FROM problem_findings WHERE topic = 'ranking'").to_pylist() == [
        {"kind": "no_results"}
    ]
