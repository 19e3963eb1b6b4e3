from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from meaning.contests import rates, summaries
from reportgen.flows.cli import run_command
from scipy import stats
from support import query, run_here, write_study

import reportgen
from reportgen.core.errors import InputError
from reportgen.narrate.leagues import League, Medians
from reportgen.narrate.problem_page import ProblemPage
from reportgen.narrate.settings_page import SettingsPage
from reportgen.narrate.study_pages import HomePage
from reportgen.numerics.friedman import tied_ranks
from reportgen.numerics.rank_tests import wilcoxon
from reportgen.present.report import Report
from reportgen.study.load import load_study
from reportgen.topics.comparison.settings.removals import removals
from reportgen.warehouse.connection import open_warehouse

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
# Demsar (2006), table 6, in thousandths of AUC. It prints 975 twice for voting, but ranks them 2 and 3.
DEMSAR = [
    [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957],
    [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978],
    [771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975.1, 946],
    [798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970],
]


def league_of(costs, functions=None, dimensions=None):
    medians = {
        str(n): Medians(
            np.array(row, float), functions[n] if functions else str(n), dimensions and dimensions[n]
        )
        for n, row in enumerate(costs)
    }
    return League(list("abcdefghi"[: len(costs[0])]), medians, defaultdict(set))


def home_of(warehouse):
    with open_warehouse(warehouse) as connection:
        home = HomePage(Report(connection))
        assert home.markdown and not home.missing
        home.said = " ".join(home.answer.plain())
    return home


def explained(source):
    found = reportgen.explain(source, maximise=False)
    return found, home_of(found._folder.warehouse)


def test_demsars_worked_example():
    league = league_of(-np.array(DEMSAR).T)
    assert [round(league.mean_ranks[name], 3) for name in "abcd"] == [3.143, 2.000, 2.893, 1.964]
    assert league.test.chi_square == pytest.approx(9.28, abs=0.005)
    assert league.critical_difference == pytest.approx(1.25, abs=0.005)


@pytest.mark.parametrize("seed", range(6))
def test_the_tests_equal_scipys(seed):
    random = np.random.default_rng(seed)
    costs = random.normal(size=(8 + 12 * seed, 3 + seed)).round(9 if seed in (1, 2, 3) else 1)
    test, true = league_of(costs).test, stats.friedmanchisquare(*costs.T)
    assert (test.corrected, test.p) == pytest.approx((true.statistic, true.pvalue))
    assert wilcoxon(costs[:, 0])[1] == pytest.approx(stats.wilcoxon(costs[:, 0]).pvalue)


def test_ties_within_a_precision_are_transitive_and_no_result_is_last():
    assert tied_ranks(np.array([np.inf, 1.6, 0, 0.8, 5, np.inf]), 1).tolist() == [5.5, 2, 2, 2, 4, 5.5]
    assert league_of([[0, np.inf, np.inf]] * 9).cliques == [["b", "c"]]
    assert league_of([[1, 1, 1]] * 9).test.p == 1


@pytest.mark.parametrize("dimensions", [None, [2] * 5 + [5] * 5 + [10] * 5])
def test_more_instances_or_dimensions_give_no_more_confidence(dimensions):
    costs = np.random.default_rng(0).normal(size=(5, 3)) + np.arange(3)
    once, thrice = league_of(costs), league_of(np.tile(costs, (3, 1)), list("vwxyz") * 3, dimensions)
    assert (thrice.test, thrice.critical_difference) == (once.test, once.critical_difference)


def test_equal_algorithms_have_no_winner():
    found = rates(summaries(40, seed=0))
    assert np.mean([own for name, own in found.items() if "winner" in name]) >= 0.95
    assert not league_of([[0, 1]] * 4).test.is_significant  # though the approximation gives 0.046


@pytest.mark.slow
def test_close_results_have_no_clear_difference():
    found, home = explained(CASES / "final_results_close.csv")
    assert "No algorithm did clearly best" in home.said and "finds no clear difference" in home.said
    assert "PSO has a mean rank of 2.25 and MyDE of 2.40" in home.said
    stored = found.sql("SELECT scope, blocks, mean_rank FROM friedman WHERE algorithm = 'PSO'").to_pylist()
    assert stored[0] == {"scope": "all", "blocks": 12, "mean_rank": 2.25}
    assert [row["scope"] for row in stored[1:4]] == ["dimension 2", "dimension 5", "group 1"]


def test_final_results_are_ranked_and_a_missing_cell_is_stated():
    frame = pd.read_csv(CASES / "final_results.csv").query("not (Algorithm == 'wren' and Function == 'G6')")
    _, home = explained(frame)
    results = frame.groupby(["Function", "Algorithm"]).Best_Fitness
    assert home.league.mean_ranks == pytest.approx(
        dict(results.median().unstack().dropna().rank(axis=1).mean())
    )
    assert "moth did best" in home.said and "The ranks leave out G6" in home.markdown
    table = home.tables()["means_1"]
    first = table.rows[0]
    assert first["mean of otter"] == pytest.approx(results.mean()["G1", "otter"])
    assert first["sd of otter"] == pytest.approx(results.std()["G1", "otter"])
    assert first["best"] == ["moth"] and (0, 1) in table.bold and table.cells[0][3].endswith("−")
    assert table.cells[5][3] == "–" and table.cells[6][3] == "0/0/5"


