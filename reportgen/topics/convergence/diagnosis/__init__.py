"""Had each run finished, and if not, what was wrong?"""

from reportgen.topics.convergence.diagnosis.compute import compute, tables
from reportgen.topics.convergence.diagnosis.findings import DiagnosisFinding, findings
from reportgen.topics.convergence.diagnosis.vitals import Vitals
from reportgen.topics.solution import limits, settling
from reportgen.topics.topic import PairTopic

TOPIC = PairTopic(
    package=__name__,
    shapes=("plain", "order"),
    version=1,
    place=110,
    needs=(settling.TOPIC, limits.TOPIC),
    gatherer=Vitals,
    allowance=0.6,  # it spends about 10 evaluations a variable on each run that may have finished
    reserve=lambda summaries: 0.15,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(DiagnosisFinding,),
)
