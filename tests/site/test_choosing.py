"""A reader sets limits on a page's designs, and copies one."""

import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from support import AWKWARD_NAMES, ROOT, query, run_here

import reportgen
from reportgen.problems.build import build_objective
from reportgen.study.load import load_study

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("site")]
STUDY = ROOT / "examples/two_objectives/study.toml"
ROWS, STATUS = ".rg-rows tbody tr", ".rg-remain"
LIT_DOTS = ".rg-chooser .mark-symbol.role-mark path[fill^='#'][opacity='1']"
FAULTS = ["error"]  # Vega warns of another chart's layer for numbers, which is empty for a choice
FRONT = 5  # designs of the pooled table that no other dominates
GOALS, KIND = AWKWARD_NAMES[:3], AWKWARD_NAMES[7]


@pytest.fixture(scope="module")
def sink(tmp_path_factory):
    out = tmp_path_factory.mktemp("sink")
    run_here(STUDY, out)
    return out


@pytest.fixture(scope="module")
def pooled(tmp_path_factory):
    """Two algorithms on three objectives, in one file. Each met the choices in its own order."""
    generator, folder = np.random.default_rng(0), tmp_path_factory.mktemp("pooled")
    table = pd.DataFrame(generator.random((40, 2)), columns=["a", "b"])
    table[KIND] = ["<i>", "it's"] * 10 + ["toString", "it's"] * 10
    table[GOALS] = np.column_stack([table.a, table.b, table.a + table.b + generator.random(40)])
    table.loc[0, GOALS] = [0.12345678, 0.01, 5]
    table["algorithm"] = ["one"] * 20 + ["other"] * 20
    options = {"objectives": GOALS, "maximise": [False, False, True], "variables": ["a", "b", KIND]}
    return table, reportgen.explain(table, data="design", **options).html(folder / "sent.html")


def limit(page, name, end):
    return page.locator("article:visible fieldset").filter(has_text=name).first.get_by_label(end)


def first_row(page):
    cells = page.locator(f"article:visible {ROWS}").first.locator("td").all_inner_texts()
    return [cell.replace(",", "") for cell in cells]


def copied(page, press):
    button = page.locator(f"article:visible {ROWS} button").first
    getattr(button, press)()
    expect(button).to_have_text("Copied")
    return json.loads(page.evaluate("navigator.clipboard.readText()"))


