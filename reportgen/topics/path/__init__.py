"""Which variables shaped the search path? The BBOB paper's projection, windows and alignment."""

from reportgen.topics.path.findings import OvertakingFinding, findings
from reportgen.topics.path.gather import Projections
from reportgen.topics.path.shapes import compute
from reportgen.topics.path.tables import tables
from reportgen.topics.topic import EVERY_SHAPE, PairTopic

TOPIC = PairTopic(
    package=__name__,
    shapes=EVERY_SHAPE,
    version=1,
    place=200,
    gatherer=Projections,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(OvertakingFinding,),
)
