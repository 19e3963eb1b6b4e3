"""Had each run finished, and if not, what was wrong?"""

from reportgen.topics.convergence.diagnosis.compute import compute, tables
from reportgen.topics.convergence.diagnosis.findings import DiagnosisFinding, findings
from reportgen.topics.convergence.diagnosis.vitals import Vitals
from reportgen.topics.solution import limits, settling
from reportgen.topics.topic import PairTopic

TOPIC = PairTopic(
    package=__name__,
    shapes=("plain", "order"),
    version=5,
    needs=(settling.TOPIC, limits.TOPIC),
    gatherer=Vitals,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(DiagnosisFinding,),
)
