"""Which constraints and bounds hold the best solution, and what would relaxing each buy?"""

from reportgen.topics.solution import settling
from reportgen.topics.solution.limits.compute import applies, compute, tables
from reportgen.topics.solution.limits.findings import HurdleFinding, LimitsFinding, findings
from reportgen.topics.topic import PairTopic

TOPIC = PairTopic(
    package=__name__,
    version=1,
    place=105,
    needs=(settling.TOPIC,),
    applies=applies,
    allowance=1.0,  # it spends about 20 evaluations a variable for each limit that binds
    reserve=lambda summaries: 0.35 if summaries.is_constrained else 0.05,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(LimitsFinding, HurdleFinding),
)
