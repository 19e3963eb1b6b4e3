"""What a reader does with a page of trials, checked against the log that it was made from."""

import csv
import json
import re
import shutil
import threading
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from reportgen.site.preview import preview_server
from reportgen.store.folder import Folder

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("site")]
CHART = "[data-figure=convergence]"
LINES = "[data-figure=parallel]"
DOTS = f"{CHART} .mark-symbol.role-mark > path"
CARD = f"{CHART} .rg-card"
CUT_CELLS = """[...document.querySelectorAll('article :is(td, th)')]
    .filter(cell => cell.getBoundingClientRect().right > document.documentElement.clientWidth + 1)
    .map(cell => cell.textContent)"""


in_both = pytest.mark.parametrize("visit", ["site", "file"], indirect=True)


@pytest.fixture
def visit(request, open_address, tuned):
    is_file = getattr(request, "param", "site") == "file"
    address = (tuned.file.as_uri(), "") if is_file else (tuned.site, "/index.html")

    def open_page(width=1280, theme="light"):
        page = open_address(*address, width, theme)
        page.locator(CHART).scroll_into_view_if_needed()
        page.locator(f"{CHART}[data-drawn]").wait_for()
        return page

    return open_page


def open_all(page):
    page.evaluate("document.querySelectorAll('.rg-fold').forEach(fold => { fold.open = true; })")
    for figure in page.locator("figure").all():
        figure.scroll_into_view_if_needed()
        figure.locator("svg").wait_for()


def assert_card_gives(page, trial):
    said = dict(zip(*(page.locator(f"{CARD} {tag}").all_inner_texts() for tag in ("dt", "dd")), strict=True))
    for name, value in trial.items():
        assert (
            said[name] == value if isinstance(value, str) else float(said[name]) == pytest.approx(value, 2e-3)
        )


def by_loss(tuned):
    return sorted(tuned.trials, key=lambda trial: trial["loss"])


def download(page, figure, suffix):
    with page.expect_download() as started:
        page.click(f"{figure} [data-format={suffix}]")
    return Path(started.value.path()).read_text(encoding="utf-8-sig")


def test_the_mouse_and_the_keyboard_get_a_dots_whole_trial(visit, tuned):
    page = visit()
    page.locator(DOTS).last.hover()  # the ring around the best
    assert_card_gives(page, by_loss(tuned)[0])
    page.mouse.move(0, 0)
    expect(page.locator(CARD)).to_be_empty()
    page.locator(f"{CHART} .rg-chart").press("Home")
    assert_card_gives(page, tuned.trials[0])
    page.keyboard.press("ArrowRight")
    assert_card_gives(page, tuned.trials[1])
    page.keyboard.press("Escape")
    expect(page.locator(CARD)).to_be_empty()


def test_a_phone_gets_a_dots_trial_by_touch_and_hides_no_column(visit, tuned):
    page = visit(375, "dark")
    box = page.locator(DOTS).last.bounding_box()
    page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] + 4)  # beside it
    page.locator(f"{CARD} dd").first.wait_for()
    assert_card_gives(page, by_loss(tuned)[0])
    card = page.locator(CARD).bounding_box()
    assert card["x"] >= 0 and card["x"] + card["width"] <= 375
    open_all(page)
    assert page.locator("[data-stacked]").count() and page.evaluate(CUT_CELLS) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.locator("svg [d*='NaN'], svg [transform*='NaN']").count() == 0
    page.evaluate(Axe().axe_script)
    found = page.evaluate("axe.run({exclude: [['.rg-chart svg']]}, {preload: false}).then(r => r.violations)")
    assert [v["id"] for v in found if v["impact"] in ("serious", "critical")] == []


def test_a_row_lights_its_dot_however_the_table_is_sorted(visit, tuned):
    page = visit()
    page.evaluate("document.querySelectorAll('.rg-fold').forEach(fold => { fold.open = true; })")
    table = page.locator(".rg-sortable:has([data-card])")
    for _ in range(2):
        table.locator("th button").first.click()
    assert table.locator("td:first-child").all_inner_texts() == [str(rank) for rank in range(10, 0, -1)]
    table.locator("tbody tr").first.hover()
    assert_card_gives(page, by_loss(tuned)[9])
    table.locator("tbody tr").nth(7).press("Enter")
    expect(page.locator(f"{CHART} .rg-ring")).to_be_in_viewport()
    assert_card_gives(page, by_loss(tuned)[2])


@in_both
def test_downloads_hold_the_trials_that_are_shown(visit, tuned):
    page = visit()
    rows = list(csv.DictReader(download(page, CHART, "csv").splitlines()))
    for name in list(tuned.trials[0])[:-1]:
        column = [row.get(name, row.get(f"'{name}")).removeprefix("'") for row in rows]
        assert sorted(column if isinstance(tuned.trials[0][name], str) else map(float, column)) == sorted(
            trial[name] for trial in tuned.trials
        )
    open_all(page)
    lit = page.locator(f"{LINES} .mark-line path[opacity='0.7']")
    assert lit.count() == 80
    label = page.locator(f"{LINES} .mark-text.role-mark text", has_text="it's")
    label.evaluate("label => label.scrollIntoView({block: 'center'})")
    box = label.bounding_box()
    page.mouse.move(box["x"] - 10, box["y"] + 40)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] + 10, box["y"] + 5, steps=4)
    page.mouse.up()
    chosen = sum("it's" in trial.values() for trial in tuned.trials)
    expect(lit).to_have_count(chosen)
    assert download(page, LINES, "svg").count('opacity="0.7"') == chosen
    assert len({row["line"] for row in csv.DictReader(download(page, LINES, "csv").splitlines())}) == chosen


@in_both
def test_the_first_screen_holds_the_answer_and_settings_that_copy_as_json(visit, tuned):
    page = visit()
    page.evaluate("scrollTo(0, 0)")
    expect(page.locator(".rg-answer")).to_be_in_viewport(ratio=1)
    assert page.locator(f"{CHART} svg").bounding_box()["y"] < 720
    page.click(".rg-best [data-copy]")
    expect(page.locator(".rg-best [data-copy]")).to_have_text("Copied")
    best = by_loss(tuned)[0]
    assert json.loads(page.evaluate("navigator.clipboard.readText()")) | {"loss": best["loss"]} == best


@in_both
def test_print_has_every_chart_and_column_on_few_sheets(visit):
    page = visit()
    sheets = len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4")))
    assert page.locator("figure:not([data-drawn])").count() == 0 and sheets <= 4
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 703, "height": 800})  # A4 within its margins
    try:
        assert page.locator(".rg-sortable th:visible").count() >= 10 and page.evaluate(CUT_CELLS) == []
    finally:
        page.emulate_media(media="null")
        page.set_viewport_size({"width": 1280, "height": 800})


def test_a_page_without_its_folder_has_small_icons(tab, tuned, tmp_path):
    page = tab(1280, "light")
    page.goto(Path(shutil.copy(tuned.out / "site" / "index.html", tmp_path)).as_uri())
    assert max(page.locator("svg").evaluate_all("all => all.map(icon => icon.clientWidth)")) == 24


def test_the_preview_gives_the_sites_own_page_for_a_wrong_address(tuned):
    with preview_server(Folder(tuned.out), 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with pytest.raises(HTTPError, match="404") as refusal:
            build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{server.server_port}/pairs/no/such.html")
        assert refusal.value.read() == (tuned.out / "site" / "404.html").read_bytes().replace(b"\r", b"")
        server.shutdown()
