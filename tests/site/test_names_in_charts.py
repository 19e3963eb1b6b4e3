"""Names that mean something to JavaScript or to Vega's expressions are drawn as the text that they are."""

import re

import pytest
from support import ROOT

import reportgen
from reportgen.pipeline.reading import open_report
from reportgen.site.export import export_pages
from reportgen.store.folder import Folder

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("site")]
NAMES = ["constructor", "__proto__", "toString", r"$\xi$ (lower is better)"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("names")
    text = (ROOT / "tests" / "fixtures" / "cases" / "backslash_in_a_name.csv").read_text(encoding="utf-8")
    (log := root / "log.csv").write_text(text.replace("a,b,c", ",".join(NAMES[:3]), 1), encoding="utf-8")
    objectives = ["loss:min", r"$\xi$:min"]
    reportgen.explain(log, objectives=objectives, algorithm="valueOf", problem="p", out=root / "out")
    return Folder(root / "out")


def test_exported_charts_show_the_names(folder, tmp_path):
    with open_report(folder) as report:
        export_pages(report, tmp_path, "svg", "none", "valueOf", "p")
    charts = [path.read_text(encoding="utf-8") for path in tmp_path.rglob("*.svg")]
    assert all("role-mark" in chart for chart in charts)
    assert set(NAMES) <= {text for chart in charts for text in re.findall(r">([^<]+)</text>", chart)}


def test_a_pages_charts_show_the_names(folder, browser):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.goto((folder.site / "pairs" / "p" / "valueof.html").as_uri())
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.wait_for_function("!document.querySelector('figure.rg-figure:not([data-drawn])')")
    texts = page.locator(".rg-chart svg text").all_text_contents()
    page.close()
    assert not errors
    assert set(NAMES) <= set(texts)
