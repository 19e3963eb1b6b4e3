"""Designs as built, against closed forms and independent draws."""

import functools
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from as_built import CASES, PRICES, Case, analysed, checks, reals, runs_of, savings
from scipy import special
from support import query, run_here, write_study

import reportgen
from reportgen import InputError, Recorder, Variable
from reportgen.numerics.pass_rates import pass_rate
from reportgen.present import text

Z = special.ndtri(0.99)


@functools.cache
def solved(name):
    return runs_of(CASES[name], 1), savings(CASES[name], 0.99)


def found_for(case, budget=8000, generations=40, **options):
    return analysed(case, runs_of(case, 1, generations=generations), budget, **options)[0]


@pytest.mark.parametrize(
    ("name", "budget"),
    [("beam", 20_000), ("vessel", 300), ("linear", 20_000), ("linear", 300), ("vessel", 0)],
)
def test_rates_costs_and_blame_agree_with_independent_ones(name, budget):
    runs, truth = solved(name)
    found, spent = analysed(CASES[name], runs, budget)
    assert found.kind == "robust" and spent <= budget
    assert found.robust.source == {20_000: "draws", 300: "model", 0: "log"}[budget]
    assert [what for what, holds in checks(CASES[name], found, lambda: truth) if not holds] == []
    assert all(len(repr(value)) < 8 for value in found.robust.x)


def test_risk_is_not_shared_equally():
    runs, (least, _) = solved("linear")
    equal = PRICES @ (1 + np.array([0.2, 0.1, 0.1]) * special.ndtri(0.99 ** (1 / 3)))
    assert analysed(CASES["linear"], runs, 300)[0].robust.fitness < 1.005 * least < equal


def test_a_maximised_fitness_and_a_share_of_the_value():
    case = Case(lambda x: x[:, 0], lambda x: x - 10, reals([(0, 20)], ["2%"]))
    runs = [
        replace(run, fitness=-run.fitness)
        for run in runs_of(replace(case, cost=lambda x: -x[:, 0]), 1, 2, 40)
    ]
    found = analysed(case, runs, 8000, maximise=True, pass_rate=0.999)[0]
    assert found.robust.x[0] == pytest.approx(10 / (1 + 0.02 * special.ndtri(0.999)), rel=0.003)
    assert found.loss_share == pytest.approx(0.058, abs=0.003)


def test_nothing_is_run_beyond_a_bound_and_such_draws_still_count():
    def limits(x):
        assert (x >= 0).all() and (x <= 1).all()
        return 1.5 - x.sum(axis=1)

    found = found_for(Case(lambda x: x @ [1, 3], limits, reals([(0, 1)] * 2, [0.04, 0.03])))
    assert found.robust.x == pytest.approx((1, 0.5 + Z * 0.05), abs=0.004)


def test_a_fixed_load_may_vary():
    case = Case(lambda x: x[:, 0], lambda x: x[:, 1] - x[:, 0], reals([(0, 20), (5, 5)], [None, 0.5]))
    assert found_for(case).robust.x == pytest.approx((5 + Z / 2, 5), abs=0.04)


def test_a_limit_that_does_not_vary_is_kept():
    case = Case(lambda x: x.sum(axis=1), lambda x: 1 - x**3, reals([(0, 3)] * 2, [0.05, None]))
    x = found_for(case).robust.x
    assert x[0] == pytest.approx(1 + Z * 0.05, abs=0.005) and 1 <= x[1] < 1.004


def test_failed_evaluations_do_not_pass_and_the_robust_design_avoids_them():
    case = Case(lambda x: np.where(x[:, 0] < 1, np.nan, x[:, 0]), None, reals([(0, 3)], [0.1]))
    found = found_for(case)
    assert found.best.pass_rate == pytest.approx(0.5, abs=0.05) and found.best.failed
    assert found.kind == "robust" and found.robust.x[0] == pytest.approx(1 + Z / 10, abs=0.03)


