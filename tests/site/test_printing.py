"""The welded beam, as it is handed on."""

import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from beam_in_shares import beam_limits
from reportgen.flows.cli import run_command
from support import ROOT, query, run_here

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("site")]


@pytest.fixture(scope="module")
def beam(tmp_path_factory):
    """The example, with fewer runs of two of its algorithms."""
    folder = shutil.copytree(ROOT / "examples/welded_beam", tmp_path_factory.mktemp("beam") / "study")
    text = (folder / "study.toml").read_text().replace("runs = 30", "runs = 3\nextra_evaluations = 8000")
    (folder / "study.toml").write_text(text + '[[algorithms]]\nkind = "de"\n[[algorithms]]\nkind = "ga"\n')
    run_here(folder / "study.toml", folder / "out")
    return folder / "out"


@pytest.mark.parametrize("pair", [[], ["--pair", "DE", "welded beam"]], ids=["whole", "pair"])
def test_two_sheets_hold_the_answer_design_limits_and_tolerances(beam, pair, tmp_path, open_address, needs):
    pdftotext = needs(shutil.which("pdftotext"), "no pdftotext on PATH: install Poppler")
    assert run_command(["export", "--out", str(beam), "--html", str(tmp_path / "beam.html"), *pair]) == 0
    page = open_address((tmp_path / "beam.html").as_uri(), faults=["error"])
    (robust,) = query(beam, "FROM robustness WHERE algorithm = 'DE' AND design = 'robust'")
    buttons = page.locator("article:visible .rg-best [data-copy]")
    copied = list(json.loads(buttons.nth(1).get_attribute("data-copy")).values())
    assert copied == robust["x"] and (beam_limits(np.array([copied])) <= 0).all()
    for paper in ("A4", "Letter"):
        command = [pdftotext, "-layout", "-l", "2", "-", "-"]
        text = subprocess.run(command, input=page.pdf(format=paper), capture_output=True, check=True).stdout
        text = re.sub(" +", " ", text.decode())
        wanted = ["Result", "Why", "How sure", "Build the robust design", "Variation", "0.005 in", "0.04 in"]
        wanted += ["13,600 psi", "30,000 psi", "0.25 in", "6,000 lb", *(f"{value} in" for value in copied)]
        assert [words for words in wanted if words not in text] == [], paper
