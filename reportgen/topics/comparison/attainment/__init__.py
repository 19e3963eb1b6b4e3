"""How do the algorithms' fronts compare, and where is each ahead?"""

from reportgen.topics.comparison.attainment.compute import Lead, compute, findings, tables
from reportgen.topics.topic import ProblemTopic

TOPIC = ProblemTopic(
    package=__name__,
    version=1,
    shapes=("front",),
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(Lead,),
)
