import dataclasses

import numpy as np
import pytest
from common import own_runs
from diagnosis import PLANTS, states
from support import analyse, finding, query, run_here, write_study

from reportgen.core.variables import numbered
from reportgen.topics.convergence.diagnosis.trend import trend


@pytest.mark.parametrize("plant", PLANTS)
@pytest.mark.parametrize("seed", [100, 103])
def test_planted_states(plant, seed):
    found = states(plant, seed, 10)
    assert found["with"][PLANTS[plant]] >= 9
    assert found["without"][PLANTS[plant]] + found["without"]["unknown"] >= 9


def test_one_log_alone_is_never_called_finished():
    subject = own_runs(lambda x: (x**2).sum(1), numbered(3, "real", -5, 5), "de", 1, 200, 20, 1)
    assert finding(analyse(subject), "diagnosis").kind == "finished"
    assert finding(analyse(dataclasses.replace(subject, objective=None)), "diagnosis").kind == "unknown"


def test_wasted_evaluations_start_where_the_best_levels_off():
    found = trend(np.array([9, 5, 1.05, *[1] * 37]), None, 0.1)
    assert (found.kind, found.level_from) == ("level", 2)
    assert trend(0.9 ** np.arange(40), None, 1e-4).kind == "falling"


@pytest.mark.parametrize(("rate", "share"), [(0.9, 0.9), (0.2, 0.25)])
def test_the_share_that_is_changed_at_once_follows_the_crossover_rate(rate, share):
    subject = own_runs(lambda x: (x**2).sum(1), numbered(20, "real", -5, 5), "de", 3, 40, 30, 1, CR=rate)
    assert finding(analyse(subject), "diagnosis").changed_at_once == pytest.approx(share, abs=0.07)


@pytest.mark.parametrize("options", ["{}", "{ CMA_active = false }"], ids=["batched", "pymoo"])
def test_the_reason_for_stopping_is_kept(tmp_path, options):
    study = f"""runs = 2\ngenerations = 200\npopulation = 10
[[problems]]\nobjective = "own.py:f"\nvariables = {{ a = [-5, 5], b = [-5, 5] }}
[[algorithms]]\nkind = "cma-es"\noptions = {options}\n[[algorithms]]\nkind = "de"\n"""
    run_here(write_study(tmp_path, study, own="def f(x): return x @ x"), tmp_path / "out")
    rows = query(tmp_path / "out", "SELECT DISTINCT algorithm, stopped_by, state FROM diagnoses ORDER BY 1")
    assert [tuple(row.values()) for row in rows] == [
        ("CMA-ES", "flat_fitness", "finished"),
        ("DE", "budget", "finished"),
    ]
