"""Where pymoo and pycma depart from their usual ways."""

import dataclasses

import numpy as np
import pytest
from cma import CMAEvolutionStrategy
from support import runs_of, write_study

from reportgen.core.errors import ObjectiveError
from reportgen.optimise.algorithm import Setup
from reportgen.optimise.cmaes import CmaEs, Options
from reportgen.optimise.population import Population
from reportgen.optimise.streams import Streams
from reportgen.pipeline import identity
from reportgen.study.load import load_study

SPHERE, SLOPE = "((x - 1) ** 2).sum(axis=1)", "-x[:, 0]"
CMA = 'kind = "cma-es"'


def pair_of(folder, algorithm, variables=3, generations=20, runs=1, engine="batched", cost=SPHERE):
    bounds = ", ".join(f"v{i} = [-5, 5]" for i in range(variables))
    text = (
        f"runs = {runs}\ngenerations = {generations}\npopulation = 20\n"
        f'[[problems]]\nname = "p"\nobjective = "own.py:f"\nvectorised = true\nvariables = {{ {bounds} }}\n'
        f"[[algorithms]]\n{algorithm}"
    )
    return load_study(str(write_study(folder, text, own=f"def f(x): return {cost}")), engine).pairs[0]


def named(name, options=""):
    return f'pymoo = "pymoo.algorithms.soo.nonconvex.{name}"\noptions = {{ {options} }}'


@pytest.mark.parametrize(("name", "least"), [("g3pcx:G3PCX", 20), ("pattern:PatternSearch", 3)])
def test_a_loopwise_generation_is_a_whole_iteration(tmp_path, name, least):
    (run,) = runs_of(pair_of(tmp_path, named(name)))
    assert run.generation[-1] == 19 and np.diff(np.unique(run.evaluations)).min() >= least


@pytest.mark.parametrize(
    ("options", "size", "new"),
    [("", 20, 16), ("n_elites = 8", 20, 12), ("n_elites = 3, n_mutants = 2, n_offsprings = 5", 10, 7)],
)
def test_brkga_shares_out_the_population(tmp_path, options, size, new):
    (run,) = runs_of(pair_of(tmp_path, named("brkga:BRKGA", options), 10, 3))
    assert np.bincount(run.generation).tolist() == [size] * 3 and run.evaluations[-1] == size + 2 * new


@pytest.mark.parametrize(
    ("options", "words"), [("n_elites = 19", "no offspring"), ("pop_size = 9", "no 'pop")]
)
def test_brkga_refuses_sizes_that_cannot_be(tmp_path, options, words):
    with pytest.raises(ObjectiveError, match=words):
        runs_of(pair_of(tmp_path, named("brkga:BRKGA", options)))


@pytest.mark.filterwarnings("ignore:Initial solution")
def test_pycma_on_one_variable_names_a_remedy_that_works(tmp_path):
    wide = CMA + "\noptions = { sigma = 0.3 }"
    with pytest.raises(ObjectiveError, match=r"one variable.*batched engine"):
        runs_of(pair_of(tmp_path, wide, 1, runs=5, engine="pymoo", cost=SLOPE))
    (run,) = runs_of(pair_of(tmp_path, wide, 1, cost=SLOPE))
    assert run.fitness.min() == pytest.approx(-5, abs=1e-3)


@pytest.mark.parametrize(("n", "old_damping"), [(299, False), (300, False), (300, True)])
@pytest.mark.parametrize("elitist", [False, True])
@pytest.mark.filterwarnings("ignore:.*TPA")
def test_the_same_samples_give_pycmas_step_size_at_300_variables(n, old_damping, elitist):
    options = Options(sigma=0.001, old_damping=old_damping, CMA_elitist=elitist)
    ours = CmaEs(Setup(20, n, options, (0.4, 0.6)), Streams.for_runs(1, "cma-es", range(1)))
    given = CmaEs.in_pymoo(options, 20, ours.mean[0]).options
    theirs = CMAEvolutionStrategy(ours.mean[0], options.sigma, given | {"seed": 1})
    theirs.sm.C, theirs.sm.D = np.eye(n), np.ones(n)
    generator = np.random.default_rng(1)
    for generation in range(10):
        x, cost, asked = ours.start(), generator.random((1, 20)), np.array(theirs.ask())
        if ours.is_two_point and generation:
            probes = np.corrcoef(x[0, :2] - ours.mean[0], asked[:2] - theirs.mean)
            np.testing.assert_allclose(probes[0], [1, -1, 1, -1], atol=1e-6)
        theirs.tell(list(x[0].copy()), cost[0].tolist(), check_points=False)
        ours.drop_finished(Population(x, cost, np.zeros((1, 20, 2))))
        np.testing.assert_allclose(ours.mean[0], theirs.mean, rtol=1e-8)
        np.testing.assert_allclose(ours.sigma[0, 0], theirs.sigma, rtol=1e-3)


@pytest.mark.slow
def test_the_engines_gain_alike_at_300_variables(tmp_path):
    pairs = (pair_of(tmp_path, CMA, 300, 150, 3, engine) for engine in ("batched", "pymoo"))
    ours, theirs = (np.mean([run.fitness.min() for run in runs_of(pair)]) for pair in pairs)
    assert ours == pytest.approx(theirs, rel=0.3)


def test_only_pairs_under_the_two_point_rule_have_a_new_key(tmp_path, monkeypatch):
    large = pair_of(tmp_path, CMA, 300)
    pairs = [
        large,
        dataclasses.replace(large, engine="pymoo"),
        pair_of(tmp_path, CMA, 299),
        pair_of(tmp_path, CMA + "\nfixed = { v0 = 1 }", 300),
        pair_of(tmp_path, CMA + "\noptions = { old_damping = true }", 300),
        pair_of(tmp_path, 'kind = "de"', 300),
    ]
    keys = list(map(identity.trajectory_key, pairs))
    monkeypatch.setattr(identity, "_step_size_rule", lambda pair: [])
    changed = [key != identity.trajectory_key(pair) for key, pair in zip(keys, pairs, strict=True)]
    assert changed == [True, *[False] * 5]
