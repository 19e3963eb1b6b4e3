from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.svm import SVR
from support import as_run

from reportgen.core.variables import numbered
from reportgen.numerics.correlation import correlate
from reportgen.numerics.encoding import Encoding
from reportgen.numerics.projection import project
from reportgen.numerics.rank_tests import holm, mann_whitney
from reportgen.numerics.timeline import Timeline
from reportgen.topics.comparison.ranking.tests import compare
from reportgen.topics.trajectory.learning.curves import angles, learning_curves, pace
from reportgen.topics.trajectory.learning.probe import probe


def curves(populations, kind):
    encoding = Encoding(numbered(len(populations[0][0]), kind, None, None))
    timeline = Timeline.of(as_run(populations), False, len(populations))
    return learning_curves(timeline, project(timeline, encoding), encoding)


def divergence(p, q):
    return p * log(p / q) + (1 - p) * log((1 - p) / (1 - q))


def test_information_gain_of_bits_worked_by_hand():
    found = curves(
        [[[0, 1], [0, 1], [1, 1], [1, 1]], [[0, 1], [1, 1], [1, 1], [1, 1]], [[1, 1]] * 4], "binary"
    )
    np.testing.assert_allclose(
        found.global_gain, [0, divergence(0.75, 0.5), divergence(0.999, 0.5)], atol=1e-12
    )
    np.testing.assert_allclose(
        found.local_gain, [0, divergence(0.75, 0.5), divergence(0.999, 0.75)], atol=1e-12
    )


def test_information_gain_of_numbers_worked_by_hand():
    # From mean 0 and deviation 2 to mean 3 and deviation 1.
    assert curves([[[-2], [2]], [[2], [4]]], "real").global_gain[1] == pytest.approx(
        log(2) + (1 + 9) / 8 - 0.5
    )


def test_angles_worked_by_hand():
    found = curves([[[1, 0]], [[0, 1]], [[-1, 0]], [[0, -1]]], "real")
    np.testing.assert_allclose(
        [found.origin_angle, found.step_angle], [[0, 90, 180, 90], [0, 90, 90, 90]], atol=1e-9
    )
    assert np.isnan(angles(np.zeros((1, 3)), np.ones((1, 3)))).all()


def test_a_population_that_does_not_learn_gives_no_signal():
    assert pace(curves([[[1, 0]] * 3] * 10, "binary")).kind == "none"
    assert (
        pace(curves(list(np.random.default_rng(0).integers(2, size=(50, 100, 40))), "binary")).kind == "none"
    )
    assert correlate(np.zeros(9), np.arange(9.0)) is None


def test_the_probe_is_scikit_learns_svr():
    x = np.random.default_rng(0).integers(2, size=(60, 5)).astype(float)
    fitness = x @ [5, 1, -3, 0, 2]
    best, model = x[fitness.argmax()], SVR().fit(x, fitness)
    changes = [abs(model.predict([abs(best - flip)]) - model.predict([best]))[0] for flip in np.eye(5)]
    found = probe(Timeline.of(as_run([x], [fitness]), True, 1), Encoding(numbered(5, "binary", 0, 1)))
    np.testing.assert_allclose(found, np.where(best == 1, -1, 1) * changes, atol=0.01)


def test_the_probe_of_bits_is_moved_neither_by_an_offset_nor_by_the_size_of_a_penalty():
    x = np.random.default_rng(0).integers(2, size=(60, 5)).astype(float)

    def probed(cost):
        return probe(Timeline.of(as_run([x], [cost]), False, 1), Encoding(numbered(5, "binary", 0, 1)))

    cost, is_penalised = x @ [5, 1, -3, 0, 2], np.arange(60) % 10 == 0
    np.testing.assert_allclose(probed(cost + 2.0**50), probed(cost), atol=0.01)
    huge, large = (probed(np.where(is_penalised, penalty, cost)) for penalty in (1e200, 1e3))
    np.testing.assert_allclose(huge, large, atol=0.01)


@given(st.integers(0, 10**6))
def test_statistics_match_scipy(seed):
    generator = np.random.default_rng(seed)
    a, b = generator.integers(8, size=(2, 30)).astype(float)
    found = correlate(a, a + b)
    np.testing.assert_allclose([found.spearman, found.spearman_p], stats.spearmanr(a, a + b))
    np.testing.assert_allclose([found.pearson, found.pearson_p], stats.pearsonr(a, a + b))
    for first, second in ((a, b + 1), (generator.normal(size=6), generator.normal(1, size=7))):
        theirs = stats.mannwhitneyu(second, first)
        np.testing.assert_allclose(
            mann_whitney(first, second), [theirs.statistic / len(first) / len(second), theirs.pvalue]
        )


def test_holms_correction_and_runs_that_never_became_feasible():
    np.testing.assert_allclose(holm([0.01, 0.04, 0.03, 0.5]), [0.04, 0.09, 0.09, 0.5])
    ranks, (duel,) = compare({"lost": np.full(6, np.inf), "found": np.arange(6.0)})
    assert (list(ranks), duel.winner, duel.a12) == (["found", "lost"], "found", 1)


def test_a_population_that_moves_without_contracting_has_not_converged():
    generator = np.random.default_rng(0)

    def search(final_spread):
        steps = np.minimum(np.arange(60) / 10, 1)
        return pace(curves([generator.normal(9 * s, final_spread**s, (2000, 5)) for s in steps], "real"))

    assert (search(1).kind, search(1).spread) == ("levelled", pytest.approx(1, abs=0.05))
    assert (search(0.02).kind, search(0.02).spread) == ("converged", pytest.approx(0.02, rel=0.05))


@pytest.mark.parametrize("points", [4, 5, 7])
def test_a_rank_correlation_of_few_points_has_an_exact_p(points):
    a, b = np.random.default_rng(points).normal(size=(2, points))
    exact = stats.permutation_test(
        (a,), lambda order: stats.spearmanr(order, a + b).statistic, permutation_type="pairings"
    )
    assert correlate(a, a + b).spearman_p == pytest.approx(exact.pvalue)
