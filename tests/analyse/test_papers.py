"""The findings that the two papers, and the problems' known structure, call for."""

import csv
import dataclasses

import numpy as np
import pytest
from support import ROOT, analyse_pair, runs_of

from reportgen.analyse.encoding import Encoding
from reportgen.analyse.findings import choose_findings
from reportgen.analyse.summary import summarise
from reportgen.problems.bits import shuffled_positions
from reportgen.study.load import load_study

PAIRS = {pair.names: pair for pair in load_study("paper").pairs}
BLOCKS = np.arange(40).reshape(8, 5)


def analysed(algorithm, problem, runs, **changes):
    pair = PAIRS[algorithm, problem]
    return analyse_pair(
        dataclasses.replace(pair, runs=runs, problem=dataclasses.replace(pair.problem, **changes))
    )


@pytest.mark.parametrize("runs", [24, 30, 60])
@pytest.mark.parametrize(
    ("names", "published"), [(("CMA-ES", "F12"), {1, 2, 6, 3}), (("GA", "F3"), {2, 3, 4, 8})]
)
def test_the_papers_headline_variables_are_named(names, published, runs):
    first = next(finding for finding in choose_findings(analysed(*names, runs)) if finding.topic == "path")
    expected, named = {f"x{number}" for number in published}, set(first.variables)
    # In these 24 runs of CMA-ES, x3 leads x9 by 1%, so the page names the two as too close to rank.
    assert named == expected or (runs == 24 and named < expected <= named | set(first.facts["contenders"]))


@pytest.mark.parametrize(
    ("problem", "kind"),
    [("F1", "spread"), ("F2", "few"), ("F10", "joint"), ("F11", "joint"), ("F23", "joint")],
)
def test_the_gas_verdicts(problem, kind):
    verdict = analysed("GA", problem, 30).credits[0].verdict
    assert verdict.kind == kind
    assert set(verdict.drivers) <= {6, 7, 8, 9} and bool(verdict.drivers) == (kind == "few")


@pytest.mark.parametrize("shuffle", [False, True])
def test_the_blocks_of_trap5_are_found(shuffle):
    structure = analysed("GA-trunc20", "trap5", 100, options={"block": 5, "shuffle": shuffle}).structure
    blocks = shuffled_positions(40)[BLOCKS] if shuffle else BLOCKS
    assert {group.members for group in structure.groups} == {
        tuple(sorted(block)) for block in blocks.tolist()
    }


@pytest.mark.parametrize("algorithm", ["GA-trunc20", "GA-trunc50", "PBIL-trunc50"])
def test_independent_bits_form_no_groups(algorithm):
    structure = analysed(algorithm, "trap5", 60, function="onemax").structure
    assert structure.kind in ("none", "same_end") and not structure.groups


def test_neighbours_alternate_on_the_checkerboard():
    assert analysed("GA-trunc20", "checkerboard", 30).structure.kind == "alternating"


def test_explained_variance_of_bits_is_the_published():
    published = ROOT / "reportgen" / "warehouse" / "published" / "bits_explained_variance.csv"
    close = []
    for row in csv.DictReader(published.read_text().splitlines()):
        pair = dataclasses.replace(PAIRS[row["algorithm"], row["problem"]], runs=20)
        runs = summarise(runs_of(pair), 20, Encoding(pair.problem.variables), True, 100, [0.5]).runs
        ours = 100 * np.mean([run.ratios[:3] for run in runs], axis=0)
        close += [abs(ours[i] - float(row[f"pc{i + 1}_percent"])) <= 3 for i in range(3)]
    assert len(close) == 36 and sum(close) >= 30
