"""Did the runs end in one place or in several?"""

from reportgen.topics.attribution import credit, importance
from reportgen.topics.solution import settling
from reportgen.topics.solution.endings.compute import compute, tables
from reportgen.topics.solution.endings.findings import EndingFinding, findings
from reportgen.topics.solution.endings.members import Members
from reportgen.topics.topic import PairTopic, has_solution

TOPIC = PairTopic(
    package=__name__,
    version=6,
    needs=(credit.TOPIC, settling.TOPIC, importance.TOPIC),
    applies=has_solution,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(EndingFinding, Members),
    fills={"runs": ("run", "ending")},
)
