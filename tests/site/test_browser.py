import threading
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from support import AWKWARD_NAMES

from reportgen.site.preview import preview_server
from reportgen.store.folder import Folder

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("site")]
ODD = "i-odd-i-name"
# The fewest figures that each page may have. A page with 0 is all text.
PAGES = {
    "index": 1,
    "problems/index": 0,
    "algorithms/index": 0,
    "problems/f3": 5,
    "problems/trap5": 4,
    "algorithms/ga": 1,
    "pairs/f10/ga": 11,
    "pairs/trap5/ga-trunc20": 11,
    f"pairs/{ODD}/ga": 11,
    "reproduction": 0,
    "glossary": 0,
    "methods": 0,
    "data": 0,
}
# One call for all figures: Playwright's own waiting polls slowly, and costs a round trip each.
DRAW_ALL = """async () => {
    document.querySelectorAll('details.rg-fold').forEach(fold => { fold.open = true; });
    for (const figure of document.querySelectorAll('figure.rg-figure')) {
        figure.scrollIntoView();
        const deadline = performance.now() + 30000;
        while (!figure.querySelector('svg .role-mark > *')) {
            if (performance.now() > deadline) throw new Error(`${figure.id} has no marks`);
            await new Promise(resolve => setTimeout(resolve, 10));
        }
    }
}"""
# The marks inside a chart are one image to a screen reader, and thousands of nodes to axe.
VIOLATIONS = """axe.run(
    {exclude: [['.rg-chart svg']]}, {resultTypes: ['violations'], iframes: false, preload: false}
).then(results => results.violations)"""


@pytest.fixture
def visit(open_address, report):
    return lambda name, width=1280, theme="light", base=None: open_address(
        base or (report / "site").as_uri(), f"/{name}.html", width, theme
    )


def draw_all(page):
    page.evaluate(DRAW_ALL)


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("width", [1280, 375])
@pytest.mark.parametrize("name", PAGES)
def test_every_kind_of_page_works(visit, name, width, theme):
    page = visit(name, width, theme)
    assert page.get_attribute("body", "data-md-color-scheme") == {"light": "default", "dark": "slate"}[theme]
    draw_all(page)
    figures = page.locator("figure").count()
    assert figures >= PAGES[name] if PAGES[name] else figures == 0
    assert page.locator("figure:has(svg .role-mark > *)").count() == figures
    assert page.inner_text("article h1").strip()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("svg [d*='NaN'], svg [transform*='NaN']").count() == 0
    bar_widths = """[...document.querySelectorAll('figure svg .role-mark.mark-rect')].map(
        bars => Math.min(...[...bars.children].map(bar => bar.getBBox().width || Infinity)))"""
    assert min(page.evaluate(bar_widths), default=2) > 1.2
    page.evaluate(Axe().axe_script)
    found = page.evaluate(VIOLATIONS)
    assert [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")] == []
    for href in set(page.evaluate("[...document.links].map(link => link.href)")):
        url = urlparse(href)
        target = Path(unquote(url.path)).read_text(encoding="utf-8")
        assert not url.fragment or f'id="{url.fragment}"' in target, href


def test_charts_wait_until_they_are_near(visit):
    page = visit("pairs/f10/ga")
    page.locator("#figure-convergence svg").wait_for()
    assert page.locator("#figure-paths svg").count() == 0


def test_awkward_names_appear_literally(visit):
    page = visit(f"pairs/{ODD}/ga")
    draw_all(page)
    assert page.title() == "GA on <i>odd</i> | name - <b>Title</b> & co"
    assert page.inner_text("h1") == "GA on <i>odd</i> | name"
    assert all(name in page.inner_text(".rg-answer") for name in AWKWARD_NAMES[:3])
    assert set(AWKWARD_NAMES) <= set(page.locator("td:first-child").all_inner_texts())
    assert set(AWKWARD_NAMES) <= set(page.locator("#figure-credit svg text").all_text_contents())
    assert page.locator("#y, body b:not(.rg-line > b), body i").count() == 0


def test_search_works_from_disk(visit):
    page = visit("index")
    page.click(".md-search__input")
    page.keyboard.type("name", delay=50)
    page.locator(".md-search-result__link", has_text="<i>odd</i> | name").first.wait_for()


def test_a_chart_can_be_taken_away(visit):
    page = visit(f"pairs/{ODD}/ga")
    content = {}
    for suffix in ("svg", "png", "csv"):
        with page.expect_download() as download:
            page.click(f"#figure-credit button[data-format={suffix}]")
        content[suffix] = Path(download.value.path()).read_bytes()
    assert b"Shapley value" in content["svg"] and content["png"].startswith(b"\x89PNG")
    assert "Whole run,0,'=1+1," in content["csv"].decode("utf-8-sig")


def test_the_preview_serves_the_site_on_loopback(visit, report):
    with preview_server(Folder(report), 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = visit("problems/f3", base=f"http://127.0.0.1:{server.server_port}")
        page.evaluate("void (window.fetch = () => new Promise(() => {}))")  # it would ask a closed server
        draw_all(page)
        server.shutdown()
    assert server.server_address[0] == "127.0.0.1"
    assert page.locator("figure[data-drawn]").count() >= 4


def test_the_keyboard_opens_and_closes_the_menu(visit):
    page = visit("index", 1100)
    page.get_by_role("button", name="Menu").press("Enter")
    expect(page.locator("#__drawer")).to_be_checked()
    page.keyboard.press("Escape")
    expect(page.locator("#__drawer")).not_to_be_checked()