def test_failures_that_no_design_escapes_are_not_hidden():
    def cost(x):
        return np.where(np.sin(1e6 * x[:, 0]) > 0.99, np.nan, x[:, 0])

    found = found_for(Case(cost, lambda x: 1 - x, reals([(0, 3)], [0.1])))
    assert found.kind == "short" and found.robust.high < 0.97


def test_a_rate_out_of_reach_names_what_to_tighten():
    case = Case(
        lambda x: x.sum(axis=1),
        lambda x: np.column_stack([1 - x, x[:, 0] - 1.3]),
        reals([(0, 3)] * 2, [0.1, 0.02]),
    )
    found = found_for(case)
    assert found.kind == "unreachable" and found.robust.pass_rate == pytest.approx(0.866, abs=0.01)
    assert found.culprit.variable == "a" and found.culprit.pass_rate >= 0.99 and found.tightening == 0.5


def test_a_rival_basin_wins_once_robust():
    def room(x):  # a narrow pocket at 1, and a wide one from 7
        return np.minimum(np.abs(x[:, 0] - 1) - 0.15, 7 - x[:, 0])

    found = found_for(Case(lambda x: x[:, 0], room, reals([(0, 10)], [0.1])))
    assert found.best.x[0] < 1 and found.robust.x[0] == pytest.approx(7 + Z / 10, abs=0.02)


@pytest.mark.parametrize("seed", range(4))
def test_a_variable_that_does_nothing_stays_as_it_was(seed):
    case = Case(
        lambda x: x[:, :2] ** 2 @ [1, 3],
        lambda x: 1.7 - x[:, :1],
        reals([(-9, 2), (-1, 2), (0, 1)], [0.05, None, None]),
    )
    found = analysed(case, runs_of(case, seed, 6, 15), 8000)[0]
    assert found.robust.x[0] == pytest.approx(1.7 + Z / 20, abs=0.01)
    assert found.robust.x[2] == pytest.approx(found.best.x[2], abs=1e-3)


def test_another_whole_value_or_choice_wins_once_robust():
    variables = (
        Variable("ribs", "integer", 1, 9),
        Variable("wall", "real", 0.1, 1, variation=0.05),
        Variable("metal", "choice", choices=("tin", "zinc")),
    )

    def limits(x):
        return (3.9 - x[:, 0] * x[:, 1] * np.where(x[:, 2] == "tin", 1, 0.5)).astype(float)

    x = found_for(Case(lambda x: (x[:, 0] + x[:, 1]).astype(float), limits, variables)).robust.x
    assert x == pytest.approx((5, 0.78 + Z * 0.05, 0), abs=0.005)


def test_noise_counts_as_scatter():
    random = np.random.default_rng(0)

    def limits(x):
        return 1 - x[:, 0] + 0.03 * random.normal(size=len(x))

    case = Case(lambda x: x[:, 0] + 0.01 * random.normal(size=len(x)), limits, reals([(0, 3)], [0.04]))
    found = found_for(case, 20_000)
    assert found.is_noisy and found.kind == "robust"
    for design in (found.best, found.robust):
        assert design.low <= special.ndtr((design.x[0] - 1) / 0.05) <= design.high
    assert found.robust.x[0] == pytest.approx(1 + Z * 0.05, abs=0.015)


def test_without_limits_it_tells_the_fitness_and_blames_only_a_clear_leader():
    def found(sds):
        return found_for(Case(lambda x: (x**2).sum(axis=1), None, reals([(-1, 1)] * 2, sds)))

    even = found([0.1, 0.1])
    assert even.kind == "no_limits" and even.culprit is None
    assert even.best.fitness_high == pytest.approx(-0.02 * np.log(0.025), rel=0.1)
    assert found([0.05, 0.1]).culprit.variable == "b"


def test_a_log_of_a_rough_function_is_not_trusted():
    case = Case(
        lambda x: x.sum(axis=1), lambda x: 1 - x + 0.1 * np.sin(300 * x), reals([(0, 3)] * 2, [0.05] * 2)
    )
    assert found_for(case, 0).kind == "unknown"


