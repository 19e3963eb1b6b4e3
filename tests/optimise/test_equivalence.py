"""A small, seeded version of benchmarks/equivalence.py."""

import dataclasses
import functools

import numpy as np
import pytest
from cma import CMAEvolutionStrategy
from cma.transformations import BoxConstraintsLinQuadTransformation
from equivalence import compare_measures, measures, survivors

from reportgen.optimise import cmaes, de
from reportgen.study.load import load_study

pytestmark = pytest.mark.xdist_group("equivalence")
PAIRS = {
    pair.algorithm.kind: dataclasses.replace(pair, generations=40)
    for pair in load_study("tour").pairs
    if pair.problem.name == "F3"
}


@functools.cache
def reference(kind):
    return measures(dataclasses.replace(PAIRS[kind], engine="pymoo"), 100 if kind == "cma-es" else 20)


def differences(kind):
    return survivors(compare_measures(measures(PAIRS[kind], 100), reference(kind)))


@pytest.mark.slow
@pytest.mark.parametrize("kind", PAIRS)
def test_the_engines_agree(kind):
    assert differences(kind) == []


@pytest.mark.slow
def test_a_wrong_operator_is_caught(monkeypatch):
    monkeypatch.setattr(
        de,
        "replace_if_better",
        lambda population, offspring: population.survivors(
            offspring, np.argsort(np.hstack([population.cost, offspring.cost]), axis=1)[:, :50]
        ),
    )
    assert any("final fitness" in line for line in differences("de"))


@pytest.mark.parametrize(("size", "dimension"), [(50, 10), (7, 2), (20, 100)])
def test_cma_es_has_pycmas_constants(size, dimension):
    theirs = CMAEvolutionStrategy(np.zeros(dimension), 0.1, {"popsize": size, "verbose": -9, "seed": 1})
    solutions = theirs.ask()
    theirs.tell(solutions, [float(x @ x) for x in solutions])
    ours = cmaes.Rates.for_shape(size, dimension)
    np.testing.assert_allclose(ours.weights, theirs.sp.weights, atol=1e-12)
    expected = [theirs.sp.cc, theirs.sp.c1, theirs.sp.cmu, theirs.adapt_sigma.cs, theirs.adapt_sigma.damps]
    np.testing.assert_allclose([ours.cc, ours.c1, ours.cmu, ours.cs, ours.damps], expected)


def test_cma_es_has_pycmas_bounds():
    genotype = np.linspace(-3, 4, 701)
    theirs = BoxConstraintsLinQuadTransformation([[0, 1]])
    np.testing.assert_allclose(
        cmaes.into_cube(genotype), [theirs([value])[0] for value in genotype], atol=1e-12
    )
