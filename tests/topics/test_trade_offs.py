import dataclasses

import numpy as np
import pytest
from audit import audit
from common import own_runs
from support import analyse, blemishes, finding, page_text, query, run_here, write_study
from trade_offs import PLANTED, WITHOUT, trial

from reportgen.core.variables import numbered
from reportgen.topics.solution.settling.printing import shortened


@pytest.mark.parametrize("kind", PLANTED + WITHOUT)
@pytest.mark.parametrize("seed", [1008, 1009, 1020])
def test_planted_combinations_are_found_and_no_others(kind, seed):
    assert trial(seed, kind) == ("right" if kind in PLANTED else "none")


def test_refitted_leeway_is_the_profile_of_a_quadratic():
    """Within a tolerance t of z'Hz, a variable goes sqrt(t / H_jj) alone and sqrt(t inv(H)_jj) with help."""
    curvature = np.array([[4, 1.8, 0], [1.8, 1, 0.2], [0, 0.2, 2]])
    subject = own_runs(
        lambda x: 1 + (((x - 1) @ curvature) * (x - 1)).sum(1),
        numbered(3, "real", -5, 5),
        "de",
        1,
        200,
        30,
        1,
    )
    found = analyse(subject)
    tolerance = found.settling.tolerance
    for j, (low, high) in found.trade_offs.profiles.items():
        assert (high.x[j] - low.x[j]) / 2 == pytest.approx(
            np.sqrt(tolerance * np.linalg.inv(curvature)[j, j]), rel=0.02
        )
        alone = found.settling.leeway[j]
        assert (alone.high - alone.low) / 2 == pytest.approx(np.sqrt(tolerance / curvature[j, j]), rel=0.02)
    assert len(found.trade_offs.profiles) == 3


def test_without_the_objective_a_line_of_ends_is_only_observed():
    subject = own_runs(
        lambda x: (x[:, 0] / x[:, 1] - 2) ** 2, numbered(2, "real", 0.5, 10), "cma-es", 20, 60, 10, 1
    )
    found = finding(analyse(dataclasses.replace(subject, objective=None)), "trade_off")
    assert found.kind == "observed" and found.variables == ("x1", "x2")


def test_a_calibrator_is_told_that_only_the_product_counts(tmp_path):
    study = """runs = 3\ngenerations = 100\npopulation = 30\n[[algorithms]]\nkind = "de"
[[problems]]\nname = "fit"\nobjective = "own.py:misfit"
variables = { a = [0.1, 10], b = [0.1, 10], c = [0, 3] }"""
    code = """import numpy as np
t = np.linspace(0, 2, 15)
def misfit(x): return 0.01 + ((x[0] * x[1] * np.exp(-x[2] * t) - 6.05 * np.exp(-t)) ** 2).mean()"""
    out = tmp_path / "out"
    run_here(write_study(tmp_path, study, own=code), out)
    text = page_text(out / "site/pairs/fit/de.html")
    assert "only a × b (6.05) is determined: a can be anything from 0.605 to 10 if b follows" in text
    assert "the bound of b below, its bound above" in text
    assert query(out, "SELECT variables, weights, logarithmic FROM trade_offs") == [
        {"variables": ["a", "b"], "weights": [1, 1], "logarithmic": True}
    ]
    assert blemishes(out / "site") == [] and audit(out)[1] == []


def test_a_printed_range_is_short_and_never_wider_than_the_true_one():
    for low, width in np.random.default_rng(0).normal(size=(200, 2)) * np.geomspace(1e-4, 1e4, 200)[:, None]:
        high = low + abs(width)
        ends = shortened(float(low), float(high))
        assert low <= ends[0] < ends[1] <= high and ends[1] - ends[0] > 0.97 * abs(width)
        assert all(float(f"{end:.8g}") == end for end in ends)
    assert shortened(0.201358, 0.20691) == (0.201358, 0.20691)
