"""Did the runs end in one place or in several?"""

from reportgen.topics import influence
from reportgen.topics.attribution import credit
from reportgen.topics.solution import settling
from reportgen.topics.solution.endings.compute import compute, tables
from reportgen.topics.solution.endings.findings import EndingFinding, findings
from reportgen.topics.topic import PairTopic, has_solution

TOPIC = PairTopic(
    package=__name__,
    version=3,
    place=700,
    needs=(credit.TOPIC, settling.TOPIC, influence.TOPIC),
    applies=has_solution,
    allowance=1.0,  # it spends at most 25 evaluations
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(EndingFinding,),
    fills={"runs": ("run", "ending")},
)
