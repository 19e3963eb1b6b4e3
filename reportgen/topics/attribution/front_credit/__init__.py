"""Which variables earned the advance at each end of the front, and in its middle?"""

from reportgen.topics.attribution.front_credit.compute import Moves, ViewCredit, compute, findings, tables
from reportgen.topics.topic import PairTopic, has_solution

TOPIC = PairTopic(
    package=__name__,
    version=3,
    shapes=("front",),
    applies=has_solution,
    gatherer=Moves,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(ViewCredit,),
)
