import csv
import re

import numpy as np
import pyarrow as pa
import pytest
from playwright.sync_api import expect
from reportgen.flows.cli import run_command

import reportgen
from reportgen.site import single_file

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("site")]


@pytest.fixture(scope="module")
def rivals():
    """Two algorithms on one problem, without a site."""
    x = np.random.default_rng(0).random((60, 2))
    log = {"algorithm": ["A"] * 30 + ["B"] * 30, "a": x[:, 0], "b": x[:, 1], "loss": x @ [5, 1]}
    return reportgen.explain(pa.table(log), maximise=False)


def test_a_reports_links_lead_to_its_other_pages(rivals, tmp_path, open_address):
    page = open_address(rivals.html(tmp_path / "all.html").as_uri(), faults=["error"])
    links = page.locator("a[href]").evaluate_all("all => all.map(link => link.getAttribute('href'))")
    ids = page.locator("article, article [id]:not(svg *)").evaluate_all(
        "all => all.map(each => `#${each.id}`)"
    )
    assert set(links) <= set(ids) and len(set(ids)) == len(ids)
    terms = {each for each in ids if each.startswith("#glossary:")} - {"#glossary:glossary"}
    assert terms and terms <= set(links)
    expect(page.locator("article:visible")).to_have_id("index")
    page.locator("a[href='#pairs/problem/b']:visible").first.click()
    expect(page.locator("h1:visible")).to_have_text("B on problem")
    page.locator("figure:visible svg .role-mark > *").first.wait_for()
    page.go_back()
    expect(page.locator("article:visible")).to_have_id("index")


def test_a_pairs_file_holds_only_its_page(tuned):
    text = tuned.file.read_text(encoding="utf-8")
    assert set(re.findall(r'<article id="([^"]+)', text)) - {"glossary"} == {"pairs/problem/optimiser"}
    assert "atob(packed" not in text and tuned.file.stat().st_size < 3e6


def test_a_file_that_would_be_too_large_is_packed_and_then_refused(
    rivals, tmp_path, monkeypatch, open_address
):
    target = tmp_path / "a.html"
    monkeypatch.setattr(single_file, "MOST_BYTES", 900_000)
    packed = rivals.html(target, pair=("A", "problem")).read_bytes()
    assert len(packed) < 900_000
    open_address(target.as_uri()).locator("figure svg .role-mark > *").first.wait_for()
    monkeypatch.setattr(single_file, "MOST_BYTES", 100_000)
    with pytest.raises(reportgen.InputError, match="--pair ALGORITHM PROBLEM"):
        rivals.html(target)
    assert list(tmp_path.iterdir()) == [target] and target.read_bytes() == packed


def test_the_command_writes_what_python_does(tuned, tmp_path):
    pair = ["--pair", *tuned.explanation.pairs[0]]
    assert run_command(["export", "--out", str(tuned.out), "--html", str(tmp_path / "a.html"), *pair]) == 0
    assert (tmp_path / "a.html").read_bytes() == tuned.file.read_bytes()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--html", "log.csv"], "ends in .html"),
        (["--html", "log.csv/a.html"], "cannot write here"),
        (["--html", "a.html", "--pair", "optimiser", "problam"], "optimiser on problem"),
        (["--html", "a.html", "--problem", "problem"], "Use --pair"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(tuned, tmp_path, monkeypatch, capsys, flags, message):
    monkeypatch.chdir(tmp_path)
    (log := tmp_path / "log.csv").write_text("mine")
    assert run_command(["export", "--out", str(tuned.out), *flags]) == 2
    assert message in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [log] and log.read_text() == "mine"


def test_an_exported_table_gives_each_solution_under_its_names_and_labels(tuned, tmp_path):
    assert run_command(["export", "--out", str(tuned.out), "--to", str(tmp_path), "--figures", "none"]) == 0
    with next(tmp_path.rglob("best_trials.csv")).open(encoding="utf-8") as file:
        row = {name.removeprefix("'"): cell for name, cell in next(csv.DictReader(file)).items()}
    best = min(tuned.trials, key=lambda trial: trial["loss"])
    assert {name: row[name.replace("loss", "fitness")] for name in best} == {
        k: str(v) for k, v in best.items()
    }


def test_a_notebook_shows_the_lines_the_best_settings_and_two_charts(tuned):
    shown = tuned.explanation._repr_html_()
    assert re.findall("<strong>(.*?)</strong>", shown) == [
        "Result",
        "Why",
        "How sure",
        "Next",
        "Best settings",
    ]
    assert shown.count("<svg") == 2
