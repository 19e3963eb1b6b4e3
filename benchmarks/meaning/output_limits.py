"""How often "is at its limit; so much more would save so much" is false, against a closed form.

python benchmarks/meaning/output_limits.py [FIRST_SEED] [PROBLEMS]
"""

import sys
from collections import Counter

import numpy as np

from reportgen.core.outputs import from_texts
from reportgen.core.study import AlgorithmSpec, Pair, ProblemSpec
from reportgen.core.variables import numbered
from reportgen.optimise.engines import optimise
from reportgen.problems.outputs import Outputs
from reportgen.problems.own import OwnObjective
from reportgen.study.algorithms import default_options
from reportgen.topics.analysis import analyse
from reportgen.topics.solution import limits
from reportgen.topics.subject import Subject

WRONG = 0.05  # of the true saving, which is printed in two digits


def judged(seed: int) -> Counter:
    """The least a + c·b under a limit on K / (a·b), and one on a that binds in about half the problems."""
    generator = np.random.default_rng(seed)
    c, area, lean = generator.uniform([0.5, 4, 0.7], [2, 16, 1.3])
    stress, per_length = 10 ** generator.uniform(-6, 9, 2)
    stated = {"stress": stress, "frequency": lean * np.sqrt(c * area) * per_length}

    def simulate(x):
        a, b = x.T
        return {"mass": a + c * b, "stress": area * stress / (a * b), "frequency": a * per_length}

    def lightest(stress_step=0.0, frequency_step=0.0):
        product = c * area * stress / (stress + stress_step)
        a = max(np.sqrt(product), (stated["frequency"] - frequency_step) / per_length)
        return a + product / a

    held = from_texts({"stress": {"max": stress}, "frequency": {"min": stated["frequency"]}}, ())[0]
    variables, kind = numbered(2, "real", 0.5, 20), ("de", "ga")[seed % 2]
    objective = OwnObjective(simulate, variables, vectorised=True, outputs=Outputs(("mass",), held, True))
    problem = ProblemSpec("bar", "objective", "", variables)
    pair = Pair(AlgorithmSpec(kind, kind, default_options(kind)), problem, 2, 60, 20, seed, "batched")
    subject = Subject(optimise(pair, objective, range(2)), 2, 60, variables, objective=objective, limits=held)
    *_, answer = analyse(subject, [limits.TOPIC])
    tally = Counter(problems=1, active=1 + int(lean > 1))
    for limit in next(iter(answer.findings())).named:
        tally.update(named=1, not_active=int(limit.name != "stress" and lean <= 1))
        if limit.saving:
            true = lightest() - lightest(**{f"{limit.name}_step": limit.step})
            tally.update(savings=1, wrong_savings=int(abs(limit.saving - true) > WRONG * true))
    return tally


if __name__ == "__main__":
    first, problems = map(int, sys.argv[1:] or (1000, 200))
    total = Counter()
    for seed in range(first, first + problems):
        total.update(judged(seed))
    print(dict(total))
