import threading
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest
from axe_playwright_python.sync_playwright import Axe
from support import AWKWARD_NAMES

from reportgen.site.preview import preview_server
from reportgen.store.folder import Folder

pytestmark = pytest.mark.xdist_group("site")
ODD = "i-odd-i-name"
PAGES = [
    "index",
    "problems/index",
    "algorithms/index",
    "problems/f3",
    "problems/trap5",
    "algorithms/ga",
    "pairs/f10/ga",
    "pairs/trap5/ga-trunc20",
    f"pairs/{ODD}/ga",
    "reproduction",
    "reading",
    "glossary",
    "methods",
    "data",
]


@pytest.fixture
def visit(browser, report):
    """Opens a page from disk. No error may be logged, and nothing fetched from elsewhere."""
    contexts, trouble = [], []

    def open_page(name, width=1280, theme="light", base=None):
        base = base or (report / "site").as_uri()
        contexts.append(browser.new_context(viewport={"width": width, "height": 900}, color_scheme=theme))
        page = contexts[-1].new_page()
        page.on(
            "console", lambda message: message.type in ("error", "warning") and trouble.append(message.text)
        )
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.on("requestfailed", lambda request: trouble.append(request.url))
        page.on(
            "request",
            lambda request: request.url.startswith((base, "data:", "blob:")) or trouble.append(request.url),
        )
        page.goto(f"{base}/{name}.html")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert trouble == []


def draw_all(page):
    page.evaluate("document.querySelectorAll('details.rg-fold').forEach(fold => { fold.open = true; })")
    for figure in page.locator("figure.rg-figure").all():
        figure.evaluate("element => element.scrollIntoView()")
        figure.locator("svg .role-mark > *").first.wait_for(state="attached")


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("width", [1280, 375])
@pytest.mark.parametrize("name", PAGES)
def test_every_kind_of_page_works(visit, name, width, theme):
    page = visit(name, width, theme)
    assert page.get_attribute("body", "data-md-color-scheme") == {"light": "default", "dark": "slate"}[theme]
    draw_all(page)
    assert page.locator("figure").count() >= (8 if name.startswith("pairs") else 0)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("svg [d*='NaN'], svg [transform*='NaN']").count() == 0
    bar_widths = """[...document.querySelectorAll('figure svg .role-mark.mark-rect')].map(
        bars => Math.min(...[...bars.children].map(bar => bar.getBBox().width || Infinity)))"""
    assert min(page.evaluate(bar_widths), default=2) > 1.2
    # The marks inside a chart are one image to a screen reader, and thousands of nodes to axe.
    found = (
        Axe()
        .run(
            page,
            {"exclude": [[".rg-chart svg"]]},
            {"resultTypes": ["violations"], "iframes": False, "preload": False},
        )
        .response["violations"]
    )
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
