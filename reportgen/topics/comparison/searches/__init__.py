"""How do the algorithms' searches on a problem differ?"""

from reportgen.topics.comparison.searches.compute import compute, tables
from reportgen.topics.comparison.searches.findings import Earners, Leaders, Unused, findings
from reportgen.topics.topic import ProblemTopic

TOPIC = ProblemTopic(
    package=__name__,
    version=3,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(Earners, Leaders, Unused),
)
