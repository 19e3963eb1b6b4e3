"""Which designs can a reader choose from, under limits of their own?"""

from reportgen.topics.solution.shortlist.compute import Offer, applies, compute, findings, tables
from reportgen.topics.topic import PairTopic

TOPIC = PairTopic(
    package=__name__,
    version=1,
    shapes=("front", "plain"),
    applies=applies,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(Offer,),
)
