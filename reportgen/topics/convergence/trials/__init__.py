"""What was tried, and what was the best of it?"""

from reportgen.topics.convergence.trials.compute import compute, tables
from reportgen.topics.convergence.trials.findings import Best, Sampling, Shifts, findings
from reportgen.topics.topic import PairTopic, has_solution

TOPIC = PairTopic(
    package=__name__,
    version=6,
    applies=has_solution,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(Best, Sampling, Shifts),
    fills={"variables": ("variable", "constant")},
)
