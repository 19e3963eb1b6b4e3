"""One run of SciPy's differential evolution, explained from its record alone."""

from planted import HIGH, LOW, NAMES, cost
from scipy.optimize import differential_evolution

import reportgen

recorder = reportgen.Recorder(variables=NAMES, problem="planted")
differential_evolution(
    cost, [(LOW, HIGH)] * len(NAMES), popsize=5, maxiter=30, rng=1, callback=recorder.scipy()
)
print(reportgen.explain(recorder, out="report"))