def test_a_summary_row_for_each_problem_is_ranked():
    rows = [(name, f"p{n}", n + place) for n in range(8) for place, name in enumerate(["SA", "EA", "GA"])]
    _, home = explained(pd.DataFrame(rows, columns=["algorithm", "problem", "mean"]))
    assert "SA did best" in home.said and "Friedman's test finds a difference" in home.said
    assert home.tables()["means_1"].cells[-1] == ["Wins/ties/losses", "0/0/8", "0/0/8", "–"]


def test_the_ranking_changes_with_the_budget_and_unequal_ones_are_evened():
    curves = {
        "hare": 5 + 0.5 ** np.arange(100),
        "tortoise": np.linspace(9, 1, 100),
        "long": np.linspace(20, 0, 200),
    }
    rows = [
        (name, problem, step, value)
        for name, curve in curves.items()
        for problem in "pq"
        for step, value in enumerate(curve)
    ]
    _, home = explained(pd.DataFrame(rows, columns=["algorithm", "problem", "generation", "best_fitness"]))
    assert home.league.order[0] == "long" and "budgets of evaluations differ on 2 problems" in home.said
    assert home.stages[10].order == ["hare", "tortoise", "long"]
    assert home.stages[100].order == ["tortoise", "hare", "long"]


def test_removing_a_component_is_set_against_having_them_all():
    cells = [{"a": a, "b": b, "c": c} for a in (True, False) for b in ("on", "off") for c in (True, False)]
    random = np.random.default_rng(0)
    costs = [random.random(10) - 3 * cell["a"] + 2 * (cell["b"] == "on") for cell in cells]
    found = list(removals(cells, costs, 0, 1.0))
    assert [each.outcome for each in found] == ["worse", "better", "same"]
    assert found[0].median_without == pytest.approx(np.median(costs[4]))


STUDY = """runs = 6\ngenerations = 10\npopulation = 8\nextra_evaluations = 0\nagainst = "GA"
[[problems]]\nsuite = "bbobtorch"\nfunctions = [1, 2]\ndimension = 2\ninstances = [1, 2]
[[algorithms]]\nkind = "ga"\n[[algorithms]]\nkind = "de"
"""


def test_an_unknown_algorithm_to_mark_against_is_refused(tmp_path):
    with pytest.raises(InputError, match="against"):
        load_study(str(write_study(tmp_path, STUDY.replace('"GA"', '"SA"'))))


@pytest.mark.slow
def test_the_study_or_the_flag_chooses_whom_to_mark_against(tmp_path):
    out = tmp_path / "out"
    run_here(write_study(tmp_path, STUDY), out)
    table = home_of(out / "warehouse.duckdb").tables()["medians_1"]
    assert [row[0] for row in table.cells] == ["F1-d2", "F2-d2", "Wins/ties/losses"]
    assert table.rows[0]["runs of DE"] == 12 and table.cells[-1][2] == "–"
    assert query(out, "SELECT DISTINCT blocks FROM friedman") == [{"blocks": 2}]
    flags = ["--figures", "none", "--tables", "latex", "--against", "DE"]
    assert run_command(["export", "--out", str(out), "--to", str(tmp_path), *flags]) == 0
    assert "Wins/ties/losses & -- &" in (tmp_path / "index" / "medians_1.tex").read_text(encoding="utf-8")


def test_without_runs_a_few_problems_are_judged_by_the_critical_difference():
    medians = {str(n): Medians(np.arange(4.0), str(n), has_runs=False) for n in range(6)}
    league = League(list("abcd"), medians, defaultdict(set))
    assert league.level == ["b"] and league.cliques == [["a", "b"], ["b", "c"], ["c", "d"]]  # CD is 1.91


SWITCHED = """class Search:
    def __init__(self, low, high, population, rng, pull=True, inert=True):
        self.shape, self.rng, self.reach = (population, len(low)), rng, 0.1 if pull else 5
    def ask(self): return self.rng.uniform(-self.reach, self.reach, self.shape)
    def tell(self, x, cost): pass
def bowl(x): return (x ** 2).sum(1)
"""


@pytest.mark.slow
def test_the_pages_of_a_grid_of_switches_give_each_removal(tmp_path):
    toml = """runs = 6\ngenerations = 3\npopulation = 6\nextra_evaluations = 0
[[problems]]\nobjective = "own.py:bowl"\nvectorised = true\nvariables = { a = [-5, 5], b = [-5, 5] }
[[algorithms]]\ncode = "own.py:Search"\ngrid = { pull = [true, false], inert = [true, false] }"""
    (tmp_path / "own.py").write_text(SWITCHED, encoding="utf-8")
    run_here(write_study(tmp_path, toml), tmp_path / "out")
    with open_warehouse(tmp_path / "out" / "warehouse.duckdb") as connection:
        report = Report(connection)
        own, every = (
            page.tables()["removals_1"] for page in (ProblemPage(report, "bowl"), SettingsPage(report))
        )
    assert {row[0]: row[1] for row in own.cells} == {"pull": "worse", "inert": "no clear change"}
    assert sorted(every.cells) == [["inert", "0", "1", "0"], ["pull", "1", "0", "0"]]
