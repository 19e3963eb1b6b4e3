"""Which of a grid's settings matter on a problem?"""

from reportgen.topics.comparison.settings.compute import compute, tables
from reportgen.topics.comparison.settings.findings import GridFinding
from reportgen.topics.topic import EVERY_SHAPE, ProblemTopic

TOPIC = ProblemTopic(
    package=__name__,
    shapes=EVERY_SHAPE,
    version=3,
    compute=compute,
    tables=tables,
    findings=lambda grids, inputs: [grid.finding for grid in grids],
    finding_types=(GridFinding,),
)