def test_the_interval_holds_where_the_model_is_blind():
    random, misses = np.random.default_rng(0), 0
    for _ in range(300):
        predicted = random.random(60) < 0.99
        rate = pass_rate(predicted & (random.random(60) < 0.96), predicted, 0.99, 2**16)
        misses += not rate.low <= 0.99 * 0.96 <= rate.high
    assert misses <= 15


def test_a_rate_never_reads_as_higher_than_it_is():
    rates = [0.129, 0.9899, 0.99, 0.99907, 1]
    assert list(map(text.pass_rate, rates)) == ["12%", "98.9%", "99.0%", "99.90%", "99.999%"]


STUDY = """runs = 2
generations = 30
population = 12
extra_evaluations = 600
{top}
[[problems]]
objective = "model.py:simulate"
vectorised = true
{aim}
limits = {{ strength = {{ min = 1, unit = "kN" }} }}
variables = {{ wall = {{ bounds = [0, 3], {variation} unit = "mm" }}, gap = [0, 1] }}
[[algorithms]]
kind = "{kind}"
"""
MODEL = "def simulate(x):\n    return dict(mass=x.sum(axis=1), sag=(1 - x[:, 1]) ** 4, strength=x[:, 0])"


def study(folder, variation="", top="", aim='fitness = "mass"', kind="de"):
    return write_study(folder, STUDY.format(variation=variation, top=top, aim=aim, kind=kind), model=MODEL)


def test_a_new_variation_redoes_the_analysis_and_not_the_runs(tmp_path):
    run_here(study(tmp_path), tmp_path / "out")
    assert query(tmp_path / "out", "FROM robustness") == []
    optimised, *_ = run_here(study(tmp_path, "variation = 0.1,", "pass_rate = 0.9"), tmp_path / "out")
    assert list(optimised.values()) == [0]
    (row,) = query(tmp_path / "out", "FROM robustness WHERE design = 'robust'")
    assert row["x"][0] == pytest.approx(1.13, abs=0.01)


def test_on_a_front_the_design_shown_is_counted(tmp_path):
    run_here(
        study(tmp_path, "variation = 0.1,", aim='objectives = ["mass", "sag"]', kind="nsga2"),
        tmp_path / "out",
    )
    (row,) = query(tmp_path / "out", "FROM robustness")
    assert row["low"] <= special.ndtr((row["x"][0] - 1) / 0.1) <= row["high"]
    assert "No robust design is sought on a front" in (tmp_path / "out/site/index.html").read_text("utf-8")


@pytest.mark.parametrize("variation", ["-1", '"wide"', "true", '"200%"', "nan"])
def test_a_bad_variation_is_refused(tmp_path, variation):
    with pytest.raises(InputError, match=r"'wall'.*standard deviation"):
        run_here(study(tmp_path, f"variation = {variation},"), tmp_path / "out")


def test_explain_gives_the_robust_design_that_its_page_prints(tmp_path):
    wall = np.random.default_rng(0).uniform(0.5, 2, 80)
    log = pa.table({"wall": wall, "mass": 2 * wall, "weak": 1 - wall})
    options = {"fitness": "mass", "maximise": False, "constraints": "weak"}
    told = reportgen.explain(log, variation={"wall": 0.05}, pass_rate=0.95, **options)
    robust = told.best(robust=True)
    assert robust["wall"] == pytest.approx(1.083, abs=0.004) and robust.pass_rate >= 0.95
    assert "by a model" in told.sentences()[2] and told.sentences()[3].startswith(
        "Next: Test the robust design"
    )
    assert f"{robust['wall']}</td>" in told.html(tmp_path / "a.html").read_text("utf-8")
    with pytest.raises(InputError, match="--variation"):
        reportgen.explain(log, variation={"wal": 0.05}, **options)


def test_a_recorder_keeps_a_declared_variation():
    recorder = Recorder(variables=[Variable("wall", low=0, high=1, variation="2%")])
    for wall in (0.2, 0.5, 0.7):
        recorder.record([[wall]], [wall])
    told = reportgen.explain(recorder)
    assert "as built is not known" in told.sentences()[2]
    with pytest.raises(InputError, match="no robust design"):
        told.best(robust=True)
