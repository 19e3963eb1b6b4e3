"""What do the solutions on a front have in common, what moves them along it, and what drives each objective?

Deb and Srinivasan (2006), Innovization: innovating design principles through optimization.
"""

from reportgen.topics.fronts import front
from reportgen.topics.fronts.rules.compute import applies, compute, tables
from reportgen.topics.fronts.rules.drivers import Drivers, Trend, Tried
from reportgen.topics.fronts.rules.findings import Roles, findings
from reportgen.topics.fronts.rules.statements import Stretch
from reportgen.topics.topic import PairTopic

TOPIC = PairTopic(
    package=__name__,
    version=5,
    shapes=("front",),
    needs=(front.TOPIC,),
    applies=applies,
    gatherer=Tried,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(Roles, Stretch, Trend, Drivers),
)
