"""What do the solutions on a front have in common, and what moves them along it?

Deb and Srinivasan (2006), Innovization: innovating design principles through optimization.
"""

from reportgen.topics.fronts import front
from reportgen.topics.fronts.rules.compute import applies, compute, tables
from reportgen.topics.fronts.rules.findings import Roles, Stretch, findings
from reportgen.topics.topic import PairTopic

TOPIC = PairTopic(
    package=__name__,
    version=3,
    shapes=("front",),
    needs=(front.TOPIC,),
    applies=applies,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(Roles, Stretch),
)
