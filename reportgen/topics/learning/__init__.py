"""How did the population learn? The bit-string paper's features, and groups of variables."""

from reportgen.topics.learning.compute import Populations, compute, tables
from reportgen.topics.learning.findings import PaceFinding, ProbeFinding, StructureFinding, findings
from reportgen.topics.topic import PairTopic

TOPIC = PairTopic(
    package=__name__,
    version=3,
    place=600,
    gatherer=Populations,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(PaceFinding, StructureFinding, ProbeFinding),
)
