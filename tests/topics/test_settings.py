import numpy as np
import pytest
from audit import audit
from support import blemishes, page_text, query, run_here, write_study

from reportgen.numerics.factorial import effects

CODE = """import numpy as np
class Search:
    def __init__(self, low, high, population, rng, pull=0.0, inert=0):
        self.low, self.high, self.size, self.rng, self.pull = low, high, population, rng, pull
        rng.random(inert)
    def ask(self):
        x = self.rng.uniform(self.low, self.high, (self.size, len(self.low)))
        return x + self.pull * ((self.low + self.high) / 2 - x)
    def tell(self, x, cost): pass
def bowl(x): return (x ** 2).sum(1)
def flat(x): return 0 * x[:, 0]
"""
PROBLEM = """[[problems]]\nobjective = "own.py:%s"\nvectorised = true
variables = { a = [-5, 5], b = [-5, 5], c = [-5, 5] }\n"""


def test_shares_equal_the_planted_variances():
    first, second = np.array([-1, 0, 1])[:, None], np.array([-1, 1])
    values = 3 * first + second * first + np.random.default_rng(0).normal(size=(2000, 3, 2))
    found = {effect.axes: effect.share.value for effect in effects(values)}
    total = 6 + 2 / 3 + 1
    assert found == pytest.approx({(0,): 6 / total, (1,): 0, (0, 1): 2 / 3 / total, (): 1 / total}, abs=0.01)


def test_noise_is_significant_as_often_as_it_should_be():
    generator = np.random.default_rng(1)
    p = [
        effect.p for _ in range(200) for effect in effects(generator.normal(size=(4, 3, 2, 2))) if effect.axes
    ]
    assert 0.03 < np.mean(np.array(p) < 0.05) < 0.07


@pytest.mark.slow
def test_a_grid_credits_the_live_setting_and_bias_is_found(tmp_path):
    study = f"""runs = 12\ngenerations = 8\npopulation = 10\nbias = true\n{PROBLEM % "bowl"}{PROBLEM % "flat"}
[[algorithms]]\nname = "mine"\ncode = "own.py:Search"\ngrid = {{ pull = [0.0, 0.3, 0.8], inert = [1, 2] }}"""
    out = tmp_path / "out"
    run_here(write_study(tmp_path, study, own=CODE), out)
    named = query(out, "SELECT problem, grid, setting, best FROM setting_effects WHERE named")
    assert named == [{"problem": "bowl", "grid": "mine", "setting": "pull", "best": "0.8"}]
    text = page_text(out / "site/settings.html")
    assert "pull mattered on bowl" in text and "None of the settings clearly mattered on flat" in text
    biases = {row["algorithm"]: row["towards"] for row in query(out, "FROM bias")}
    assert (
        biases == {name: "none" if "pull=0.0" in name else "centre" for name in biases} and len(biases) == 6
    )
    assert "biased towards the centre" in page_text(out / "site/algorithms/mine-pull-0-3-inert-1.html")
    assert blemishes(out / "site") == [] and audit(out)[1] == []
