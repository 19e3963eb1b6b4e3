"""Which links of a permutation do good solutions share, and what are they worth?"""

from reportgen.topics.permutations.links.compute import compute, tables
from reportgen.topics.permutations.links.findings import Backbone, BestOrder, Rearrangements, findings
from reportgen.topics.topic import PairTopic, has_solution

TOPIC = PairTopic(
    package=__name__,
    version=2,
    shapes=("order",),
    applies=has_solution,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(BestOrder, Backbone, Rearrangements),
)
