"""Limits and units for recorded runs."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import differential_evolution
from support import query, run_here, write_study

import reportgen
from reportgen.core.errors import InputError, ObjectiveError
from reportgen.core.read_options import ReadOptions

LIMITS = {"stress": {"max": 160, "unit": "MPa"}}
KEYS = {"limits": LIMITS, "units": {"mass": "g"}, "maximise": False}
# The lightest bar has a = b, and weighs 2 * sqrt(4e6 / the limit).


def simulate(x):
    a, b = x
    return {"mass": a + b, "stress": 4e6 / (a * b), "sag": 1 / a}


def designs(x):
    return pd.DataFrame([{"a": a, "b": b, **simulate((a, b))} for a, b in x])


SAMPLE = np.random.default_rng(0).uniform(100, 300, (80, 2))
CLOSER = np.vstack([SAMPLE, [[158.12, 158.12]]])


def test_a_table_gets_feasibility_and_units_and_can_be_held_to_other_limits(tmp_path):
    (table := designs(SAMPLE)).to_csv(path := tmp_path / "bars.csv", index=False)
    for most in (160, 100, None):
        keys = KEYS | {"limits": f"stress<={most} MPa" if most else ()}
        found = reportgen.explain(path, "mass", variables=["a", "b"], **keys)
        lightest = table[table.stress <= (most or np.inf)].sort_values("mass").iloc[0]
        assert found.best().fitness == pytest.approx(lightest.mass) and " g" in found.sentences()[0]
        assert found.best().results == pytest.approx({"stress": lightest.stress, "sag": lightest.sag})


def test_a_recorded_entry_takes_the_keys_and_a_changed_limit_replaces_the_old(tmp_path):
    (table := designs(SAMPLE).drop(columns="sag")).to_csv(tmp_path / "bars.csv", index=False)
    for most in (100, 160):
        keys = f'fitness = "mass"\nmaximise = false\nlimits = {{ stress = {{ max = {most} }} }}'
        run_here(write_study(tmp_path, f'[[recorded]]\npath = "bars.csv"\n{keys}'), tmp_path / "out")
    (row,) = query(tmp_path / "out", "SELECT count(*) AS n, count_if(violation = 0) AS good FROM solutions")
    assert row == {"n": 80, "good": (table.stress <= 160).sum()}
    assert [row["variable"] for row in query(tmp_path / "out", "FROM variables ORDER BY 3")] == ["a", "b"]


@pytest.mark.parametrize("source", ["table", "arrays"])
def test_explain_calls_a_simulation_once_for_each_evaluation(source):
    calls = []
    keys = KEYS | {"objective": lambda x: calls.append(x) or simulate(x), "extra_evaluations": 3000}
    if source == "table":
        found = reportgen.explain(designs(CLOSER), "mass", variables=["a", "b"], **keys)
    else:
        found = reportgen.explain(CLOSER, CLOSER.sum(axis=1), **keys)
    spent = found.table("pairs")["extra_evaluations"][0].as_py()
    assert len(calls) == spent + len(CLOSER) * (source == "arrays")
    assert found.best().fitness == pytest.approx(316.24) and found.best().results["sag"] == 1 / 158.12
    (limit,) = found.sql("FROM limits WHERE binding").to_pylist()
    assert limit["saving"] == pytest.approx(4000 / 160**0.5 - 4000 / (160 + limit["step"]) ** 0.5, rel=1e-3)
    assert "stress is at its limit of 160 MPa; 2 MPa more would save 2 g." in str(found)


def test_a_watched_simulation_is_recorded_whole(tmp_path):
    recorder = reportgen.Recorder(tmp_path, variables=["a", "b"])
    watched = recorder.watch(simulate)

    def penalised(x):
        outputs = watched(x)
        return outputs["mass"] + 5 * max(0, outputs["stress"] - 160)

    differential_evolution(penalised, [(100, 300)] * 2, seed=1, maxiter=30, popsize=6, tol=0, polish=False)
    with pytest.raises(InputError, match=r'returned mass, stress and sag.*fitness="mass"'):
        reportgen.explain(recorder)
    found = reportgen.explain(recorder, "mass", extra_evaluations=3000, **KEYS)
    assert found.best().results["stress"] <= 160 and found.best().fitness == pytest.approx(316.23, abs=0.5)
    assert found.sql("FROM limits WHERE binding")["price"].to_pylist() == pytest.approx([0.988], abs=0.01)


def test_an_output_that_nothing_gives_is_named():
    keys = {"limits": {"strss": {"max": 1}}, "variables": ["a", "b"], "maximise": False}
    with pytest.raises(InputError, match=r"no 'strss', which --limits names.*stress"):
        reportgen.explain(designs(SAMPLE), "mass", **keys)
    with pytest.raises(ObjectiveError, match="'mass', 'stress' and 'sag', but not 'strss'"):
        reportgen.explain(designs(SAMPLE), "mass", objective=simulate, **keys)


def test_a_flag_says_what_a_table_does():
    table = {"f": {"min": -1e-3, "max": 2, "unit": "1/s"}, "a b": {"min": 0}}
    assert ReadOptions(limits=["f >= -1e-3", "f<=2 1/s", "a b>=0"]) == ReadOptions(limits=table)
    for wrong in ("f<2", "f<=high", ["f<=2", "f<=3"], ["f>=3", "f<=2"]):
        with pytest.raises(InputError, match="limits"):
            ReadOptions(limits=wrong)
