"""Which variables mattered, and where do their good values lie?"""

from reportgen.topics.attribution.importance.compute import compute, tables
from reportgen.topics.attribution.importance.findings import (
    GoodRanges,
    ImportanceFinding,
    LikelyResults,
    Together,
    findings,
)
from reportgen.topics.convergence import trials
from reportgen.topics.topic import PairTopic, has_solution

TOPIC = PairTopic(
    package=__name__,
    version=10,
    needs=(trials.TOPIC,),
    applies=has_solution,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(ImportanceFinding, LikelyResults, Together, GoodRanges),
)
