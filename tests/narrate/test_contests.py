from types import SimpleNamespace

import numpy as np
import pytest
from reportgen.flows.cli import run_command
from support import page_text, query, run_here, write_study

import reportgen
from reportgen.narrate.leagues import memberships
from reportgen.narrate.study_pages import HomePage
from reportgen.numerics.rank_tests import mann_whitney
from reportgen.present.report import Report
from reportgen.topics.comparison.ranking.figures import unbeaten
from reportgen.warehouse.connection import open_warehouse


@pytest.mark.parametrize(
    ("fields", "pooled"),
    [
        ("ab ab abc", {"ab": [0, 1, 2]}),
        ("ab abc", {"ab": [0, 1]}),
        ("abc abd", {"ab": [0, 1]}),
        ("abc ab abc ab", {"ab": [0, 1, 2, 3], "abc": [0, 2]}),
        ("ab abc abc", {"abc": [1, 2]}),
        ("ab ab cd cd", {"ab": [0, 1], "cd": [2, 3]}),
        ("ab ac a a", {}),
    ],
)
def test_algorithms_are_pooled_over_every_problem_on_which_they_met(fields, pooled):
    found = memberships(dict(enumerate(map(frozenset, fields.split()))))
    assert {"".join(sorted(members)): problems for members, problems in found.items()} == pooled


@pytest.mark.parametrize("runs", [20, 100])
def test_a_stray_run_does_not_decide_a_contest_of_ties(runs):
    solved, nearly = np.zeros(runs), np.full(runs, 0.5)
    nearly[:1] = 1.2
    assert mann_whitney(solved, nearly, 1)[1] > 0.25
    nearly[: runs // 2] = 1.2
    assert mann_whitney(solved, nearly, 1)[1] < 0.001


def test_one_that_lost_to_a_third_is_not_among_the_best():
    ranks = [{"algorithm": name, "rank": rank} for name, rank in (("a", 1), ("b", 1), ("c", 2))]
    assert unbeaten(SimpleNamespace(where="true", rows=lambda query: ranks), "abc") == ["a", "b"]


def search(final):
    """Eight runs of twelve trials, which end within 0.01 above `final`."""
    random = np.random.default_rng(0)
    fitness = final + np.linspace(5, 0, 12)[:, None] + random.uniform(0, 0.01, (8, 12, 1))
    return random.normal(size=(8, 12, 1, 2)), fitness


@pytest.mark.slow
def test_an_imported_rival_joins_a_problem_without_changing_the_others_standing(tmp_path):
    text = """runs = 8\ngenerations = 4\npopulation = 8\nextra_evaluations = 0
[[problems]]\nsuite = "bbobtorch"\nfunctions = [1, 10]\ndimension = 2
[[algorithms]]\nkind = "ga"\n[[algorithms]]\nkind = "de"
"""
    out = tmp_path / "out"
    run_here(write_study(tmp_path, text), out)
    (own,) = query(out, "SELECT DISTINCT problem, optimum FROM pairs WHERE function = '1'")
    reportgen.explain(
        *search(own["optimum"] + 0.001), out=out, algorithm="A", problem=own["problem"], maximise=False
    )
    with open_warehouse(out / "warehouse.duckdb") as connection:
        home = HomePage(Report(connection))
        (table,) = home.mean_ranks
    assert [home.standings[a, own["problem"]]["rank"] for a in ("A", "DE", "GA")] == [1, 2, 2]
    assert 0.001 < home.standings["A", own["problem"]]["gap"] < 0.011
    assert table["overall"] == {"group": None, "problems": 2, "mean rank of DE": 1, "mean rank of GA": 1}
    assert [row["group"] for row in table["groups"]] == [0, 2]
    assert table["uneven"] == 0  # only the outsider's budget differs
    assert "have the same mean rank over 2 problems" in page_text(out / "site" / "index.html")


@pytest.mark.slow
def test_imported_results_within_the_precision_tie(tmp_path):
    def ranks():
        return [row["rank"] for row in query(tmp_path / "out", "FROM rankings ORDER BY algorithm")]

    shared = {"out": tmp_path / "out", "problem": "p", "maximise": False}
    reportgen.explain(*search(1), algorithm="a", **shared)
    reportgen.explain(*search(1.1), algorithm="b", precision=0.5, **shared)
    assert ranks() == [1, 1]

    x, fitness = search(1.1)
    rows = np.column_stack([np.repeat(np.arange(8), 12), x.reshape(-1, 2), fitness.ravel()])
    np.savetxt(tmp_path / "b.csv", rows, "%g", ",", header="run,x1,x2,fitness", comments="")
    command = ["explain", str(tmp_path / "b.csv"), "--out", str(tmp_path / "out"), "--on-clash", "replace"]
    command += ["--algorithm", "b", "--problem", "p", "--minimise", "--precision"]
    for precision, expected in (("0.05", [1, 2]), ("0.5", [1, 1])):
        assert run_command([*command, precision]) == 0
        assert ranks() == expected
    with pytest.raises(reportgen.InputError, match="precision"):
        reportgen.explain(*search(1), precision=-1)
