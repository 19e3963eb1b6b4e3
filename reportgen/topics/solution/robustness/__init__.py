"""How often does the best design pass as built, and which design passes as often as is wanted?"""

from reportgen.topics.attribution import credit
from reportgen.topics.fronts import front
from reportgen.topics.solution import candidates, settling
from reportgen.topics.solution.robustness.compute import applies, compute
from reportgen.topics.solution.robustness.findings import AsBuilt
from reportgen.topics.solution.robustness.tables import tables
from reportgen.topics.topic import PairTopic

TOPIC = PairTopic(
    package=__name__,
    version=2,
    shapes=("plain", "front"),
    needs=(credit.TOPIC, settling.TOPIC, candidates.TOPIC, front.TOPIC),
    applies=applies,
    compute=compute,
    tables=tables,
    findings=lambda found, inputs: [found],
    finding_types=(AsBuilt,),
)
