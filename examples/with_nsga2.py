"""Five runs of pymoo's NSGA-II on its welded beam, explained with the problem's functions for checks."""

from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.optimize import minimize
from pymoo.problems import get_problem

import reportgen

problem = get_problem("welded_beam")
recorder = reportgen.Recorder(
    variables=["weld size", "weld length", "beam height", "beam width"],
    objectives=["cost", "deflection"],
    constraint_names=["shear", "bending", "weld fits", "buckling"],
)
for seed in range(5):
    minimize(problem, NSGA2(pop_size=60), ("n_gen", 80), seed=seed, callback=recorder.pymoo())
explanation = reportgen.explain(
    recorder,
    objective=lambda x: problem.evaluate(x, return_values_of=["F"]),
    constraint_function=lambda x: problem.evaluate(x, return_values_of=["G"]),
    vectorised=True,
    out="report",
)
print(explanation)
