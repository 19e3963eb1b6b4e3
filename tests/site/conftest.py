import json
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright
from support import AWKWARD_NAMES, run_here, write_study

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
