import dataclasses

import numpy as np
import pytest
from support import runs_of, write_study

from reportgen.optimise.engines import optimise
from reportgen.optimise.selection import select
from reportgen.optimise.streams import Streams
from reportgen.problems.build import build_objective
from reportgen.study.load import load_study

PAIRS = {
    pair.algorithm.kind: dataclasses.replace(pair, generations=15)
    for pair in load_study("tour").pairs
    if pair.problem.name in ("F15", "trap5")
}
REAL_KINDS = ["ga", "de", "pso", "cma-es"]


@pytest.mark.parametrize("kind", PAIRS)
def test_a_run_depends_on_the_seed_and_its_number_alone(kind):
    pair = PAIRS[kind]
    objective = build_objective(pair.problem)
    among_many, (alone,) = optimise(pair, objective, range(60))[57], optimise(pair, objective, range(57, 58))
    (reseeded,) = optimise(dataclasses.replace(pair, seed=2), objective, range(57, 58))
    np.testing.assert_array_equal(among_many.x, alone.x)
    np.testing.assert_array_equal(among_many.fitness, alone.fitness)
    assert not np.array_equal(alone.x, reseeded.x)
    np.testing.assert_allclose(objective(alone.x).fitness, alone.fitness, rtol=1e-5)


@pytest.mark.parametrize("kind", REAL_KINDS)
def test_a_seed_fixes_each_pymoo_algorithm(kind):
    pair = dataclasses.replace(PAIRS[kind], engine="pymoo", seed=0, runs=2)
    first, again = runs_of(pair), runs_of(pair)
    np.testing.assert_array_equal(first[1].x, again[1].x)
    assert not np.array_equal(first[0].x, first[1].x)
    assert np.bincount(first[0].generation).tolist() == [50] * 15


@pytest.mark.parametrize("engine", ["batched", "pymoo"])
@pytest.mark.parametrize("kind", REAL_KINDS)
def test_mixed_variables_constraints_and_failures(tmp_path, kind, engine):
    source = """
def score(x):
    return float("nan") if x[0] > 9 else x[0] + x[1] + 5 * (x[2] == "b") + x[3]
def limit(x):
    return x[0] - 4
"""
    text = f"""runs = 3\ngenerations = 40\npopulation = 30
[[problems]]\nobjective = "own.py:score"\nconstraints = "own.py:limit"\nmaximise = true
[problems.variables]
r = {{ bounds = [0.1, 10], log = true }}
n = {{ kind = "integer", bounds = [-2, 3] }}
c = ["a", "b", "c"]
f = "binary"
[[algorithms]]\nkind = "{kind}"\n"""
    runs = runs_of(load_study(str(write_study(tmp_path, text, own=source)), engine).pairs[0])
    x = np.concatenate([run.x for run in runs])
    assert set(x[:, 1]) <= {-2, -1, 0, 1, 2, 3} and set(x[:, 2]) <= {0, 1, 2} and set(x[:, 3]) <= {0, 1}
    for run in runs:
        np.testing.assert_allclose(run.violation, np.maximum(run.x[:, 0] - 4, 0))
        assert run.failed >= len(np.unique(run.x[np.isnan(run.fitness)], axis=0))
        # Infeasible solutions score higher, and must lose all the same.
        assert np.median(run.x[-30:, 0]) == pytest.approx(4, abs=0.5)


def test_any_pymoo_problem_and_algorithm_by_import_path(tmp_path):
    text = """runs = 2\ngenerations = 60\npopulation = 30
[[problems]]\npymoo = "pymoo.problems.single.g:G6"
[[algorithms]]\npymoo = "pymoo.algorithms.soo.nonconvex.de:DE"\n"""
    best = min(
        run.fitness[run.violation == 0].min()
        for run in runs_of(load_study(str(write_study(tmp_path, text))).pairs[0])
    )
    assert -6961.82 < best < -4000  # the published optimum is -6961.81


def test_selection_frequencies_match_their_closed_forms():
    cost, streams = np.tile(np.arange(10.0), (200, 1)), Streams.for_runs(1, "test", range(200))

    def frequencies(selection, costs=cost):
        return np.bincount(select(costs, selection, 200, streams).ravel(), minlength=10) / 40_000

    np.testing.assert_allclose(frequencies("trunc20"), [0.5, 0.5, *[0] * 8], atol=0.01)
    np.testing.assert_allclose(frequencies("tour5"), -np.diff(np.linspace(1, 0, 11) ** 5), atol=0.01)
    for selection in ("trunc50", "tour5"):
        np.testing.assert_allclose(frequencies(selection, 0 * cost), 0.1, atol=0.025)
