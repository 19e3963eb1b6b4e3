"""Which algorithm did best on a problem?"""

from reportgen.topics.comparison.ranking.findings import Ranking, Selection, findings
from reportgen.topics.comparison.ranking.standing import compute
from reportgen.topics.comparison.ranking.tables import tables
from reportgen.topics.topic import EVERY_SHAPE, ProblemTopic

TOPIC = ProblemTopic(
    package=__name__,
    stored_as="comparison",
    shapes=EVERY_SHAPE,
    version=9,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(Ranking, Selection),
)
