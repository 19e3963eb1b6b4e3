import re

import numpy as np
import pandas as pd
import pytest
from meaning.contests import rates, simulated
from reportgen.flows.cli import run_command
from support import page_text, query, run_here, write_study

import reportgen
from reportgen.narrate.leagues import memberships
from reportgen.narrate.page import FIGURES_TAG
from reportgen.narrate.pages import all_pages, home_page
from reportgen.narrate.study_pages import HomePage
from reportgen.numerics.rank_tests import mann_whitney
from reportgen.present import text
from reportgen.present.report import Report
from reportgen.topics.comparison.searches.losses import reason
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


def test_runs_of_one_distribution_give_no_winner_and_no_reason():
    found = rates(simulated(40, seed=0))
    assert np.mean(found.pop("a problem")) >= 0.95 and np.mean(found.pop("a reason for losing")) >= 0.95
    assert np.mean(list(found.values())) >= 0.95


@pytest.mark.parametrize(
    ("loser", "winner", "expected"),
    [
        ({"stalled": 9, "improving": 1}, {"improving": 9, "stalled": 1}, ("stalled", 9, 1)),
        ({"finished": 10}, {"solved": 10}, ("finished", 10, 0)),
        ({"unknown": 10}, {"improving": 10}, ("unknown", 10, 0)),
        ({"collapsed": 70, "improving": 30}, {"collapsed": 95, "solved": 5}, None),  # truer of the winner
        ({"collapsed": 100}, {"collapsed": 60, "solved": 40}, None),  # true of most of both
        ({"collapsed": 6, "stalled": 4}, {"collapsed": 4, "stalled": 6}, None),  # within chance
        ({"stalled": 4, "collapsed": 3, "improving": 3}, {"solved": 10}, None),  # not of most
        ({"stalled": 10}, {"unknown": 10}, None),  # the winner's may have stagnated too
        ({"unknown": 10}, {"solved": 10}, None),  # both levelled off
        ({"improving": 10}, {"untold": 10}, None),
        ({"untold": 10}, {"improving": 10}, None),
    ],
)
def test_a_reason_for_losing_must_separate_the_loser_from_the_winner(loser, winner, expected):
    endings = ([name for name, runs in each.items() for _ in range(runs)] for each in (loser, winner))
    assert reason(*endings) == expected


def descents(problem, **floors):
    """Six runs of each algorithm, whose steps shrink towards a bowl's bottom until they reach its floor."""
    random, frames = np.random.default_rng(len(problem)), []
    for algorithm, floor in floors.items():
        for run in range(6):
            generation = np.repeat(np.arange(30), 6)
            x = floor + random.uniform(1, 2, (180, 2)) * (0.3 if floor else 0.97) ** generation[:, None]
            names = {"algorithm": algorithm, "problem": problem, "run": run, "generation": generation}
            frames.append(pd.DataFrame(names | {"a": x[:, 0], "b": x[:, 1], "cost": 12 + (x**2).sum(1)}))
    return pd.concat(frames)


def pages_of(explanation):
    """By path, each page and its text; "home" is the site's first page."""
    with open_warehouse(explanation._folder.warehouse) as connection:
        report = Report(connection)
        pages = {page.path.removesuffix(".md"): page for page in all_pages(report)} | {
            "home": home_page(report)
        }
        assert not any(page.markdown and page.missing for page in pages.values())
    for page in pages.values():
        prose = re.sub(r"(?s)<pre.*?</pre>", "", page.markdown.partition(FIGURES_TAG)[0])
        page.text = text.plain(text.Markup(prose))
    return pages


@pytest.fixture(scope="module")
def study():
    logs = [descents(name, steady=0, stuck=1) for name in ("bowl-i1", "bowl-i2", "other")]
    return pages_of(reportgen.explain(pd.concat(logs), fitness="cost", maximise=False))


def test_the_reason_is_given_with_the_winners_count(study):
    said = "6 of 6 runs of stuck had levelled off, against none of the 6 of steady"
    assert said in study["problems/other"].text


def test_a_median_is_printed_alike_on_every_page(study):
    (median,) = [row[2] for row in study["problems/other"].tables()["results"].cells if row[0] == "steady"]
    assert 12 < float(median) < 13
    assert [row[1] for row in study["index"].tables()["map_1"].cells if row[0] == "other"] == [f"{median} ★"]
    assert study["algorithms/steady"].tables()["results"].cells[-1][2] == median
    assert f"runs reached {median}." in study["pairs/other/steady"].text