@pytest.mark.parametrize(("width", "theme", "press"), [(1280, "light", "click"), (375, "dark", "tap")])
def test_the_lightest_heat_sink_under_20_degrees_is_found_and_copied(sink, open_address, width, theme, press):
    page = open_address((sink / "site").as_uri(), "/index.html", width, theme, FAULTS)
    getattr(limit(page, "temperature", "max"), press)()
    page.keyboard.type("20")
    design, (mass, temperature, _, _, _, material, *_) = copied(page, press), first_row(page)

    problem = load_study(str(STUDY)).pairs[0].problem
    x = [v.choices.index(design[v.name]) if v.choices else design[v.name] for v in problem.variables]
    found = build_objective(problem)(np.array([x], float))
    (true,) = query(
        sink, "SELECT min(fitness) AS mass FROM solutions WHERE violation = 0 AND objectives[2] <= 20"
    )
    assert not found.violation.any() and material == design["material"]
    assert found.fitness[0, 0] == pytest.approx(true["mass"], rel=1e-12)
    assert (
        0 <= float(mass) - found.fitness[0, 0] < 0.01 and 0 <= float(temperature) - found.fitness[0, 1] < 0.01
    )
    assert float(temperature) <= 20
    expect(page.locator(f"{STATUS} li").first).to_contain_text(mass)

    page.locator(".rg-chooser figure").scroll_into_view_if_needed()
    page.locator(LIT_DOTS).first.wait_for()
    assert page.locator(LIT_DOTS).evaluate_all("dots => dots.every(dot => dot.__data__.datum.second <= 20)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    report = Axe().run(page, {"include": ".rg-chooser", "exclude": "svg"}, {"preload": False})
    assert report.violations_count == 0, report.generate_report()


def test_the_keyboard_reaches_a_dominated_choice_and_relaxes_a_limit(sink, open_address):
    page = open_address((sink / "site").as_uri(), "/index.html", faults=FAULTS)
    assert "Knee" in page.locator(f"{ROWS} th b").all_inner_texts()
    page.get_by_label("aluminium").press("Space")
    limit(page, "temperature", "max").press_sequentially("20")
    copper = "FROM solutions WHERE violation = 0 AND x[4] = 1 AND objectives[2] <= 20"
    (true,) = query(sink, f"SELECT min(fitness) AS mass {copper}")
    assert float(first_row(page)[0]) == pytest.approx(true["mass"], rel=1e-3)
    expect(page.locator(".rg-reach")).to_have_count(0)

    # A dot far down the list brings its row into view.
    page.locator(".rg-chooser .rg-chart").scroll_into_view_if_needed()
    page.locator(LIT_DOTS).first.wait_for()
    page.locator(".rg-chooser .rg-chart").press("End")
    expect(page.locator(f"{ROWS}[data-lit]")).to_have_count(1)
    assert float(first_row(page)[0]) > 2 * true["mass"]

    limit(page, "mass", "max").fill("50")
    expect(page.locator(STATUS)).to_contain_text("No design remains")
    page.get_by_role("button", name="Allow mass").press("Enter")
    expect(limit(page, "mass", "max")).to_have_value(first_row(page)[0])
    assert float(first_row(page)[0]) == pytest.approx(true["mass"], rel=1e-3)
    limit(page, "height", "max").fill("40")
    expect(page.locator(".rg-reach")).to_be_visible()


def test_pooled_designs_are_filtered_sorted_and_downloaded_under_any_names(pooled, open_address):
    table, path = pooled
    page = open_address(path.as_uri(), faults=FAULTS)
    chooser = page.locator("article:visible .rg-chooser")
    chooser.get_by_label("it's").uncheck()
    limit(page, GOALS[2], "min").fill("1.2")
    wanted = table[(table[KIND] != "it's") & (table[GOALS[2]] >= 1.2)]
    assert set(wanted.algorithm) == {"one", "other"}
    expect(chooser.locator(STATUS)).to_contain_text(f"{len(wanted)} designs remain")
    chooser.locator("select[name=across]").select_option(label=GOALS[2])
    expect(chooser.locator("svg text", has_text=f"{GOALS[2]} (higher is better)")).to_be_visible()
    for _ in range(2):
        chooser.locator("thead").get_by_role("button", name=GOALS[1]).click()
    assert copied(page, "click") == wanted.loc[wanted[GOALS[1]].idxmax(), ["a", "b", KIND]].to_dict()
    with page.expect_download() as started:
        chooser.locator("[data-format=csv]").click()
    rows = csv.DictReader(Path(started.value.path()).read_text(encoding="utf-8-sig").splitlines())
    listed = {(float(row["a"]), row[f"'{KIND}"], row["algorithm"]) for row in rows}
    assert listed == set(zip(wanted.a, wanted[KIND], wanted.algorithm, strict=True))

    # Four digits, rounded towards the worse, would seem to break this limit.
    limit(page, GOALS[2], "min").fill("5")
    limit(page, GOALS[0], "max").fill("0.123457")
    assert first_row(page)[0] == "0.123457"


def test_a_plain_table_stands_in_print_and_without_scripts(pooled, open_address, browser):
    page = open_address(pooled[1].as_uri(), faults=FAULTS)
    few = "article:visible .rg-few tbody tr:visible"
    expect(page.locator(few)).to_have_count(0)
    page.emulate_media(media="print")
    shown = page.locator(few).count(), page.locator(".rg-limits:visible, .rg-rows:visible").count()
    page.emulate_media(media="null")
    assert shown == (FRONT, 0)
    with browser.new_context(java_script_enabled=False) as context:
        (plain := context.new_page()).goto(pooled[1].as_uri())
        assert plain.locator(few).count() == FRONT
