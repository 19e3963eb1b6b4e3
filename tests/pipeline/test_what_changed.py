"""What changed between two reports: in one folder over time, and between two folders."""

import itertools
import shutil
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from reportgen.flows.cli import run_command
from scipy.stats import mannwhitneyu, rankdata
from support import query, run_here, unpack_fixture, write_study

import reportgen
from reportgen.narrate.pages import home_page
from reportgen.numerics.stratified import joint_p
from reportgen.pipeline.reading import open_report
from reportgen.store.folder import Folder
from reportgen.topics.study.differences import Samples, judge

SOURCE = "def cost(x): return x ** 2 @ [9, 1, 1]"
STUDY = """runs = 8
generations = {generations}
population = 10
extra_evaluations = 0
[[problems]]
objective = "own.py:cost"
vectorised = true
variables = {{ a = [-1, {high}], b = [-1, 2], c = [-1, 2] }}
[[algorithms]]
kind = "de"
name = "DE"
{options}
"""
BROKEN = "options = { F = 0.01, CR = 0.0, prob_mut = 0.0 }"
FINALS = "SELECT best_fitness FROM runs ORDER BY run"


@pytest.fixture(scope="module", autouse=True)
def without_sites():
    with (
        mock.patch("reportgen.pipeline.update.build_site"),
        mock.patch("reportgen.pipeline.rebuild.build_site"),
    ):
        yield


def run(out, options="", generations=20, high=2, title=""):
    text = title + STUDY.format(options=options, generations=generations, high=high)
    run_here(write_study(out.parent, text, own=SOURCE), out)
    return out


@pytest.fixture(scope="module")
def folders(tmp_path_factory, without_sites):
    old = run(tmp_path_factory.mktemp("changes") / "old")
    return old, run(shutil.copytree(old, old.with_name("new")), BROKEN)


def said(capsys, *arguments):
    capsys.readouterr()
    return run_command(list(map(str, arguments))), capsys.readouterr().out


def files(*roots):
    return {path: path.read_bytes() for root in roots for path in root.rglob("*") if path.is_file()}


def test_a_broken_algorithm_leads_the_summary_and_the_page(folders, capsys):
    before, after = ([row["best_fitness"] for row in query(out, FINALS)] for out in folders)
    (row,), expected = query(folders[1], "FROM differences"), mannwhitneyu(before, after)
    assert (row["before"], row["after"]) == pytest.approx((np.median(before), np.median(after)))
    assert (row["effect"], row["p"]) == pytest.approx((expected.statistic / 64, expected.pvalue))
    summary = said(capsys, "summary", "--out", folders[1])[1]
    assert "DE on cost got worse" in summary.splitlines()[0] and "F went from 0.5 to 0.01" in summary
    assert said(capsys, "summary", "--without-changes", "--out", folders[1])[1].startswith("## ")
    assert "What changed" not in said(capsys, "summary", "--out", folders[0])[1]
    with open_report(Folder(folders[1])) as report:
        page = home_page(report)
        assert page.markdown.index("got worse") < page.markdown.index("rg-answer")
        curves, history = (page.figures()[name].rows for name in ("before_and_after_1", "over_time_1"))
    medians = pytest.approx([np.median(before), np.median(after)])
    assert list({row["report"]: row["median"] for row in curves}.values()) == medians
    assert [row["median"] for row in history] == medians


def test_check_fails_only_on_a_regression_and_changes_neither_folder(folders, capsys):
    (old, new), held = folders, files(*folders)
    status, text = said(capsys, "compare", old, new, "--check")
    assert status == 1 and "DE on cost got worse" in text.splitlines()[0]
    status, text = said(capsys, "compare", new, old, "--check")
    assert status == 0 and "DE on cost got better" in text
    status, text = said(capsys, "compare", new, new, "--check")
    assert status == 0 and "No result or main finding changed" in text
    assert said(capsys, "compare", old, old / "missing")[0] == 2 and files(*folders) == held


def test_the_last_change_outlives_an_idle_update_and_the_warehouse(folders, tmp_path, capsys):
    out = shutil.copytree(folders[1], tmp_path / "out")
    tables = ("history", "last_change", "differences", "causes", "changes", "earlier_convergence")
    held = [query(out, f"FROM {name}") for name in tables]
    run(out, BROKEN, title='title = "Another"\n')
    assert [query(out, f"FROM {name}") for name in tables] == held
    (out / "warehouse.duckdb").unlink()
    assert run_command(["rebuild", "--out", str(out)]) == 0
    assert [query(out, f"FROM {name}") for name in tables] == held
    when = f"the last change, on {held[1][0]['made_at']:%Y-%m-%d at %H:%M}"
    assert when in said(capsys, "summary", "--out", out)[1]


