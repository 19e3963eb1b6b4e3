"""How do the algorithms' searches on a problem differ, and why did the beaten ones lose?"""

from reportgen.topics.comparison.searches.compute import compute, tables
from reportgen.topics.comparison.searches.findings import Anatomy, Earners, Leaders, Unused, findings
from reportgen.topics.comparison.searches.losses import Loss
from reportgen.topics.topic import ProblemTopic

TOPIC = ProblemTopic(
    package=__name__,
    shapes=("plain", "order"),
    version=5,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(Loss, Earners, Leaders, Unused, Anatomy),
)
