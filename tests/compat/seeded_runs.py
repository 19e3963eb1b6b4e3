"""A few numbers from short runs of each algorithm. Run this file to renew their pin."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from reportgen.optimise.engines import optimise
from reportgen.pipeline.identity import ENGINE_VERSION
from reportgen.problems.build import build_objective
from reportgen.study.load import load_study

HERE = Path(__file__).parent
PIN = HERE / "pins" / "seeded_runs.json"
RENEW = "python tests/compat/seeded_runs.py"
# The runs are short and their costs do not tie, so another CPU's last digits cannot change a selection.
STUDY = """generations = 8\npopulation = 12\nseed = 3
[[problems]]\nsuite = "bbobtorch"\nfunctions = [3]\ndimension = 3
[[problems]]\nsuite = "bits"\nfunctions = ["trap5"]\nlength = 10\nshuffle = true
[[problems]]\nsuite = "permutations"\nfunctions = ["tour"]\nitems = 9
[[problems]]\npymoo = "pymoo.problems.multi.zdt:ZDT1"\noptions = { n_var = 3 }
[[problems]]\nname = "plain"\nobjective = "own.py:cost"
variables = { a = [-2, 3], b = [-1, 4], c = [-5, 5] }
[[problems]]\nname = "mixed"\nobjective = "own.py:score"\nconstraints = "own.py:limit"\nmaximise = true
[problems.variables]
r = { bounds = [0.1, 10], log = true }
n = { kind = "integer", bounds = [-2, 3] }
c = ["a", "b", "c"]
f = "binary"
[[algorithms]]\nname = "bit-ga, tournament"\nkind = "bit-ga"\nselection = "tour3"
options = { crossover_rate = 0.6, mutation_rate = 0.1 }
[[algorithms]]\nname = "pbil, tuned"\nkind = "pbil"
options = { learning_rate = 0.2, negative_learning_rate = 0.1, mutation_rate = 0.3, mutation_shift = 0.15 }
[[algorithms]]\nname = "ga, tuned"\nkind = "ga"
options = { crossover_prob = 0.8, crossover_eta = 5, mutation_prob = 0.6, mutation_eta = 10 }
[[algorithms]]\nname = "de, tuned"\nkind = "de"\noptions = { CR = 0.3, F = 0.7, prob_mut = 0.4 }
[[algorithms]]\nname = "pso, tuned"\nkind = "pso"
options = { w = 0.6, c1 = 1, c2 = 1.5, adaptive = false, initial_velocity = "zero", pertube_best = false }
[[algorithms]]\nname = "cma-es, tuned"\nkind = "cma-es"\noptions = { sigma = 0.2 }
"""


def _summary(pair):
    """The second run: its mean fitness in each generation, and its mean solution."""
    (run,) = optimise(pair, build_objective(pair.problem), range(1, 2))
    means = np.bincount(run.generation, run.fitness) / np.bincount(run.generation)
    return [float(f"{value:.8g}") for value in (*means, *run.x.mean(axis=0, dtype=float))]


def summaries(kinds):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "own.py").write_bytes((HERE / "studies" / "own.py").read_bytes())
        path = Path(folder, "study.toml")
        entries = "".join(f'[[algorithms]]\nname = "{kind}"\nkind = "{kind}"\n' for kind in kinds)
        path.write_text(STUDY + entries, encoding="utf-8")
        pairs = [*load_study(str(path)).pairs]
        pairs += [pair for pair in load_study(str(path), "pymoo").pairs if pair.problem.name == "plain"]
        return {f"{' on '.join(pair.names)} ({pair.engine})": _summary(pair) for pair in pairs}


def changed(pinned, now):
    def is_same(old, new):
        return len(old) == len(new) and np.allclose(old, new, rtol=1e-4, atol=1e-5)

    return [name for name, old in pinned.items() if not is_same(old, now.get(name, []))]


def write_pin(runs):
    lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(runs[name])}" for name in sorted(runs))
    PIN.write_text(f'{{"engine_version": {ENGINE_VERSION}, "runs": {{\n{lines}\n}}}}\n', encoding="utf-8")


def renew():
    from reportgen.optimise.registry import ALGORITHMS

    pin, now = json.loads(PIN.read_text(encoding="utf-8")), summaries(ALGORITHMS)
    if pin["engine_version"] < ENGINE_VERSION:
        write_pin(now)
    elif different := changed(pin["runs"], now):
        sys.exit(f"These runs changed, so raise ENGINE_VERSION first: {'; '.join(different)}")
    else:
        write_pin(now | pin["runs"])


if __name__ == "__main__":
    renew()
