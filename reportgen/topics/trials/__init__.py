"""What was tried, and what was the best of it?"""

from reportgen.topics.topic import PairTopic, has_solution
from reportgen.topics.trials.compute import compute, tables
from reportgen.topics.trials.findings import Best, Sampling, Shifts, TrialProgress, findings

TOPIC = PairTopic(
    package=__name__,
    version=1,
    place=110,
    applies=has_solution,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(Best, Sampling, TrialProgress, Shifts),
    fills={"variables": ("variable", "constant")},
)
