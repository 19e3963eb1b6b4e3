"""Any optimiser, recorded by watching its objective. Here it is SciPy's dual annealing."""

from planted import HIGH, LOW, NAMES, cost
from scipy.optimize import dual_annealing

import reportgen

recorder = reportgen.Recorder(variables=NAMES, algorithm="annealing", problem="planted")
dual_annealing(recorder.watch(cost), [(LOW, HIGH)] * len(NAMES), maxfun=400, no_local_search=True, rng=1)
print(reportgen.explain(recorder, out="report"))
