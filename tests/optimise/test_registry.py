import subprocess
import sys

import pytest
from support import query, run_here, write_study

from reportgen.core.errors import InputError
from reportgen.optimise.registry import ALGORITHMS, description
from reportgen.study.load import load_study

TOY = """
from dataclasses import dataclass

from reportgen.optimise.algorithm import Algorithm
from reportgen.optimise.operators import replace_if_better
from reportgen.optimise.options import number


@dataclass(frozen=True)
class Options:
    step: float = number(0.1, 0, 1)


class Climber(Algorithm[Options]):
    name = "Climber"
    description = "Hill climbers that ignore each other"
    options_type = Options

    def ask(self, population):
        return (population.x + self.options.step * self.streams.normal(self.size, self.dimension)).clip(0, 1)

    def tell(self, population, offspring):
        return replace_if_better(population, offspring)
"""
STUDY = """runs = 2\ngenerations = 12\npopulation = 6
[[problems]]\nobjective = "own.py:cost"\nvariables = { a = [-1, 2], b = [-1, 2] }
[[algorithms]]\nkind = "climber"
"""


@pytest.fixture
def study(tmp_path, monkeypatch):
    """Adds an algorithm with one file and one line of the registry, and writes studies of it."""
    (tmp_path / "toy_climber.py").write_text(TOY, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(ALGORITHMS, "climber", "toy_climber:Climber")
    yield lambda more="": str(write_study(tmp_path / "study", STUDY + more, own="def cost(x): return x @ x"))
    sys.modules.pop("toy_climber", None)


def test_a_new_algorithm_runs_from_a_study_with_its_options(study, tmp_path):
    out = tmp_path / "out"
    run_here(study('[[algorithms]]\nkind = "climber"\nname = "Still"\noptions = { step = 0 }'), out)
    gain = "avg(fitness) FILTER (generation = 0) - avg(fitness) FILTER (generation = 11)"
    rows = query(out, f"SELECT algorithm, {gain} AS gain FROM solutions GROUP BY ALL")
    gains = {row["algorithm"]: row["gain"] for row in rows}
    assert gains["Climber"] > 0.5 and gains["Still"] == pytest.approx(0, abs=1e-9)
    assert (out / "site" / "pairs" / "cost" / "climber.html").exists()
    assert description("climber") == "Hill climbers that ignore each other"


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("options = { step = 2 }", "'step' must be a number, from 0 to 1"),
        ("options = { stpe = 1 }", "Did you mean 'step'"),
        ('selection = "tour5"', "'selection' belongs to the kinds 'bit-ga' and 'pbil'"),
        ('[[problems]]\nsuite = "bits"', "Add one of kind 'bit-ga' or 'pbil'"),
    ],
)
def test_a_new_algorithm_gets_the_usual_messages(study, more, words):
    with pytest.raises(InputError, match=words):
        load_study(study(more))


def test_an_algorithm_that_pymoo_lacks_stays_on_the_batched_engine(study):
    read = load_study(study(), "pymoo")
    assert [(pair.engine, pair.algorithm.options) for pair in read.pairs] == [("batched", {"step": 0.1})]
    assert read.notices == ("Climber runs on the batched engine: pymoo lacks it.",)


def test_every_kind_has_its_own_description_and_none_loads_a_heavy_library():
    script = """import sys
from reportgen.optimise.registry import ALGORITHMS, description
print(len({description(kind) for kind in [*ALGORITHMS, "pymoo", None]}) - len(ALGORITHMS))
print({"pymoo", "torch", "scipy"} & set(sys.modules))"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "2\nset()\n", result.stderr
