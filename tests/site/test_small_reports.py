"""A report fits its contents."""

import json
import re

import duckdb
import numpy as np
import pytest
from site_links import dangling
from support import page_text, run_here, write_study

import reportgen
from reportgen.narrate import reference
from reportgen.narrate.pages import all_pages
from reportgen.present.cache import SITE_SOURCES, TEMPLATES
from reportgen.present.report import Report
from reportgen.site.build import build_site
from reportgen.store.folder import Folder
from reportgen.topics.registry import TOPICS
from reportgen.warehouse.connection import open_warehouse

pytestmark = pytest.mark.xdist_group("small reports")
METHODS = """# Methods

## Everywhere { #everywhere }

## What mattered { #mattered }
<!-- topics: front importance -->
See [the model](#model).

## Comparisons { #comparisons }
<!-- topics: comparison windows -->

## A model { #model }
<!-- topics: -->

## The functions
<!-- topics: -->
"""


@pytest.fixture(scope="module")
def one_log(tmp_path_factory):
    folder = tmp_path_factory.mktemp("log")
    x = np.random.default_rng(0).normal(size=(60, 2)) / np.linspace(1, 8, 60)[:, None]
    rows = (f"{trial},{a},{b},{9 * a * a + b * b}\n" for trial, (a, b) in enumerate(x))
    (folder / "trials.csv").write_text("trial,rate,depth,loss\n" + "".join(rows))
    reportgen.explain(folder / "trials.csv", out=folder / "out")
    return folder / "out"


@pytest.fixture
def log_report(one_log):
    with open_warehouse(one_log / "warehouse.duckdb") as connection:
        yield Report(connection)


def searchable(site):
    return json.loads((site / "search/search_index.json").read_bytes())["docs"]


def test_one_log_is_its_own_home_page(one_log, log_report):
    site = one_log / "site"
    home = page_text(site / "index.html")
    assert home.split()[0] == "trials" and "rate mattered most" in home
    assert "<title>trials</title>" in (site / "index.html").read_text(encoding="utf-8")
    assert page_text(site / "pairs/trials/optimiser.html").split() == home.split()
    found = {entry["location"].partition("#")[0] for entry in searchable(site)}
    assert found == {"index.html", "glossary.html", "methods.html", "data.html"}
    assert not (site / "problems").exists() and not (site / "algorithms").exists() and dangling(site) == []
    assert "pairs/trials/optimiser.md" in [page.path for page in all_pages(log_report)]  # export's names


@pytest.mark.parametrize("page", ["index", "glossary", "data"])
def test_one_log_says_nothing_of_what_it_lacks(one_log, page):
    text = re.sub(r"The log has no generations.*", "", page_text(one_log / "site" / f"{page}.html"))
    foreign = r"Optimiser runs|optimiser on|BBOB|[Bb]enchmark|\branks?\b|[Gg]eneration"
    assert re.findall(rf".{{0,40}}(?:{foreign}).{{0,40}}", text) == []


def test_one_logs_methods_are_those_that_it_uses(one_log):
    methods = (one_log / "site" / "methods.html").read_text(encoding="utf-8")
    sections = set(re.findall(r'<h2 id="([^"]+)', methods))
    assert {"search-or-design", "what-mattered"} <= sections and "BBOB" not in methods
    assert not sections & {
        "comparisons",
        "leagues",
        "windows",
        "projection",
        "fronts",
        "the-papers",
        "credit",
    }


def test_the_data_page_lists_tables_with_rows_and_queries_that_find_some(one_log, log_report):
    page = reference.DataPage(log_report)
    assert {"runs", "solutions", "importance"} <= set(page.listed)
    queries = re.findall(r'"rg-sql">(.*?)</code>', page.markdown.replace("&#10;", " "))
    assert len(queries) == 3
    assert all(log_report.rows(query) for query in [*queries, *(f"FROM {name}" for name in page.listed)])


def test_one_problem_is_the_home_page_with_failures_and_changes(tmp_path):
    text = 'title = "Mine"\nruns = 3\ngenerations = 5\npopulation = 8\n'
    text += '[[problems]]\nsuite = "bits"\nfunctions = ["onemax"]\nlength = 6\n'
    text += '[[algorithms]]\nkind = "pbil"\nname = "PBIL"\n'
    run_here(write_study(tmp_path, text), tmp_path / "out")
    site = tmp_path / "out/site"
    assert page_text(site / "index.html").split()[:4] == ["Mine", "PBIL", "on", "onemax-n6"]

    text += '[[algorithms]]\nkind = "bit-ga"\nname = "GA"\n'
    run_here(write_study(tmp_path, text), tmp_path / "out")
    folder = Folder(tmp_path / "out")
    with duckdb.connect(folder.warehouse) as connection:
        connection.execute("INSERT INTO failures VALUES ('Broken', 'onemax-n6', 'it raised KeyError')")
    with folder.writing():
        build_site(folder)
    home, problem = page_text(site / "index.html"), page_text(site / "problems/onemax-n6.html")
    assert re.search(r"Result .*", problem)[0] in home and home.split()[:2] == ["Mine", "onemax-n6"]
    assert "Broken on onemax-n6 failed" in home and "What changed" in home and "GA on onemax" in home
    assert not (site / "problems/index.html").exists() and dangling(site) == []
    assert not [entry for entry in searchable(site) if entry["location"].startswith("problems/")]


def test_the_glossary_holds_what_is_linked_to_directly_or_not():
    def entries(*texts):
        return re.findall(r"### (.*)", reference.glossary_for(texts))

    assert entries("[gap](other.md#gap)") == []
    linking = '<a href="../glossary.html#shadow-price">', "[knee](glossary.md#knee)"
    assert entries(*linking) == ["Active constraint", "Knee", "Pareto front", "Shadow price"]


def test_the_glossary_has_every_term_that_a_template_uses():
    whole = (SITE_SOURCES / "glossary.md").read_text(encoding="utf-8")
    anchors = {name.lower().replace(" ", "-") for name in re.findall(r"### (.*)", whole)}
    templates = "".join(path.read_text(encoding="utf-8") for path in TEMPLATES.rglob("*.j2"))
    assert set(re.findall(r'term\([\w.]+, "([\w-]+)"', templates)) <= anchors and len(anchors) <= 25


def test_the_methods_name_only_real_topics():
    lines = re.findall(r"<!-- topics:(.*?)-->", (SITE_SOURCES / "methods.md").read_text(encoding="utf-8"))
    assert set(" ".join(lines).split()) <= {topic.name for topic in TOPICS}


def test_the_methods_hold_what_the_report_uses_or_links_to(log_report, tmp_path, monkeypatch):
    (tmp_path / "methods.md").write_text(METHODS)
    monkeypatch.setattr(reference, "SITE_SOURCES", tmp_path)
    used, linked = (
        reference.methods_for(log_report, texts) for texts in ([], ["(methods.md#the-functions)"])
    )
    assert re.findall(r"## (\w+)", used) == ["Everywhere", "What", "A"] and "<!--" not in used
    assert linked == used + "## The functions\n"