def test_other_budgets_and_ranges_are_compared_at_equal_budgets(folders, tmp_path, capsys):
    out = run(shutil.copytree(folders[0], tmp_path / "out"), generations=7, high=3)
    (row,) = query(out, "FROM differences")
    then = query(folders[0], "SELECT median FROM convergence WHERE evaluations = 70")[0]["median"]
    assert (row["budget"], row["before"], row["outcome"]) == (70, pytest.approx(then), "same")
    summary = said(capsys, "summary", "--out", out)[1]
    assert "generations went from 20 to 7" in summary and "a was −1 to 2, and is now −1 to 3" in summary


def test_a_growing_log_tells_what_its_new_trials_gained(tmp_path, capsys):
    x = np.random.default_rng(0).random(30)
    table = pd.DataFrame({"trial": range(30), "x": x, "loss": 2 + x.round(2)})
    table.loc[[3, 25], "loss"] = 1.5, 1.25
    for rows in (20, 30):
        table[:rows].to_csv(tmp_path / "log.csv", index=False)
        reportgen.explain(tmp_path / "log.csv", out=tmp_path / "out")
    summary = said(capsys, "summary", "--out", tmp_path / "out")[1]
    assert "best loss went from 1.5 to 1.25" in summary.splitlines()[0]
    assert "30 evaluations in place of 20" in summary


def test_folders_of_released_formats_are_compared_as_they_are(tmp_path, capsys):
    old, new = (unpack_fixture(version, tmp_path / str(version)) for version in (1, 2))
    held = files(old, new)
    status, text = said(capsys, "compare", old, new, "--check")
    assert status == 0 and text.startswith("What changed: ") and files(old, new) == held


def test_the_joint_test_agrees_with_counting_every_shuffle():
    values = np.random.default_rng(1).normal(size=(3, 10)) + 0.6 * (np.arange(10) >= 5)
    ranked = rankdata(values, axis=1)
    totals = [abs(ranked[:, own].sum() - 82.5) for own in itertools.combinations(range(10), 5)]
    exact = np.mean(np.array(totals) >= totals[0])
    assert joint_p([(row[:5], row[5:]) for row in ranked]) == pytest.approx(exact, abs=0.015)


def test_many_small_losses_are_a_regression_but_one_unlucky_seed_is_not():
    rng = np.random.default_rng(2)
    small = {("DE", str(n)): Samples(rng.normal(size=8), rng.normal(0.5, size=8)) for n in range(24)}
    each, (whole,) = judge(small)
    assert whole["outcome"] == "worse" and {row["outcome"] for row in each.values()} == {"same"}
    unlucky = Samples(np.arange(8.0), np.arange(8.0) + 1.5)
    assert judge(dict.fromkeys(small, unlucky))[1][0]["outcome"] == "same"


def test_fronts_are_compared_by_hypervolume(tmp_path, capsys):
    text = (
        'runs = 6\ngenerations = 4\npopulation = 8\nextra_evaluations = 0\n[[algorithms]]\nkind = "nsga2"\n'
    )
    text += '[[problems]]\nobjective = "own.py:costs"\nobjectives = ["f", "g"]\n'
    source = "def costs(x): return x[0] + x[1], 1 - x[0] + x[1]"
    for low in (0, 2):
        variables = f"variables = {{ a = [0, 1], b = [{low}, {low}.1] }}"
        run_here(write_study(tmp_path, text + variables, own=source), tmp_path / "out")
    (row,) = query(tmp_path / "out", "FROM differences")
    assert (row["effect"], row["after"], row["outcome"]) == (0, 0, "worse") and 0.5 < row["before"] <= 1
    assert "hypervolume went from" in said(capsys, "summary", "--out", tmp_path / "out")[1]


def test_a_page_with_no_change_on_record_opens_with_its_answer(tmp_path):
    x = np.random.default_rng(0).uniform(size=(40, 2))
    log = tmp_path / "log.csv"
    pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "value": x @ [3, 1]}).to_csv(log, index=False)
    for direction in ({}, {"maximise": False}):
        reportgen.explain(log, fitness="value", out=tmp_path / "out", **direction)
    with open_report(Folder(tmp_path / "out")) as report:
        assert report.meta["previous_made_at"] and "What changed" not in home_page(report).markdown
