"""The exported sources are an ordinary project, which MkDocs and Zensical both build."""

import html
import re
import shutil
import subprocess
import sys
import sysconfig

import numpy as np
import pyarrow as pa
import pytest
from playwright.sync_api import expect
from reportgen.flows.cli import run_command
from site_links import dangling

import reportgen

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("site")]
ODD = "<i>odd</i> & *co*"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """Two searches, and a front to choose from."""
    folder, x = tmp_path_factory.mktemp("sources") / "out", np.random.default_rng(0).random((30, 2))
    log = {"problem": ["F10"] * 15 + ["F1"] * 15, "a": x[:, 0], "b": x[:, 1], "loss": x @ [5, 1]}
    reportgen.explain(pa.table(log), maximise=False, algorithm="A", out=folder)
    front = pa.table({"a": x[:, 0], "b": x[:, 1], "cost": x[:, 0], "mass": 1 - x[:, 0] + x[:, 1] / 9})
    goals = {"objectives": ["cost", "mass"], "maximise": [False, False], "data": "design"}
    reportgen.explain(front, algorithm="A", problem=ODD, out=folder, **goals)
    return folder


@pytest.fixture(scope="module")
def sources(out):
    assert run_command(["export", "--out", str(out), "--sources", str(out.parent / "project")]) == 0
    return out.parent / "project"


@pytest.fixture(scope="module")
def by_zensical(sources, needs):
    found = shutil.which("zensical", path=sysconfig.get_path("scripts")) or shutil.which("zensical")
    subprocess.run([needs(found, "Zensical is not installed"), "build", "--strict"], cwd=sources, check=True)
    return sources / "site"


def pages(site):
    return {path.relative_to(site).as_posix(): path.read_text("utf-8") for path in site.rglob("*.html")}


def test_mkdocs_own_command_builds_the_very_site(out, sources, tmp_path):
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "-q", "-d", tmp_path], cwd=sources, check=True)
    assert pages(tmp_path) == pages(out / "site")


def test_zensical_builds_the_same_pages(out, by_zensical):
    def words(page):
        """Of the article, with its charts' data."""
        article = re.search(r"(?s)<article.*</article>", page)[0]
        return html.unescape(re.sub(r"<[^>]*>", " ", article)).split()

    ours, theirs = pages(out / "site"), pages(by_zensical)
    assert theirs.keys() == ours.keys() and dangling(by_zensical) == []
    for name, page in ours.items():
        assert words(theirs[name]) == words(page), name


def test_charts_and_the_chooser_work_in_zensicals_site(by_zensical, open_address):
    page = open_address(by_zensical.as_uri(), "/pairs/i-odd-i-co/a.html", faults=["error"])
    assert page.inner_text("h1") == f"A on {ODD}" and page.title().startswith(f"A on {ODD}")
    expect(page.locator(".rg-answer .rg-line")).to_have_count(4)
    page.locator(".rg-chooser figure").scroll_into_view_if_needed()
    page.locator(".rg-chooser svg .role-mark > *").first.wait_for(state="attached")
    before = page.inner_text(".rg-remain")
    page.locator("fieldset").filter(has_text="cost").first.get_by_label("max").press_sequentially("0.3")
    expect(page.locator(".rg-remain")).not_to_have_text(before, use_inner_text=True)
    assert page.locator("body i").count() == 0


def test_zensicals_search_works_from_disk(by_zensical, open_address):
    page = open_address(by_zensical.as_uri(), "/glossary.html", faults=["error"])
    page.click(".md-search")
    expect(page.get_by_text("Loading search")).to_have_count(0)
    page.get_by_placeholder("Search").fill("F10")
    page.locator("a[href*='pairs/f10/a.html']").first.wait_for()


def test_search_finds_f1_before_f10(out, open_address):
    page = open_address((out / "site").as_uri(), "/index.html")
    page.click(".md-search__input")
    page.keyboard.type("F1", delay=50)
    titles = page.locator(".md-search-result__link h1")
    titles.filter(has_text="F10").first.wait_for()
    assert set(titles.all_inner_texts()[:2]) == {"F1", "A on F1"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["."], "is not empty"),
        (["mine/new"], "cannot write here"),
        (["new", "--problem", "F1"], "whole site"),
    ],
)
def test_sources_overwrite_nothing(out, tmp_path, monkeypatch, capsys, flags, message):
    monkeypatch.chdir(tmp_path)
    (mine := tmp_path / "mine").write_text("mine")
    assert run_command(["export", "--out", str(out), "--sources", *flags]) == 2
    assert message in capsys.readouterr().err and list(tmp_path.iterdir()) == [mine]
