"""Which constraints and bounds hold the best solution, and what would relaxing each buy?"""

from reportgen.topics.solution import settling
from reportgen.topics.solution.limits.compute import applies, compute, tables
from reportgen.topics.solution.limits.findings import HurdleFinding, LimitsFinding, findings
from reportgen.topics.topic import PairTopic

TOPIC = PairTopic(
    package=__name__,
    version=4,
    needs=(settling.TOPIC,),
    applies=applies,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(LimitsFinding, HurdleFinding),
)
