"""What is said of a design as built must not depend on units, on the direction, or on an idle variable.

python benchmarks/meaning/robustness.py [SEEDS]
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))
from as_built import PRICES, Case, analysed, reals, runs_of


def faults(seed):
    sds = np.random.default_rng(seed).uniform(0.03, 0.2, 3).tolist()
    case = Case(lambda x: x[:, :3] @ PRICES, lambda x: 1 - x[:, :3], reals([(0, 5)] * 4, [*sds, 1.0]))
    runs = runs_of(case, seed, generations=60)
    turned = replace(
        case, cost=lambda x: -1000 * case.cost(x), limits=lambda x: case.limits(x) * [1e4, 1, 1e-4]
    )
    same = [replace(r, fitness=-1000 * r.fitness, constraints=r.constraints * [1e4, 1, 1e-4]) for r in runs]
    one, other = analysed(case, runs, 600)[0], analysed(turned, same, 600, maximise=True)[0]
    named = [found.culprit and found.culprit.variable for found in (one, other)]
    return {
        "the idle variable is named": "d" in named
        or any(one.scattered_by(n).variable == "d" for n in range(3)),
        "the findings differ": (one.kind, named[0], set(one.failing))
        != (other.kind, named[1], set(other.failing))
        or abs(other.loss / one.loss / 1000 - 1) > 0.02,
    }


if __name__ == "__main__":
    results = [faults(seed) for seed in range(100, 100 + int(sys.argv[1] if sys.argv[1:] else 8))]
    for what in results[0]:
        print(f"{what}: {sum(each[what] for each in results)} of {len(results)}")
