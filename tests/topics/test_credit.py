import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from support import analyse, analyse_function, as_run

from reportgen.core.variables import numbered
from reportgen.numerics.resampling import estimates, leaders
from reportgen.numerics.shapley import Move
from reportgen.problems.own import OwnObjective
from reportgen.topics.attribution.credit.verdict import weigh
from reportgen.topics.subject import Subject


def planted(x):
    return 3 * (x[:, 1] - 4) ** 2 + 2 * (x[:, 6] + 3) ** 2 + 2 * (x[:, 4] - 2) ** 2


@given(st.integers(0, 10**6), st.sampled_from([2, 5, 9, 30]))
def test_credit_matches_the_closed_form_with_two_way_interactions(seed, dimension):
    generator = np.random.default_rng(seed)
    a, b, linear = generator.normal(size=(3, dimension))
    products = np.triu(generator.normal(size=(dimension, dimension)), 1) * (seed % 2)

    def cost(x):
        return np.sin(x) @ linear + ((x @ products) * x).sum(axis=1)

    move = Move(cost, a, b, 1024, generator)
    # Each product's change splits into each factor's move times the other's midpoint.
    expected = linear * (np.sin(a) - np.sin(b)) + (a - b) * ((products + products.T) @ (a + b) / 2)
    assert move.is_exact == (dimension < 30)
    np.testing.assert_allclose(move.credit, expected, atol=1e-9)
    assert move.credit.sum() == pytest.approx(cost(a[None])[0] - cost(b[None])[0], abs=1e-9)


def test_the_sampled_estimate_agrees_with_the_exact_one():
    generator = np.random.default_rng(1)
    a, b, turn = generator.normal(size=12), generator.normal(size=12) / 9, generator.normal(size=(12, 12))

    def cost(x):
        return np.sqrt(((x @ turn) ** 2).sum(axis=1))

    exact, sampled = Move(cost, a, b, 4096, generator), Move(cost, a, b, 2000, generator)
    assert exact.is_exact and not sampled.is_exact and sampled.mixtures <= 2000
    np.testing.assert_allclose(sampled.credit, exact.credit, atol=0.02 * exact.gain)
    assert sampled.credit.sum() == pytest.approx(exact.gain)


@pytest.mark.parametrize(("with_objective", "runs"), [(True, 20), (False, 20), (False, 2)])
def test_planted_drivers_are_found(with_objective, runs):
    whole = analyse_function(planted, 10, runs, with_objective=with_objective).credit.spans[0]
    assert whole.method == ("objective" if with_objective else "surrogate")
    assert whole.verdict.kind == "few"
    assert set(whole.verdict.drivers) == {1, 4, 6} if runs > 2 else set(whole.verdict.drivers) <= {1, 4, 6}
    assert whole.verdict.interaction == pytest.approx(0, abs=1e-3)


def test_an_ignored_variable_earns_nothing_even_when_it_moves_furthest():

    generator, variables = np.random.default_rng(0), numbered(4, "real", None, None)
    objective = OwnObjective(lambda x: (x[:, 1:] ** 2).sum(axis=1), variables, vectorised=True)
    runs = []
    for _ in range(12):
        populations = [
            generator.normal([50 * 0.5**g, 2 * 0.8**g, 0, 0], [0.1, *[0.8**g] * 3], (20, 4))
            for g in range(20)
        ]
        runs.append(as_run(populations, [objective(population).fitness for population in populations]))
    analysis = analyse(Subject(runs, 12, 20, variables, objective=objective))
    assert 0 in analysis.path.shapes[0].leaders[0].members
    assert all(
        credit.verdict.shares[0].value == 0 for credit in analysis.credit.spans if credit.verdict.shares
    )
    for finding in analysis.findings:
        if finding.topic == "credit" or finding.kind == "drove":
            assert "x1" not in (*finding.variables, *getattr(finding, "contributors", ()))


@pytest.mark.parametrize("budget", [0, 40, 700, 5000, 30_000])
@pytest.mark.parametrize("dimension", [8, 100])
def test_the_budget_is_kept(budget, dimension):
    calls = []

    def counted(x):
        calls.append(len(x))
        return planted(x)

    analysis = analyse_function(counted, dimension, runs=10, generations=15, extra_evaluations=budget)
    assert sum(calls) - 10 * 15 * 20 == analysis.extra_evaluations <= budget
    if budget == 30_000:
        assert set(analysis.credit.spans[0].verdict.drivers) == {1, 4, 6}
        assert {credit.method for credit in analysis.credit.spans if credit.gaining_runs} == {"objective"}


