"""Which variables earned the gain?"""

from reportgen.topics.attribution.credit.findings import CreditFinding, findings
from reportgen.topics.attribution.credit.spans import compute
from reportgen.topics.attribution.credit.tables import tables
from reportgen.topics.topic import PairTopic
from reportgen.topics.trajectory import path

TOPIC = PairTopic(
    package=__name__,
    version=4,
    place=300,
    needs=(path.TOPIC,),
    allowance=1.0,  # each span takes a part of what is left, so some always remains
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(CreditFinding,),
)
