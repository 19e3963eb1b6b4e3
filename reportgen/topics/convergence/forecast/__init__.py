"""Stop or go on: what would as many trials again gain?"""

from reportgen.topics.convergence import diagnosis
from reportgen.topics.convergence.forecast.findings import Forecast, tables
from reportgen.topics.convergence.forecast.leaders import Leaders
from reportgen.topics.convergence.forecast.verdict import applies, compute
from reportgen.topics.permutations import links
from reportgen.topics.solution import candidates, limits
from reportgen.topics.topic import PairTopic

TOPIC = PairTopic(
    package=__name__,
    shapes=("plain", "order", "curve"),
    version=4,
    needs=(limits.TOPIC, candidates.TOPIC, diagnosis.TOPIC, links.TOPIC),
    gatherer=Leaders,
    applies=applies,
    compute=compute,
    tables=tables,
    findings=lambda found, inputs: [found],
    finding_types=(Forecast,),
)
