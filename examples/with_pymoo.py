"""Ten runs of pymoo's GA, explained with the objective for exact credit."""

from planted import HIGH, LOW, NAMES, cost
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.optimize import minimize
from pymoo.problems.functional import FunctionalProblem

import reportgen

problem = FunctionalProblem(len(NAMES), cost, xl=LOW, xu=HIGH)
recorder = reportgen.Recorder(variables=NAMES, problem="planted")
for seed in range(10):
    minimize(problem, GA(pop_size=20), ("n_gen", 25), seed=seed, callback=recorder.pymoo())
print(reportgen.explain(recorder, objective=cost, out="report"))
