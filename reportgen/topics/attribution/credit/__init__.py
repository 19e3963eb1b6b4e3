"""Which variables earned the gain?"""

from reportgen.topics.attribution.credit.findings import CreditFinding, findings
from reportgen.topics.attribution.credit.spans import compute
from reportgen.topics.attribution.credit.tables import tables
from reportgen.topics.topic import PairTopic
from reportgen.topics.trajectory import path

TOPIC = PairTopic(
    package=__name__,
    version=6,
    needs=(path.TOPIC,),
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(CreditFinding,),
)