def test_the_home_page_shows_who_won_and_counts_no_verdicts(study):
    home = study["home"]
    assert "steady is clearly ahead over 3 problems" in home.text and "verdict" not in home.text
    outcomes = [(row["algorithm"], row["outcome"]) for row in home.figures()["wins"].rows]
    assert outcomes == [("steady", "won")] * 3 + [("stuck", "beaten")] * 3


def test_one_page_stands_for_a_functions_instances(study):
    for path in ("index", "problems/index"):
        assert "functions/bowl/index.md" in study[path].markdown and "bowl-i1.md" not in study[path].markdown
    function = study["functions/bowl/index"]
    assert [row[0] for row in function.tables()["map_1"].cells] == ["bowl-i1", "bowl-i2"]
    assert {row["problem"] for row in function.figures()["wins"].rows} == {"bowl-i1", "bowl-i2"}


def test_one_algorithm_on_instances_is_drawn_by_instance():
    log = pd.concat(descents(name, steady=0) for name in ("bowl-i1", "bowl-i2"))
    drawn = pages_of(reportgen.explain(log, fitness="cost", maximise=False))["home"].figures()["finals"].rows
    assert [row["fitness"] for row in drawn] == pytest.approx(
        list(log.groupby(["problem", "run"]).cost.min())
    )


def test_the_home_page_of_one_problem_gives_its_best_design():
    log = descents("beam", steady=0, stuck=1)
    home = pages_of(reportgen.explain(log, fitness="cost", maximise=False))["home"]
    best = log.sort_values("cost").iloc[0]
    shown = {name: float(value) for name, value in home.best_settings.rows}
    assert shown == pytest.approx({"a": best.a, "b": best.b}, rel=0.01) and "race" in home.figures()


def test_logs_of_trials_get_no_generations_ranks_or_benchmarks():
    random = np.random.default_rng(0)
    sampled, searched = random.random((80, 2)), random.random((80, 2)) * 0.93 ** np.arange(80)[:, None]
    logs = [
        pd.DataFrame({"problem": name, "trial": np.arange(80), "a": x[:, 0], "b": x[:, 1], "loss": x.sum(1)})
        for name, x in (("sampled", sampled), ("searched", searched))
    ]
    pages = pages_of(reportgen.explain(pd.concat(logs), fitness="loss", maximise=False))
    for path in ("index", "problems/index", "problems/sampled", "problems/searched", "algorithms/optimiser"):
        assert not re.findall(r"(?i)generation|bbob|benchmark|verdict|\| rank|mean rank", pages[path].text)
        assert not pages[path].figures().keys() & {"race", "shared_paths", "targets"}
    drawn = pages["problems/sampled"].figures()["tried"].rows
    assert [row["fitness"] for row in drawn] == pytest.approx(sampled.sum(1))


def search(final):
    """Eight runs of twelve trials, which end within 0.01 above `final`."""
    random = np.random.default_rng(0)
    fitness = final + np.linspace(5, 0, 12)[:, None] + random.uniform(0, 0.01, (8, 12, 1))
    return random.normal(size=(8, 12, 1, 2)), fitness


@pytest.mark.slow
def test_an_imported_rival_joins_a_problem_without_changing_the_others_standing(tmp_path):
    toml = """runs = 8\ngenerations = 4\npopulation = 8\nextra_evaluations = 0
[[problems]]\nsuite = "bbobtorch"\nfunctions = [1, 10]\ndimension = 2
[[algorithms]]\nkind = "ga"\n[[algorithms]]\nkind = "de"
"""
    out = tmp_path / "out"
    run_here(write_study(tmp_path, toml), out)
    (own,) = query(out, "SELECT DISTINCT problem, optimum FROM pairs WHERE function = '1'")
    reportgen.explain(
        *search(own["optimum"] + 0.001), out=out, algorithm="A", problem=own["problem"], maximise=False
    )
    with open_warehouse(out / "warehouse.duckdb") as connection:
        home = HomePage(Report(connection))
        overall, *groups = home.mean_ranks(home.league)
        gap = home.report.notation("A", own["problem"]).result(home.standings["A", own["problem"]]["median"])
    assert [home.standings[a, own["problem"]]["rank"] for a in ("A", "DE", "GA")] == [1, 2, 2]
    assert 0.001 < float(gap) < 0.011
    assert overall["problems"] == 2 and overall["mean rank of DE"] + overall["mean rank of GA"] == 1 + 2
    assert [row["group"] for row in groups] == [0, 2]
    assert home.league.uneven == 0  # only the outsider's budget differs
    assert "No algorithm is clearly ahead over 2 problems" in page_text(out / "site" / "index.html")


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
