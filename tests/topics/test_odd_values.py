"""Huge, tiny and awkward input, which must give a report, and the right one."""

import csv
import shutil
import sys

import numpy as np
import pyarrow as pa
import pytest
from odd_inputs import FAULTS, try_case
from support import ROOT, analyse, as_run

import reportgen
from reportgen.core.variables import numbered
from reportgen.numerics.magnitude import deviation
from reportgen.numerics.resampling import estimates
from reportgen.present.text import fixed, percent
from reportgen.topics.subject import Subject

CASES = ROOT / "tests" / "fixtures" / "cases"


def named(explanation):
    return {row["problem"]: row["variables"] for row in explanation.table("answers").to_pylist()}


def test_a_study_whose_best_lies_at_a_bound_says_what_mattered(tmp_path):
    explanation = reportgen.explain(shutil.copy(CASES / "optuna_best_at_a_bound.db", tmp_path))
    assert list(named(explanation).values()) == [["gain"]]


def test_one_diverged_cell_costs_neither_log_its_answer(tmp_path):
    with (CASES / "diverged_variable.csv").open() as file:
        rows = [row for row in csv.reader(file) if "1e+200" not in row]
    with (tmp_path / "sound.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    found = named(
        reportgen.explain([CASES / "diverged_variable.csv", tmp_path / "sound.csv"], files="problems")
    )
    assert found["sound"]
    assert found["diverged_variable"] == found["sound"]


def narrowing_search():
    rng = np.random.default_rng(0)
    x = 1 + rng.normal(size=(8, 12, 3)) * 0.7 ** np.arange(8)[:, None, None]
    return x, (x - 1) ** 2 @ [9, 1, 0]


def test_the_variables_units_change_no_share():
    x, fitness = narrowing_search()
    plain, scaled = (
        reportgen.explain(x * units, fitness, maximise=False, linear=["x1", "x2", "x3"])
        for units in (1, [2.0**700, 2.0**-900, 1])
    )
    for query in (
        "SELECT ratio FROM explained_variance ORDER BY component",
        "SELECT share FROM importance ORDER BY variable",
        "SELECT share FROM credit ORDER BY from_threshold, threshold, variable",
    ):
        expected = plain.sql(query)[0].to_pylist()
        assert expected
        assert scaled.sql(query)[0].to_pylist() == pytest.approx(expected, abs=1e-6)
    assert scaled.sql("SELECT DISTINCT kind FROM variables")[0].to_pylist() == ["real"]


def test_the_largest_float_fails_an_evaluation_as_infinity_does():
    x, fitness = narrowing_search()

    def findings(stand_in, failed):
        run = as_run(x, np.where(np.arange(12) % 5 == 1, stand_in, fitness), failed=failed)
        return analyse(Subject([run], 1, 8, numbered(3, "real", -5, 5))).findings

    assert findings(sys.float_info.max, 0) == findings(np.nan, 3 * 8)


def test_extreme_numbers_are_worked_out_and_printed_briefly():
    assert deviation(np.array([[1e200, 1e-300], [3e200, 3e-300]])) / [1e200, 1e-300] == pytest.approx([1, 1])
    (share,) = estimates(np.full((12, 1), -1e200), np.full(12, 1e-200))
    assert np.isfinite([share.low, share.value, share.high]).all()
    assert percent(share.value) == "under −1,000,000%"
    assert fixed(1.5e200) == "1.5e200"


def test_a_name_keeps_its_own_quotes():
    x, fitness = narrowing_search()
    table = pa.table({'pipe "A"': x[0, :, 0], ' "gap"': x[0, :, 1], "loss": fitness[0]})
    assert list(reportgen.explain(table).best()) == ['pipe "A"', "gap"]


@pytest.mark.slow
def test_random_odd_inputs_give_reports():
    """A quick version of benchmarks/odd_inputs.py. The listed seeds once broke, each in another place."""
    seeds = (*range(3), 8, 17, 49, 84, 87, 126, 10099, 10470, 20098, 20113, 20154, 30051, 41101)
    results = {seed: try_case(seed) for seed in seeds}
    assert {seed: result.detail for seed, result in results.items() if result.outcome in FAULTS} == {}
    assert {seed: result.warned for seed, result in results.items() if result.warned} == {}
    assert sum(result.outcome == "report" for result in results.values()) >= len(results) - 1
