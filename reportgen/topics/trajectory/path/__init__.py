"""Which variables shaped the search path? The BBOB paper's projection, windows and alignment."""

from reportgen.topics.topic import PairTopic
from reportgen.topics.trajectory.path.findings import OvertakingFinding, findings
from reportgen.topics.trajectory.path.gather import Projections
from reportgen.topics.trajectory.path.shapes import compute
from reportgen.topics.trajectory.path.tables import tables

TOPIC = PairTopic(
    package=__name__,
    shapes=("plain", "front", "order"),
    version=1,
    gatherer=Projections,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(OvertakingFinding,),
)
