import html
import re
import shutil

import numpy as np
import pytest
from audit import audit
from support import blemishes, cli, page_text, query, write_study

from reportgen.pipeline.experiments.proposals import Proposal
from reportgen.pipeline.experiments.race import Allotment, Race
from reportgen.study.load import load_study

STUDY = """runs = 12\ngenerations = 150\npopulation = 30
[[problems]]\nname = "ripples"\nobjective = "own.py:cost"\nvectorised = true
variables = { a = [-5, 5], b = [-5, 5], c = [-5, 5], d = [-5, 5], e = [-5, 5], f = [-5, 5] }
[[algorithms]]\nkind = "de"\n"""
CODE = """import numpy as np
def cost(x):
    with open(__file__ + ".calls", "a") as calls:
        calls.write("." * len(x))
    return ((x - 1) ** 2 + 10 - 10 * np.cos(2 * np.pi * (x - 1))).sum(1)
"""
MOVES = ["longer", *["setting"] * 6, *["algorithm"] * 3]


def race(seed, shifts, budget):
    generator, spent = np.random.default_rng(seed), []

    def run(entry, purpose, runs):
        spent.append(runs * entry.get("cost", 1))
        return [{"best_fitness": value} for value in generator.normal(entry.get("shift", 0), 1, runs)]

    proposals = [
        Proposal(move, str(n), {"shift": shifts.get(n, 0), "cost": 1 + (move == "longer")})
        for n, move in enumerate(MOVES)
    ]
    changes = Race(run, {}, generator.normal(size=30), 0.0, False).judge(
        proposals, Allotment.of(proposals, budget)
    )
    assert sum(spent) <= budget
    return {int(change.change): change.outcome for change in changes}


def test_equal_candidates_seldom_help():
    assert sum("helps" in race(seed, {}, 240).values() for seed in range(100)) <= 3


def test_a_planted_winner_and_loser_are_found():
    for seed in range(10):
        outcomes = race(seed, {2: -2, 4: 3}, 240)
        assert (outcomes[2], outcomes[4]) == ("helps", "hurts")


@pytest.mark.parametrize("budget", [0, 5, 17, 18, 21, 30, 47, 90, 5000])
def test_no_budget_is_exceeded(budget):
    outcomes = race(0, dict.fromkeys(range(10), -9), budget)
    assert ("helps" in outcomes.values()) == (budget >= 15)


@pytest.mark.slow
def test_advice_is_tested_kept_apart_and_can_be_pasted(tmp_path):
    study, out, calls = write_study(tmp_path, STUDY, own=CODE), tmp_path / "out", tmp_path / "own.py.calls"
    assert cli("run", study, "--out", out).returncode == 0
    assert {row["outcome"] for row in query(out, "FROM advice")} == {"untested"}
    before = [query(out, f"FROM {table}") for table in ("runs", "rankings")]
    assert "Name that study" in cli("advise", "--out", out).stderr
    calls.write_text("")
    advise = ["advise", study, "--out", out, "--budget", 700_000]
    assert "lowering CR to 0.2: in fresh tests, the median fitness went from" in cli(*advise).stdout
    assert 0 < calls.stat().st_size <= 700_000
    assert [query(out, f"FROM {table}") for table in ("runs", "rankings")] == before
    assert blemishes(out / "site") == [] and audit(out)[1] == []

    page = out / "site/pairs/ripples/de.html"
    lines = html.unescape(re.search(r"<code>(\[\[algorithms.*?)</code>", page.read_text(), re.S)[1])
    pasted = load_study(str(write_study(tmp_path / "pasted", STUDY + lines, own=CODE))).pairs[1]
    assert (pasted.algorithm.options["CR"], pasted.population, pasted.generations) == (0.2, 30, 150)

    advice = query(out, "FROM advice ORDER BY position")
    calls.write_text("")
    assert "Starting Prefect" not in cli(*advise).stderr
    next(out.glob("experiments/*/*/advice.json")).unlink()  # as after a crash before the conclusion
    assert cli(*advise).returncode == 0
    assert calls.stat().st_size == 2 * 32  # only each command's check that the objective is the same
    (out / "warehouse.duckdb").unlink()
    shutil.rmtree(out / "site")
    assert cli("rebuild", "--out", out).returncode == 0
    assert query(out, "FROM advice ORDER BY position") == advice and "Lowering CR" in page_text(page)
