"""How many evaluations does each algorithm need to reach a target?"""

from reportgen.topics.comparison.runtimes.compute import compute, tables
from reportgen.topics.topic import ProblemTopic

TOPIC = ProblemTopic(
    package=__name__, shapes=("plain", "order", "curve"), version=1, compute=compute, tables=tables
)
