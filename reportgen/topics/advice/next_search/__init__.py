"""Where may the optimum still lie, and which trials should come next?"""

from reportgen.topics.advice.next_search.compute import applies, compute, tables
from reportgen.topics.advice.next_search.findings import Edges, NextSpace, findings
from reportgen.topics.attribution import importance
from reportgen.topics.convergence import trials
from reportgen.topics.solution import robustness
from reportgen.topics.topic import PairTopic

TOPIC = PairTopic(
    package=__name__,
    version=5,
    needs=(trials.TOPIC, importance.TOPIC, robustness.TOPIC),
    applies=applies,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(NextSpace, Edges),
)
