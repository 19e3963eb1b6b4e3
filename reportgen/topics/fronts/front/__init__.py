"""What front did the runs find, where does it jump, had it stopped moving, and which designs stand for it?"""

from reportgen.topics.fronts.front.compute import compute, tables
from reportgen.topics.fronts.front.findings import FrontFinding, FrontProgress, Jump, Knee, findings
from reportgen.topics.fronts.front.history import History
from reportgen.topics.solution import shortlist
from reportgen.topics.topic import PairTopic, has_solution
from reportgen.topics.trajectory import path

TOPIC = PairTopic(
    package=__name__,
    version=5,
    shapes=("front",),
    needs=(path.TOPIC, shortlist.TOPIC),
    applies=has_solution,
    gatherer=History,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(FrontFinding, Knee, Jump, FrontProgress),
)
