import functools
import threading
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import unquote, urlparse

import numpy as np
import pyarrow as pa
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from support import AWKWARD_NAMES

import reportgen
from reportgen.site.preview import preview_server
from reportgen.store.folder import Folder

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("site")]
ODD = "i-odd-i-name"
# The fewest figures that each page may have. A page with 0 is all text.
PAGES = {
    "index": 0,
    "problems/index": 0,
    "algorithms/index": 0,
    "problems/f3": 5,
    "problems/trap5": 4,
    "algorithms/ga": 1,
    "pairs/f10/ga": 11,
    "pairs/trap5/ga-trunc20": 11,
    f"pairs/{ODD}/ga": 11,
    "reproduction": 0,
    "reading": 0,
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


@pytest.fixture(scope="module")
def tab(browser):
    """One tab for each width and theme. A new tab is a new process, which compiles every script again."""

    @functools.cache
    def open_tab(width, theme):
        return browser.new_page(viewport={"width": width, "height": 900}, color_scheme=theme)

    yield open_tab
    for context in browser.contexts:
        context.close()


@pytest.fixture
def visit(tab, report):
    """Opens a page from disk. No error may be logged, and nothing fetched from elsewhere."""
    trouble, cleanup = [], ExitStack()

    def open_page(name, width=1280, theme="light", base=None):
        base, page = base or (report / "site").as_uri(), tab(width, theme)
        cleanup.callback(page.goto, "about:blank")
        listeners = {
            "console": lambda message: message.type in ("error", "warning") and trouble.append(message.text),
            "pageerror": lambda error: trouble.append(str(error)),
            "requestfailed": lambda request: trouble.append(request.url),
            "request": lambda sent: sent.url.startswith((base, "data:", "blob:")) or trouble.append(sent.url),
        }
        for event, listener in listeners.items():
            page.on(event, listener)
            cleanup.callback(page.remove_listener, event, listener)
        # Events reach the listeners only during a call, so make one before they go.
        cleanup.callback(page.evaluate, "0")
        page.goto(f"{base}/{name}.html")
        return page

    with cleanup:
        yield open_page
    assert trouble == []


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
    assert page.locator("#y, body b, body i").count() == 0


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
    assert b"share of the gain" in content["svg"] and content["png"].startswith(b"\x89PNG")
    assert "Whole run,0,'=1+1," in content["csv"].decode("utf-8-sig")


def test_the_preview_serves_the_site_on_loopback(visit, report):
    with preview_server(Folder(report), 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = visit("problems/f3", base=f"http://127.0.0.1:{server.server_port}")
        draw_all(page)
        server.shutdown()
    assert server.server_address[0] == "127.0.0.1"
    assert page.locator("figure[data-drawn]").count() >= 4


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    """The address of a site with one study's trials, whose names could break a chart."""
    generator, out = np.random.default_rng(0), tmp_path_factory.mktemp("tuned")
    rate, idle, kind = AWKWARD_NAMES[0], AWKWARD_NAMES[5], AWKWARD_NAMES[1]
    table = {rate: 10 ** generator.uniform(-5, 0, 80), idle: generator.random(80)}
    table[kind] = generator.choice(["<i>", "it's", "@colour"], 80)
    table["loss"] = (
        (np.log10(table[rate]) + 3) ** 2 + 4 * (table[kind] != "it's") + 1e9 * (np.arange(80) == 9)
    )
    reportgen.explain(pa.table(table), maximise=False, out=out)
    return (out / "site").as_uri()


@pytest.mark.parametrize(("width", "theme"), [(1280, "light"), (375, "dark")])
def test_a_page_of_trials_draws_and_is_accessible(visit, tuned, width, theme):
    page = visit("pairs/problem/optimiser", width, theme, tuned)
    draw_all(page)
    drawn = page.locator("figure:has(svg .role-mark > *)").evaluate_all(
        "all => all.map(f => f.dataset.figure)"
    )
    assert drawn == ["convergence", "importance", "effect_1", "effect_2", "two_together", "parallel"]
    assert page.locator("svg [d*='NaN'], svg [transform*='NaN']").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.evaluate(Axe().axe_script)
    assert [v["id"] for v in page.evaluate(VIOLATIONS) if v["impact"] in ("serious", "critical")] == []


def test_the_best_trials_sort_and_the_lines_can_be_brushed(visit, tuned):
    page = visit("pairs/problem/optimiser", base=tuned)
    draw_all(page)
    for order in (sorted, lambda values: sorted(values, reverse=True)):
        page.locator(".rg-sortable th button").nth(1).click()
        shown = [int(text) for text in page.locator(".rg-sortable td:nth-child(2)").all_inner_texts()]
        assert shown == order(shown) and len(shown) == 10
    lit = page.locator("#figure-parallel .mark-line path[opacity='0.7']")
    assert lit.count() == 80
    label = page.locator("#figure-parallel .mark-text.role-mark text", has_text="it's")
    label.scroll_into_view_if_needed()
    box = label.bounding_box()
    page.mouse.move(box["x"] - 10, box["y"] + 40)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] + 10, box["y"] + 5, steps=4)
    page.mouse.up()
    rows = page.evaluate("JSON.parse(document.getElementById('rg-figures').textContent).parallel.rows")
    expect(lit).to_have_count(sum("it's" in row for row in rows))


def test_the_keyboard_opens_and_closes_the_menu(visit):
    page = visit("index", 1100)
    page.get_by_role("button", name="Menu").press("Enter")
    expect(page.locator("#__drawer")).to_be_checked()
    page.keyboard.press("Escape")
    expect(page.locator("#__drawer")).not_to_be_checked()
