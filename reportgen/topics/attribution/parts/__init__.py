"""Where single variables do not explain the gain: do groups, directions or scales?"""

from reportgen.topics.attribution import credit
from reportgen.topics.attribution.parts.compute import applies, compute, tables
from reportgen.topics.attribution.parts.findings import Account, findings
from reportgen.topics.solution import settling
from reportgen.topics.topic import PairTopic

TOPIC = PairTopic(
    package=__name__,
    version=3,
    needs=(credit.TOPIC, settling.TOPIC),
    applies=applies,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(Account,),
)
