"""How early could the winners be told, did the pruner cut one, and what would a stricter rule have saved?"""

from reportgen.topics.convergence.pruning.compute import compute, has_curves, tables
from reportgen.topics.convergence.pruning.findings import EarlyLead, PrunerCheck, StricterRule, findings
from reportgen.topics.topic import PairTopic, has_solution

TOPIC = PairTopic(
    package=__name__,
    version=1,
    applies=lambda inputs: has_solution(inputs) and has_curves(inputs),
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(EarlyLead, PrunerCheck, StricterRule),
)
