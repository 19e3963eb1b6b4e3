"""What does the problem look like around the best solution?"""

from reportgen.topics.attribution import credit, importance
from reportgen.topics.solution import settling
from reportgen.topics.solution.landscape.compute import FirstRun, compute, tables
from reportgen.topics.topic import PairTopic, has_solution

TOPIC = PairTopic(
    package=__name__,
    version=2,
    needs=(credit.TOPIC, settling.TOPIC, importance.TOPIC),
    applies=has_solution,
    gatherer=FirstRun,
    compute=compute,
    tables=tables,
)
