import functools
import json
import os
import shutil
from contextlib import ExitStack
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest
from playwright.sync_api import sync_playwright
from support import AWKWARD_NAMES, run_here, write_study

import reportgen

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """Every kind of page: both papers' settings, a wide problem, and names that could break things."""
    folder = tmp_path_factory.mktemp("site")
    variables = "\n".join(f"{json.dumps(name)} = [-1, 3]" for name in AWKWARD_NAMES)
    text = f"""title = "<b>Title</b> & co"
runs = 10
[[problems]]\nsuite = "bbobtorch"\nfunctions = [3, 10]
[[problems]]\nsuite = "bits"\nfunctions = ["trap5"]
[[problems]]\nname = "<i>odd</i> | name"\nobjective = "own.py:cost"\nvectorised = true
[problems.variables]\n{variables}
[[algorithms]]\nkind = "ga"
[[algorithms]]\nkind = "cma-es"\nname = "Ga"
[[algorithms]]\nkind = "bit-ga"
[[algorithms]]\nkind = "bit-ga"\nselection = "tour5"
"""
    run_here(
        write_study(folder, text, own="def cost(x): return x ** 2 @ [9, 9, 9, .1, .1, .1, .1, .1]"),
        folder / "sub path" / "out",
    )
    return folder / "sub path" / "out"


@pytest.fixture(scope="session")
def browser(needs):
    found = os.environ.get("REPORTGEN_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)
    path = needs(found, "no Chromium on PATH: install one, or name it in REPORTGEN_BROWSER")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="session")
def tuned(tmp_path_factory):
    """The site and the single file of one study's trials, whose names could break a chart."""
    generator, folder = np.random.default_rng(0), tmp_path_factory.mktemp("tuned")
    rate, idle, kind = AWKWARD_NAMES[0], AWKWARD_NAMES[5], AWKWARD_NAMES[1]
    log = {rate: 10 ** generator.uniform(-5, 0, 80), idle: generator.random(80)}
    log[kind] = generator.choice(["<i>", "it's", "@colour"], 80)
    log |= {f"a_setting_with_a_long_name_{number}": generator.random(80) for number in range(5)}
    log["loss"] = (np.log10(log[rate]) + 3) ** 2 + 4 * (log[kind] != "it's") + 1e9 * (np.arange(80) == 9)
    # As in a search, later trials tend to be better.
    order = np.argsort(generator.normal(0, 1, 80) - log["loss"])
    table = pa.table(log).take(order)
    explanation = reportgen.explain(
        table.append_column("trial", [range(80)]), maximise=False, out=folder / "out"
    )
    return SimpleNamespace(
        trials=table.to_pylist(),
        explanation=explanation,
        out=folder / "out",
        site=(folder / "out" / "site").as_uri(),
        file=explanation.html(folder / "sent.html"),
    )


@pytest.fixture(scope="session")
def tab(browser):
    """One tab for each width and theme. A new tab is a new process, which compiles every script again."""

    @functools.cache
    def open_tab(width, theme):
        return browser.new_page(
            viewport={"width": width, "height": 800},
            color_scheme=theme,
            has_touch=width < 720,
            permissions=["clipboard-read", "clipboard-write"],
        )

    return open_tab


@pytest.fixture
def open_address(tab):
    """No error may be logged, and nothing fetched from outside `base`."""
    trouble, cleanup = [], ExitStack()

    def open_page(base, rest="", width=1280, theme="light", faults=("error", "warning")):
        page = tab(width, theme)
        page.set_default_timeout(10_000)
        cleanup.callback(page.goto, "about:blank")
        listeners = {
            "console": lambda message: message.type in faults and trouble.append(message.text),
            "pageerror": lambda error: trouble.append(str(error)),
            "requestfailed": lambda request: trouble.append(request.url),
            "request": lambda sent: sent.url.startswith((base, "data:", "blob:")) or trouble.append(sent.url),
        }
        for event, listener in listeners.items():
            page.on(event, listener)
            cleanup.callback(page.remove_listener, event, listener)
        # Events reach the listeners only during a call, so make one before they go.
        cleanup.callback(page.evaluate, "0")
        page.goto(base + rest)
        return page

    with cleanup:
        yield open_page
    assert trouble == []
