"""How did the population learn? The bit-string paper's features, and groups of variables."""

from reportgen.topics.topic import PairTopic
from reportgen.topics.trajectory.learning.compute import Populations, compute, tables
from reportgen.topics.trajectory.learning.findings import (
    PaceFinding,
    ProbeFinding,
    StructureFinding,
    findings,
)

TOPIC = PairTopic(
    package=__name__,
    version=3,
    gatherer=Populations,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(PaceFinding, StructureFinding, ProbeFinding),
)