@pytest.mark.parametrize(("with_objective", "reason"), [(True, "noise"), (False, "untrusted")])
def test_noise_has_no_drivers(with_objective, reason):
    generator = np.random.default_rng(0)
    analysis = analyse_function(
        lambda x: generator.normal(size=len(x)), 6, runs=8, with_objective=with_objective
    )
    assert (analysis.credit.spans[0].verdict.kind, analysis.credit.spans[0].verdict.reason) == (
        "unclear",
        reason,
    )
    assert not any(credit.verdict.drivers for credit in analysis.credit.spans)
    assert not any(f.variables for f in analysis.findings if f.topic == "importance")


def test_a_narrow_diagonal_valley_is_joint():
    def valley(x):
        return (
            300 * (x[:, 0] - x[:, 1]) ** 2 + (x[:, 0] + x[:, 1] - 8) ** 2 + 0.01 * (x[:, 2:] ** 2).sum(axis=1)
        )

    verdict = analyse_function(valley, 4, generations=60).credit.spans[0].verdict
    assert (verdict.kind, verdict.drivers, verdict.contributors) == ("joint", (), ())
    assert [(pair.first, pair.second) for pair in verdict.interplay if pair.named] == [(0, 1)]


def test_settling_bounds_and_leeway_match_the_closed_form():
    analysis = analyse_function(lambda x: 4 * (x[:, 0] - 1) ** 2 + x[:, 1], 3, generations=120, tolerance=1.0)
    bowl, slope, ignored = analysis.settling.variables
    assert (bowl.value, bowl.agreement, bowl.bound) == (pytest.approx(1, abs=1e-3), 1, None)
    assert (slope.bound, ignored.agreement < 0.6) == ("lower", True)
    rooms = [(room.low, room.high) for room in analysis.settling.leeway]
    np.testing.assert_allclose(rooms, [(0.5, 1.5), (-5, -4), (-5, 5)], atol=0.01)
    assert len(analysis.endings.groups) == 1


def test_two_optima_are_told_apart_but_a_valley_is_not_called_several():
    def ending(function, generations):
        analysis = analyse_function(function, 2, runs=30, generations=generations, kind="cma-es")
        return next(finding for finding in analysis.findings if finding.topic == "ending")

    wells = ending(lambda x: (x[:, 0] ** 2 - 9) ** 2 + x[:, 1] ** 2, 80)
    assert (wells.kind, wells.count, sum(group.runs for group in wells.groups)) == (
        "optima",
        2,
        30,
    )
    assert ending(lambda x: (x[:, 0] ** 2 + x[:, 1] ** 2 - 9) ** 2, 80).kind != "optima"


def test_intervals_cover_about_95_percent():
    generator = np.random.default_rng(0)
    gains = generator.gamma(3, size=(1000, 25))
    found = [estimates((gain * generator.beta(3, 7, 25))[:, None], gain)[0] for gain in gains]
    assert 0.925 < np.mean([e.low <= 0.3 <= e.high for e in found]) < 0.975


@pytest.mark.parametrize("runs", [10, 30])
def test_equal_variables_seldom_have_leaders(runs):
    generator = np.random.default_rng(0)
    assert np.mean([bool(leaders(generator.gamma(3, size=(runs, 10))).members) for _ in range(400)]) < 0.06


def test_near_ties_are_not_ranked():
    values = np.random.default_rng(0).normal([1, 5, 5.05, 9, 1, 1], 0.3, (40, 6))
    assert leaders(values).members == (3, 1, 2)


def test_in_one_run_gains_that_offset_losses_name_no_drivers():
    effects = np.random.default_rng(0).normal(0.1, 1, 60)
    move = Move(lambda x: -x @ effects, np.zeros(60), np.ones(60), 500, np.random.default_rng(0))
    verdict = weigh([move], (), with_pairs=False)
    assert verdict.recovered.value > 1 and (verdict.kind, verdict.drivers) == ("spread", ())


def test_an_interval_of_a_mean_holds_students_and_stays_within_the_runs():
    values = np.random.default_rng(3).exponential(size=8)
    low, high = scipy.stats.ttest_1samp(values, 0).confidence_interval()
    (found,) = estimates(values[:, None])
    assert values.min() <= found.low <= max(low, values.min()) + 1e-12
    assert high - 1e-12 <= found.high <= values.max()
