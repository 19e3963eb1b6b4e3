"""How early could the winners be told, did the pruner cut one, and what would a stricter rule have saved?"""

from reportgen.topics.convergence.pruning.compute import Curves, applies, compute, tables
from reportgen.topics.convergence.pruning.findings import EarlyLead, PrunerCheck, StricterRule, findings
from reportgen.topics.topic import PairTopic

TOPIC: PairTopic[Curves] = PairTopic(
    package=__name__,
    version=2,
    applies=applies,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(EarlyLead, PrunerCheck, StricterRule),
)
