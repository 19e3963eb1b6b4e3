from importlib import import_module
from types import SimpleNamespace

import numpy as np
import pytest
from audit import audit, check
from claims.pages import HomePage, PairPage, ReproductionPage
from claims.registry import CLAIMS, NO_CHECKABLE_FIGURE
from support import page_text, query, run_here, write_study

from reportgen.numerics.rank_tests import mann_whitney
from reportgen.present.report import Report
from reportgen.store.folder import Folder
from reportgen.topics import travel
from reportgen.topics.comparison.ranking import tests as duels
from reportgen.topics.convergence.progress import figures
from reportgen.topics.finding import Finding
from reportgen.topics.registry import NAMES
from reportgen.warehouse.connection import open_warehouse

STUDY = """runs = 60
generations = 30
population = 20
[[problems]]\nsuite = "bbobtorch"\nfunctions = [10, 11]
[[problems]]\nsuite = "bits"\nfunctions = ["trap5"]
[[problems]]\nname = "steps"\nobjective = "own.py:cost"\nvectorised = true
variables = { a = [-5, 5], b = [-5, 5], c = [-5, 5], d = [-5, 5] }
[[algorithms]]\nkind = "ga"
[[algorithms]]\nkind = "de"
[[algorithms]]\nkind = "bit-ga"
[[algorithms]]\nkind = "pbil"
"""


def build(folder, study=STUDY):
    run_here(write_study(folder, study, own="def cost(x): return (abs(x) // 0.02).sum(1)"), folder / "out")
    return folder / "out"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return build(tmp_path_factory.mktemp("audited"))


@pytest.fixture
def report(out):
    with open_warehouse(Folder(out).warehouse) as connection:
        yield Report(connection)


def failing(page):
    return {kind for kind, holds, _ in check(page) if not holds}


def test_every_kind_of_finding_is_checked_or_states_no_figure():
    def kinds(parent):
        for child in parent.__subclasses__():
            if child.__module__.startswith("reportgen.") and hasattr(child, "topic"):
                yield child.topic
            yield from kinds(child)

    for name in NAMES:
        import_module(f"reportgen.topics.{name}")
    checked = {kind for claim in CLAIMS for kind in claim.findings}
    assert set(kinds(Finding)) - checked == set(NO_CHECKABLE_FIGURE)
    assert checked <= set(kinds(Finding))


@pytest.mark.slow
def test_the_pages_agree_with_their_data(out):
    checked, faults = audit(out)
    assert faults == []
    assert set(checked) >= {"result_line", "milestones", "directions", "peak", "ranking", "overall_best"}
    assert query(out, "FROM comparisons WHERE problem = 'steps' AND ties > 0")  # so ties were audited too


@pytest.mark.slow
@pytest.mark.parametrize(
    ("topic", "fact", "spoil", "caught_by"),
    [
        (
            "credit",
            "recovered",
            lambda share: share | {"value": share["value"] + 5},
            "recovered_by_objective",
        ),
        ("credit", "gaining_runs", lambda runs: runs - 1, "credited_runs"),
        ("credit", "largest_share", lambda share: share / 2, "credited_variables"),
        ("importance", "variables", lambda names: [*names[::-1], "x1"], "important_variables"),
        ("ending", "count", lambda count: count + 1, "places"),
        ("ending", "differing", lambda names: names[1:], "places"),
        ("path", "last", lambda generation: generation + 3, "window_ends"),
        ("best", "run", lambda run: (run + 1) % 60, "best_solution"),
    ],
)
def test_a_wrong_fact_is_caught(report, out, topic, fact, spoil, caught_by):
    page = PairPage(report, out, report.pairs["GA", "F11"])
    finding = (page.whole_credit if topic == "credit" else page.findings(topic))[0]
    setattr(finding, fact, spoil(getattr(finding, fact)))
    assert caught_by in failing(page)


@pytest.mark.slow
def test_a_second_figure_for_the_best_fitness_is_caught(report, out):
    page = PairPage(report, out, report.pairs["GA", "steps"])
    page.text += f" The best fitness went from 900 to {page.finals.min() + 1:g}."
    assert failing(page) == {"one_best_fitness"}


@pytest.mark.slow
def test_a_wrong_overall_best_is_caught(report, out):
    page = HomePage(report, out, "index.md")
    page.text = page.text.replace(" is clearly ahead over ", " is not clearly ahead over ")
    assert failing(page) == {"overall_best"}


@pytest.mark.parametrize(
    ("ours", "tally", "caught"),
    [
        ("2.00", 1, set()),
        ("2.01 ≠", 0, set()),
        ("2.00 ≠", 0, {"marks"}),
        ("2.01", 1, {"marks"}),
        ("2.00", 0, {"tallies"}),
    ],
)
def test_the_reproductions_marks_must_follow_from_its_numbers(tmp_path, ours, tally, caught):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/reproduction.html").write_text(
        f"The median gap is in {tally} of 1 pair. <table><tr><th>Published gap</th><th>Our gap</th></tr>"
        f"<tr><td>1.00</td><td>{ours}</td></tr></table>",
        encoding="utf-8",
    )
    assert (
        failing(ReproductionPage(SimpleNamespace(rows=None, pairs={}), tmp_path, "reproduction.md")) == caught
    )


@pytest.mark.slow
def test_the_audit_catches_ties_as_wins_means_over_a_median_and_minorities_as_most(tmp_path, monkeypatch):
    windows = "SELECT last_generation AS generation, string_agg(format('{{:g}}%', 100 * threshold), ', ')"
    windows += " AS reached, max(threshold) AS share FROM windows WHERE {} GROUP BY ALL"
    monkeypatch.setattr(duels, "_wins_and_ties", lambda *duel: (mann_whitney(*duel)[0], 0.0))
    monkeypatch.setattr(figures, "_milestones", lambda context: windows.format(context.where))
    monkeypatch.setattr(travel, "_mostly_positive", lambda m: np.sign(m).sum() >= 3 * (m != 0).sum() ** 0.5)
    _, faults = audit(build(tmp_path, STUDY.replace("[10, 11]", "[11]")))
    assert {kind for kind, *_ in faults} == {"ranking", "duels", "milestones", "directions"}


def test_differences_within_the_precision_are_ties():
    costs = {"fine": np.full(30, 7e-15), "finer": np.full(30, 2e-14), "far": np.linspace(1, 2, 30)}
    by_names = {(c.algorithm, c.other): c for c in duels.compare(costs, 1e-8)[1]}
    assert (by_names["fine", "finer"].ties, by_names["fine", "finer"].winner) == (1, None)
    assert (by_names["finer", "far"].wins, by_names["finer", "far"].winner) == (1, "finer")
    assert duels.compare(costs)[1][0].winner == "fine"


@pytest.mark.slow
def test_a_stated_precision_takes_the_win_away(tmp_path):
    study = 'runs = 8\ngenerations = 10\n[[problems]]\nsuite = "bbobtorch"\nfunctions = [1]\n'
    study += '[[algorithms]]\nkind = "de"\n[[algorithms]]\nkind = "cma-es"\n'
    for stated, said in (("", "CMA-ES did best"), ("precision = 1000\n", "No algorithm did clearly best")):
        run_here(write_study(tmp_path, stated + study), tmp_path / "out")
        assert said in page_text(tmp_path / "out/site/problems/f1.html")
