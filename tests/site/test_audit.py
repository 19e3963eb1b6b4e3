import numpy as np
import pytest
from audit import audit
from support import page_text, run_here, write_study

from reportgen.numerics.rank_tests import mann_whitney
from reportgen.topics import travel
from reportgen.topics.comparison import tests as duels
from reportgen.topics.progress import figures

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


def build(folder):
    run_here(write_study(folder, STUDY, own="def cost(x): return (abs(x) // 0.02).sum(1)"), folder / "out")
    return folder / "out"


@pytest.mark.slow
def test_the_pages_agree_with_their_data(tmp_path):
    checked, faults = audit(build(tmp_path))
    assert faults == [] and set(checked) == {"rounded_results", "milestones", "directions", "peak", "ranking"}
    assert "and ties with it" in page_text(tmp_path / "out/site/problems/steps.html")


@pytest.mark.slow
def test_the_audit_catches_ties_as_wins_means_over_a_median_and_minorities_as_most(tmp_path, monkeypatch):
    windows = "SELECT last_generation AS generation, string_agg(format('{{:g}}%', 100 * threshold), ', ')"
    windows += " AS reached FROM windows WHERE {} GROUP BY ALL"
    monkeypatch.setattr(duels, "_wins_and_ties", lambda *duel: (mann_whitney(*duel)[0], 0.0))
    monkeypatch.setattr(figures, "_milestones", lambda canvas: windows.format(canvas.where))
    monkeypatch.setattr(travel, "_mostly_positive", lambda m: np.sign(m).sum() >= 3 * (m != 0).sum() ** 0.5)
    assert {kind for kind, *_ in audit(build(tmp_path))[1]} == {"ranking", "milestones", "directions"}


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
