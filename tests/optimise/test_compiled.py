"""The kernels give the runs that the NumPy forms do, and only large work loads them."""

import dataclasses
import math
import subprocess
import sys

import numpy as np
import pytest
from support import write_study

from reportgen.optimise import compiled
from reportgen.optimise.engines import optimise
from reportgen.problems.build import build_objective
from reportgen.study.load import load_study

OWN = """
import numpy as np
def corner(x): return x.sum(axis=1)
def bowl(x): return (x * x).sum(axis=1)
def score(x): return np.where(x[:, 0] > 9, np.nan, x[:, 0] + x[:, 1])
def limit(x): return x[:, 0] - 4
"""
# The corner drives solutions out of the cube, and both it and the single variable breed duplicates.
STUDY = """generations = 40\npopulation = 11
[[problems]]\nsuite = "bbobtorch"\nfunctions = [3]\ndimension = 10
[[problems]]\nsuite = "bits"\nfunctions = ["trap5"]\nlength = 10
[[problems]]\nsuite = "permutations"\nfunctions = ["tour"]\nitems = 5
[[problems]]\npymoo = "pymoo.problems.multi.zdt:ZDT1"\noptions = { n_var = 3 }
[[problems]]\nobjective = "own.py:corner"\nvectorised = true
variables = { a = [0.1, 0.7], b = [0.1, 0.7], c = [0.1, 0.7], d = [0.1, 0.7] }
[[problems]]\nobjective = "own.py:bowl"\nvectorised = true\nvariables = { a = [-1, 2] }
[[problems]]\nobjective = "own.py:score"\nconstraints = "own.py:limit"\nvectorised = true\nmaximise = true
variables = { r = { bounds = [0.1, 10], log = true }, n = { kind = "integer", bounds = [-2, 3] } }
"""
OPTIONS = {
    "ga": ["", "crossover_prob = 0.3, crossover_eta = 1, mutation_prob = 0.1, mutation_eta = 1"],
    "de": ["", "CR = 0, F = 2, prob_mut = 1"],
    "pso": ["", "w = 2, c1 = 0, adaptive = false, max_velocity_rate = 1, pertube_best = false"],
    "cma-es": ["", "sigma = 1e-9, CMA_elitist = true"],
    "nsga2": [""],
    "permutation-ga": [""],
    "bit-ga": [""],
    "pbil": [""],
}


def pairs_of(folder, kind):
    entries = "".join(
        f'[[algorithms]]\nname = "{name} {number}"\nkind = "{name}"\noptions = {{ {options} }}\n'
        for name, variants in OPTIONS.items()
        for number, options in enumerate(variants)
    )
    study = load_study(str(write_study(folder, STUDY + entries, own=OWN)))
    return [pair for pair in study.pairs if pair.algorithm.kind == kind]


def bits_of(runs):
    fields = [value for run in runs for value in dataclasses.astuple(run)]
    return [value.tobytes() if isinstance(value, np.ndarray) else value for value in fields]


@pytest.mark.slow
@pytest.mark.parametrize("kind", OPTIONS)
def test_both_paths_give_the_same_runs(kind, tmp_path, monkeypatch):
    pytest.importorskip("numba")

    def runs(pair, threshold):
        monkeypatch.setattr(compiled, "REPAYING_VALUES", threshold)
        with compiled.where_it_pays(0):
            assert compiled.is_on() == (threshold == 0)
        return bits_of(optimise(pair, build_objective(pair.problem), range(2, 7)))

    pairs = pairs_of(tmp_path, kind)
    assert pairs
    assert [pair.names for pair in pairs if runs(pair, 0) != runs(pair, math.inf)] == []


SCRIPT = """import sys
from reportgen.optimise import compiled
from reportgen.optimise.engines import optimise
from reportgen.problems.build import build_objective
from reportgen.study.load import load_study
{change}
pair = load_study(sys.argv[1]).pairs[0]
runs = optimise(pair, build_objective(pair.problem), range(30))
print(len(runs), bool(sys.modules.get("numba")))"""


@pytest.mark.parametrize(
    "change", ["", "compiled.REPAYING_VALUES = 0; sys.modules['numba'] = None"], ids=["small", "no numba"]
)
def test_the_engine_runs_without_loading_numba(change, tmp_path):
    text = """generations = 60\npopulation = 30\n[[algorithms]]\nkind = "de"
[[problems]]\nobjective = "own.py:bowl"\nvectorised = true\nvariables = { a = [-1, 2], b = [-1, 2] }"""
    command = [sys.executable, "-c", SCRIPT.format(change=change), write_study(tmp_path, text, own=OWN)]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout == "30 False\n", result.stderr
