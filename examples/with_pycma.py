"""pycma's ask-and-tell loop, with a line that records each generation."""

import cma
from planted import NAMES, cost

import reportgen

recorder = reportgen.Recorder(variables=NAMES, algorithm="CMA-ES", problem="planted")
strategy = cma.CMAEvolutionStrategy([0.0] * len(NAMES), 1.0, {"seed": 1, "maxiter": 60, "verbose": -9})
while not strategy.stop():
    solutions = strategy.ask()
    costs = [cost(solution) for solution in solutions]
    strategy.tell(solutions, costs)
    recorder.record(solutions, costs)
print(reportgen.explain(recorder, out="report"))
