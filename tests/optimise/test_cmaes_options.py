"""Elitism and the older damping, which the presets use."""

import numpy as np
import pytest
from cma import CMAEvolutionStrategy

from reportgen.core.study import AnalysisSettings
from reportgen.optimise.algorithm import Setup
from reportgen.optimise.cmaes import CmaEs, Options, Rates
from reportgen.optimise.population import Population
from reportgen.optimise.streams import Streams
from reportgen.pipeline.identity import matching_paper
from reportgen.study.algorithms import authors_cma_es, default_options, paper_algorithms
from reportgen.study.load import load_study


@pytest.mark.parametrize("old_damping", [False, True])
@pytest.mark.parametrize("elitist", [False, True])
def test_the_same_samples_give_pycmas_distribution(elitist, old_damping):
    size, n = 50, 10
    options = Options(sigma=0.001, CMA_elitist=elitist, old_damping=old_damping)
    ours = CmaEs(Setup(size, n, options, (0.4, 0.6)), Streams.for_runs(1, "cma-es", range(1)))
    given = CmaEs.in_pymoo(options, size, ours.mean[0]).options
    theirs = CMAEvolutionStrategy(ours.mean[0], options.sigma, given | {"seed": 1})
    theirs.sm.C, theirs.sm.D = np.eye(n), np.ones(n)  # pycma starts 1e-4 off the identity
    generator = np.random.default_rng(1)
    for _ in range(12):
        x, cost = ours.start(), generator.random((1, size))  # so the best so far is seldom matched
        theirs.ask()
        theirs.tell(list(x[0].copy()), cost[0].tolist(), check_points=False)
        ours.drop_finished(Population(x, cost, np.zeros((1, size, 2))))
        np.testing.assert_allclose(ours.mean[0], theirs.mean, rtol=1e-8)
        np.testing.assert_allclose(ours.sigma[0, 0], theirs.sigma, rtol=1e-5)
        np.testing.assert_allclose(ours.covariance[0], theirs.sm.C, atol=1e-5)


def test_the_old_damping_is_that_of_pycma_3_2_2():
    rates = Rates.for_shape(50, 10, old_damping=True)
    assert (rates.cs, rates.damps) == pytest.approx((0.591857, 1.762011), abs=1e-6)


def test_options_that_are_off_stay_out_of_the_keys():
    (plain,) = (algorithm for algorithm in paper_algorithms() if algorithm.kind == "cma-es")
    assert plain.options == default_options("cma-es")
    assert set(plain.options) == {"sigma", "restarts", "bipop", "CMA_active"}


@pytest.mark.parametrize("preset", ["bbob", "paper", "tour"])
def test_the_presets_have_the_papers_settings(preset):
    pairs = load_study(preset).pairs
    assert all(matching_paper(pair, AnalysisSettings()) for pair in pairs)
    assert all(pair.algorithm == authors_cma_es() for pair in pairs if pair.algorithm.kind == "cma-es")
