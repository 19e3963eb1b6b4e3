"""Where an algorithm ends on pure noise. Without a bias, that is uniform.

Kononova, Corne, De Wilde, Shneer and Caraffini (2015), Structural bias in population-based algorithms.
"""

import dataclasses

import numpy as np
import scipy

from reportgen.core.arrays import Floats, Ints
from reportgen.core.objective import Evaluation, Objective
from reportgen.core.study import Pair
from reportgen.core.variables import is_permutation
from reportgen.optimise.engines import optimise, pieces
from reportgen.optimise.space import Space
from reportgen.optimise.streams import other_seed
from reportgen.study.algorithms import is_for_bits
from reportgen.warehouse.connection import Row

RUNS = 100
SURE = 0.002  # for each of three tests
LEAST_SHIFT = 0.01  # of the range
EDGES = np.linspace(0, 1, 11)


class _Noise(Objective):
    def __init__(self, seed: int) -> None:
        self._generator = np.random.default_rng(seed)

    def _evaluate(self, x: Floats, slots: Ints | None) -> Evaluation:
        return Evaluation(self._generator.random(len(x)))


def can_test_bias(pair: Pair) -> bool:
    """Bits and permutations have no centre, and a front has no one final position."""
    problem = pair.problem
    has_box = problem.suite != "bits" and not is_permutation(problem.variables)
    return has_box and not is_for_bits(pair.algorithm) and not problem.objectives


def measure_bias(pair: Pair) -> Row:
    """In the problem's box, with every variable real, and without the BBOB paper's central start."""
    space = Space(pair.problem)
    low, high = space.low, np.where(space.high > space.low, space.high, space.low + 1)
    variables = tuple(
        dataclasses.replace(
            variable, kind="real", low=float(low[j]), high=float(high[j]), choices=(), log=False
        )
        for j, variable in enumerate(pair.problem.variables)
    )
    blind = dataclasses.replace(
        pair,
        algorithm=dataclasses.replace(pair.algorithm, fixed={}),
        problem=dataclasses.replace(pair.problem, suite="objective", variables=variables, maximise=False),
        seed=other_seed(pair.seed, "bias"),
    )
    noise, ends = _Noise(blind.seed), []
    for piece in pieces(blind, list(range(RUNS))):
        for run in optimise(blind, noise, piece):
            last = np.flatnonzero(run.generation == run.generation[-1])
            ends.append(run.x[last[run.fitness[last].argmin()]])
    return _judged((np.array(ends) - low) / (high - low))


def _judged(ends: Floats) -> Row:
    """From (runs, variables) in the unit cube. Only runs are independent, so each counts once."""

    def p_value(values: Floats, expected: float) -> float:
        error = max(float(values.std(ddof=1) / np.sqrt(len(values))), 1e-12)
        return float(2 * scipy.special.stdtr(len(values) - 1, -abs(values.mean() - expected) / error))

    distance, place = np.abs(ends - 0.5).mean(axis=1), ends.mean(axis=1)
    one_each = ends[np.arange(len(ends)), np.arange(len(ends)) % ends.shape[1]]
    tests = [
        ("lower" if place.mean() < 0.5 else "upper", p_value(place, 0.5), abs(place.mean() - 0.5)),
        (
            "centre" if distance.mean() < 0.25 else "bounds",
            p_value(distance, 0.25),
            abs(distance.mean() - 0.25),
        ),
    ]
    found = [(shift, towards) for towards, p, shift in tests if p < SURE and shift >= LEAST_SHIFT]

    from scipy.stats import kstest  # slow to import

    uneven = float(kstest(one_each, "uniform").pvalue)
    return {
        "towards": max(found)[1] if found else "elsewhere" if uneven < SURE else "none",
        "central_share": float((np.abs(ends - 0.5) < 0.25).mean()),
        "lower_share": float((ends < 0.5).mean()),
        "p": min(1.0, 3 * min(uneven, *(p for _, p, _ in tests))),
        "runs": len(ends),
        "shares": (np.histogram(ends, EDGES)[0] / ends.size).tolist(),
    }
