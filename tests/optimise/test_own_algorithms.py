import re

import numpy as np
import pytest
from audit import audit
from support import ROOT, blemishes, page_text, query, run_here, runs_of, write_study

from reportgen.core.errors import InputError
from reportgen.pipeline.identity import trajectory_key
from reportgen.study.load import load_study

STUDY = """runs = 3\ngenerations = 9\npopulation = 10
[[problems]]\nobjective = "own.py:f"
variables = { a = [-5, 5], n = { kind = "integer", bounds = [1, 4] }, c = [0, 1] }
[[algorithms]]\n"""
BLIND = """import numpy as np
class Search:
    def __init__(self, low, high, population, rng):
        self.draw = lambda: rng.uniform(low, high, (7, len(low)))
    def ask(self):
        return self.draw()
    def tell(self, x, cost):
        assert len(cost) == 7
def search(objective, low, high, budget, rng):
    while True:
        try:
            objective(np.random.uniform(low, high))
        except Exception:
            pass
"""


def pair_with(folder, entry, code=BLIND, objective="f = sum"):
    return load_study(str(write_study(folder, STUDY + entry, mine=code, own=objective))).pairs[0]


@pytest.mark.parametrize("name", ["Search", "search"])
def test_it_is_seeded_and_gets_exactly_the_budget(tmp_path, name):
    pair = pair_with(tmp_path, f'code = "mine.py:{name}"')
    runs, again = runs_of(pair), runs_of(pair)
    assert [(len(run.x), run.generations) for run in runs] == [(90, 9)] * 3
    assert all(np.array_equal(run.x, twin.x) for run, twin in zip(runs, again, strict=True))
    assert not np.array_equal(runs[0].x, runs[1].x)
    assert set(runs[0].x[:, 1]) == {1, 2, 3, 4} and np.allclose(runs[0].fitness, runs[0].x.sum(1))
    assert trajectory_key(pair) != trajectory_key(
        pair_with(tmp_path, f'code = "mine.py:{name}"', BLIND + "#")
    )


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        (
            "Search",
            "return self.draw()",
            "return self.draw().T",
            "line 5: the algorithm asked for shape (3, 7)",
        ),
        ("Search", "return self.draw()", "self.draw()", "line 5: the algorithm asked for None"),
        ("Search", "return self.draw()", "return self.draw() + [0, 9, 0]", "outside its bounds of 1 and 4"),
        ("Search", "assert len(cost) == 7", "1 / 0", "line 8: the algorithm failed: ZeroDivisionError"),
        ("Search", "population, rng", "rng", "line 3: mine.py:Search cannot be called"),
        ("Search", "def tell", "def told", "is no algorithm"),
        (
            "search",
            "np.random.uniform(low, high)",
            "high + 1",
            "line 12: the algorithm asked for a = 6, outside",
        ),
        ("search", "while True", "while False", "returned without calling the objective"),
    ],
)
def test_mistakes_are_reported_with_their_line(tmp_path, name, old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        runs_of(pair_with(tmp_path, f'code = "mine.py:{name}"', BLIND.replace(old, new)))


def test_a_failing_objective_is_not_blamed_on_the_algorithm(tmp_path):
    with pytest.raises(InputError, match=r"own\.py, line 1: the objective failed"):
        runs_of(pair_with(tmp_path, 'code = "mine.py:search"', objective="def f(x): 1 / 0"))


def test_starts_share_the_budget_and_fixed_variables_stay(tmp_path):
    entry = 'kind = "ga"\npopulation = 20\ngenerations = 60\nstarts = 3\nfixed = { n = 2 }'
    run = runs_of(pair_with(tmp_path, entry))[0]
    assert (run.generations, run.evaluations[-1], set(run.x[:, 1])) == (60, 1200, {2})
    assert np.flatnonzero(np.diff(run.fitness.reshape(60, 20).mean(axis=1)) > 1).tolist() == [19, 39]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("fixed = { z = 1 }", "unknown key 'z'"),
        ("fixed = { n = 1.5 }", "Give a whole number"),
        ("fixed = { a = 6 }", "from -5 to 5"),
        ("starts = 10", "more starts than"),
        ("grid = { CR = [0.1, 2] }", "from 0 to 1"),
        ("grid = { CR = [0.1, 0.1] }", "distinct"),
        ("grid = { cr = [0.1] }", "Did you mean 'CR'"),
        ("grid = { CR = [0.1] }\noptions = { CR = 0.2 }", "also set"),
        ('code = "mine.py:Search"', "only one of"),
    ],
)
def test_bad_entries(tmp_path, entry, message):
    with pytest.raises(InputError, match=message):
        pair_with(tmp_path, f'kind = "de"\n{entry}')


@pytest.mark.slow
def test_the_example_says_why_the_users_de_loses(tmp_path):
    run_here(ROOT / "examples/own_algorithm/study.toml", tmp_path)
    text = page_text(tmp_path / "site/problems/f3.html")
    assert re.search(r"The variables act separately here\. My DE changes (8|9)\d%", text)
    assert query(tmp_path, "SELECT DISTINCT evaluations FROM runs WHERE algorithm LIKE '%DE'") == [
        {"evaluations": 10_000}
    ]
    assert blemishes(tmp_path / "site") == [] and audit(tmp_path)[1] == []
