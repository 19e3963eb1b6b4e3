"""The findings that the two papers, and the problems' known structure, call for."""

import csv
import dataclasses
import re

import numpy as np
import pytest
from support import ROOT, analyse_pair, finding, page_text, run_here, runs_of, write_study

from reportgen.numerics.resampling import NEAR_TIE
from reportgen.problems.bits import shuffled_positions
from reportgen.study.load import load_study
from reportgen.topics.subject import Subject
from reportgen.topics.summary import summarise
from reportgen.topics.trajectory.path.gather import Projections

PAIRS = {pair.names: pair for pair in load_study("paper").pairs}
pytestmark = pytest.mark.slow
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
    result = analysed(*names, runs)
    sizes = [estimate.value for estimate in result.path.shapes[0].contributions[0]]
    assert set(np.argsort(sizes)[-4:] + 1) == published
    first, expected = finding(result, "path"), {f"x{number}" for number in published}
    fifth, fourth = np.sort(sizes)[-5:-3]
    if fifth < NEAR_TIE * fourth:
        assert set(first.variables) == expected and first.contenders == ()
    else:  # the page must not rank the fourth above the fifth
        order = [f"x{j + 1}" for j in np.argsort(sizes)[::-1]]
        assert (set(first.variables), set(first.contenders)) == (set(order[:3]), set(order[3:5]))


@pytest.mark.parametrize(
    ("problem", "kind"),
    [("F1", "spread"), ("F2", "few"), ("F10", "joint"), ("F11", "joint"), ("F23", "joint")],
)
def test_the_gas_verdicts(problem, kind):
    verdict = analysed("GA", problem, 30).credit.spans[0].verdict
    assert verdict.kind == kind
    assert set(verdict.drivers) <= {6, 7, 8, 9} and bool(verdict.drivers) == (kind == "few")


@pytest.mark.parametrize("shuffle", [False, True])
def test_the_blocks_of_trap5_are_found(shuffle):
    structure = analysed(
        "GA-trunc20", "trap5", 100, options={"block": 5, "shuffle": shuffle}
    ).learning.structure
    blocks = shuffled_positions(40)[BLOCKS] if shuffle else BLOCKS
    assert {group.members for group in structure.groups} == {
        tuple(sorted(block)) for block in blocks.tolist()
    }


@pytest.mark.parametrize("algorithm", ["GA-trunc20", "GA-trunc50", "PBIL-trunc50"])
def test_independent_bits_form_no_groups(algorithm):
    structure = analysed(algorithm, "trap5", 60, function="onemax").learning.structure
    assert structure.kind in ("none", "same_end") and not structure.groups


def test_neighbours_alternate_on_the_checkerboard():
    assert analysed("GA-trunc20", "checkerboard", 30).learning.structure.kind == "alternating"


def test_the_reproduction_page_measures_windows_as_the_authors_did(tmp_path):
    study = """runs = 20
[[problems]]\nsuite = "bbobtorch"\nfunctions = [3]
[[algorithms]]\nkind = "pso"
[[algorithms]]\nkind = "cma-es"\noptions = { CMA_elitist = true, old_damping = true }
"""
    run_here(write_study(tmp_path / "study", study), tmp_path / "out")
    text = page_text(tmp_path / "out" / "site" / "reproduction.html")
    assert re.search(r"each threshold .* in 2 of 2 pairs", text) and "our inference" in text


def test_explained_variance_of_bits_is_the_published():
    published = ROOT / "reportgen" / "topics" / "study" / "published" / "bits_explained_variance.csv"
    close = []
    for row in csv.DictReader(published.read_text().splitlines()):
        pair = dataclasses.replace(PAIRS[row["algorithm"], row["problem"]], runs=20)
        gathered = Projections(Subject(runs_of(pair), 20, 100, pair.problem.variables, maximise=True))
        summarise(gathered.subject, [gathered])
        ours = 100 * np.mean([run.ratios[:3] for run in gathered.runs], axis=0)
        close += [abs(ours[i] - float(row[f"pc{i + 1}_percent"])) <= 3 for i in range(3)]
    assert len(close) == 54 and sum(close) >= 45
