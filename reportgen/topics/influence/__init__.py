"""Which variables did the fitness respond to, whether or not a run had far to move them?"""

from reportgen.topics.attribution import credit
from reportgen.topics.influence.compute import EarlySolutions, compute, tables
from reportgen.topics.influence.findings import InfluenceFinding, findings
from reportgen.topics.topic import PairTopic, has_solution

TOPIC = PairTopic(
    package=__name__,
    version=1,
    place=400,
    needs=(credit.TOPIC,),
    applies=has_solution,
    gatherer=EarlySolutions,
    allowance=0.7,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(InfluenceFinding,),
    fills={"settling": ("variable", "influence")},
)
