"""Names that mean something to JavaScript or to Vega's expressions are drawn as the text that they are."""

import csv
import re
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect
from support import ROOT

import reportgen
from reportgen.pipeline.reading import open_report
from reportgen.site.export import export_pages
from reportgen.store.folder import Folder

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("site")]
FAULTS = ["error"]  # Vega warns of the layer for numbers, which is empty for a choice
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


def test_a_pages_charts_show_the_names(folder, open_address):
    page = open_address(folder.site.as_uri(), "/index.html", faults=FAULTS)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.wait_for_function("!document.querySelector('figure.rg-figure:not([data-drawn])')")
    assert set(NAMES) <= set(page.locator(".rg-chart svg text").all_text_contents())


def test_the_choice_of_colour_lasts_through_a_download_and_a_change_of_theme(folder, open_address):
    page = open_address(folder.site.as_uri(), "/index.html", faults=FAULTS)
    figure = page.locator("#figure-front")
    dots = figure.locator(".mark-symbol.role-mark path[fill^='#']")

    def fills():
        return dots.evaluate_all("all => all.map(dot => dot.getAttribute('fill'))")

    figure.locator("select").wait_for()
    before = fills()
    (chosen,) = figure.locator("select").select_option(index=1)
    page.wait_for_timeout(50)
    assert (shown := fills()) != before
    with page.expect_download() as download:
        figure.locator("[data-format=svg]").click()
    svg = Path(download.value.path()).read_text(encoding="utf-8")
    assert " ".join(shown) in " ".join(re.findall(r'<path [^>]*fill="(#[^"]+)"', svg))
    with page.expect_download() as download:
        figure.locator("[data-format=csv]").click()
    rows = list(csv.DictReader(Path(download.value.path()).read_text(encoding="utf-8-sig").splitlines()))
    assert len({tuple(row.values()) for row in rows}) == len(rows) == len(shown)
    assert {*NAMES[:3], "loss"} <= rows[0].keys()

    page.evaluate("document.body.dataset.mdColorScheme = 'slate'")
    figure.locator("text[fill='#d9dde3']").first.wait_for()
    expect(figure.locator("select")).to_have_value(chosen)
    ground = page.evaluate("getComputedStyle(document.body).backgroundColor")
    colours = dots.evaluate_all("all => all.map(dot => getComputedStyle(dot).fill)")
    assert min((luminance(colour) + 0.05) / (luminance(ground) + 0.05) for colour in colours) >= 3


def luminance(colour):
    """As WCAG defines it."""
    parts = np.array(re.findall(r"\d+", colour)[:3], float) / 255
    return np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4) @ [
        0.2126,
        0.7152,
        0.0722,
    ]
