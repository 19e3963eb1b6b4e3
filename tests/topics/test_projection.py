import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
from support import as_run

from reportgen.core.variables import Variable, numbered
from reportgen.numerics.encoding import Encoding
from reportgen.numerics.projection import align, contributions, project
from reportgen.numerics.timeline import Timeline
from reportgen.numerics.windows import crossings, pair_windows


def projected(populations, length=None, variables=None):
    run = as_run(populations, [np.zeros(len(population)) for population in populations])
    encoding = Encoding(variables or numbered(run.x.shape[1], "real", None, None))
    timeline = Timeline.of(run, False, length or len(populations))
    return timeline, project(timeline, encoding), encoding


@given(st.integers(0, 10**6), st.integers(3, 8), st.integers(0, 5))
def test_the_projection_equals_scikit_learns(seed, dimension, repeats):
    generator = np.random.default_rng(seed)
    mixing, scale = (
        generator.normal(size=(dimension, dimension)),
        10.0 ** generator.integers(-6, 6, dimension),
    )
    populations = [
        (generator.normal(g, 1, (generator.integers(3, 12), dimension)) @ mixing) * scale for g in range(6)
    ]
    _, ours, _ = projected(populations, 6 + repeats)
    z = StandardScaler().fit_transform(np.concatenate(populations + populations[-1:] * repeats))
    theirs = PCA().fit(z)
    np.testing.assert_allclose(ours.ratios, theirs.explained_variance_ratio_, atol=1e-10)
    np.testing.assert_allclose(np.abs(ours.components @ theirs.components_[:3].T), np.eye(3), atol=1e-6)
    np.testing.assert_allclose(ours.z.T, z[: ours.z.shape[1]], atol=1e-9)
    assert (ours.components @ (ours.centroids[0] - ours.centroids[-1]) >= 0).all()


def test_contributions_of_a_case_worked_by_hand():
    # The first two variables fall together and the third is constant, so p1 = (1, 1, 0) / sqrt(2) and z = ±1.
    _, projection, encoding = projected([[[2, 20, 0.1]] * 2, [[0, 0, 0.1]] * 2])
    expected = [[0.5**0.5, 0.5**0.5, 0], [0, 0, 0], [0, 0, 0]]
    np.testing.assert_allclose(
        contributions(projection.components, projection.centroids, encoding), expected, atol=1e-12
    )


@given(st.integers(0, 10**6))
def test_alignment_follows_its_definition(seed):
    generator = np.random.default_rng(seed)
    populations = [generator.normal(g, 1, (generator.integers(2, 7), 6)) for g in range(4)]
    timeline, projection, encoding = projected(
        [np.insert(population, 6, 3.0, axis=1) for population in populations]
    )
    ours = align(timeline, projection, encoding)
    z = StandardScaler().fit_transform(np.concatenate(populations))
    generation = np.repeat(np.arange(4), [len(population) for population in populations])
    for i, p in enumerate(PCA(3).fit(z).components_):
        aligned = np.array([[(row @ p) * p[j] * row[j] >= 0 for j in range(6)] for row in z])
        for g in range(4):
            share = aligned[generation == g].mean(axis=0)
            np.testing.assert_allclose(ours.by_variable[g, i], [*share, np.nan])
            np.testing.assert_allclose(
                ours.overall[g, i], [share.mean(), share[np.argsort(-abs(p))[:4]].mean()]
            )


@pytest.mark.parametrize(("dimension", "level"), [(2, 0.75), (10, 0.59), (40, 0.55)])
def test_the_level_of_chance_is_what_noise_gives(dimension, level):
    alignment = align(*projected(list(np.random.default_rng(0).normal(size=(20, 500, dimension)))))
    assert alignment.chance[0, 0] == pytest.approx(level, abs=0.012)
    assert alignment.overall[:, 0, 0].mean() == pytest.approx(alignment.chance[0, 0], abs=0.012)


def test_logarithms_choices_and_blanks_are_encoded():
    variables = [
        Variable("rate", log=True),
        Variable("kind", "choice", choices=("a", "b")),
        Variable("maybe"),
    ]
    _, projection, _ = projected([[[1, 0, 1], [10, 0, np.nan]], [[100, 1, 3]]], variables=variables)
    a, b = 0.5**0.5, 2**0.5
    np.testing.assert_allclose(
        projection.z, [[-(1.5**0.5), 0, 1.5**0.5], [a, a, -b], [-a, -a, b], [-1, 0, 1]], atol=1e-12
    )


def test_windows_of_a_case_worked_by_hand():
    thresholds = (0.25, 0.5, 0.75, 0.99)
    first = crossings(np.array([100.0, 75, 75, 40, 20, 0.5, 0]), thresholds)
    second = crossings(np.array([10.0, 10, 1, 1, 1, 1, 0]), thresholds)
    assert (first.tolist(), second.tolist()) == ([0, 1, 3, 4, 5, 6], [0, 2, 2, 2, 6, 6])
    windows = pair_windows([first, second], thresholds)
    assert [window.boundary.value for window in windows] == [1.5, 2.5, 3, 5.5]
    assert [(window.first, window.last) for window in windows] == [(0, 2), (3, 3), (3, 3), (4, 6)]
    assert crossings(np.array([5.0, 5, 5]), thresholds) is None


def test_windows_start_at_the_first_feasible_solution():
    run = as_run(
        [[[0]], [[1]], [[2]], [[3]], [[4]]],
        [[np.nan], [-50], [8], [-50], [4]],
        violation=np.array([0, 1, 0, 1, 0.0]),
    )
    rows = Timeline.of(run, False, 6).best_rows()
    assert rows.tolist() == [-1, -1, 1, 1, 3, 3]
    assert crossings(np.array([np.inf, np.inf, 8, 8, 4, 4]), [0.5]).tolist() == [2, 4, 4]
