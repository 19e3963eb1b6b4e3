"""What does the problem look like around the best solution?"""

from reportgen.topics import influence
from reportgen.topics.attribution import credit
from reportgen.topics.solution import settling
from reportgen.topics.solution.landscape.compute import FirstRun, compute, tables
from reportgen.topics.topic import PairTopic, has_solution

TOPIC = PairTopic(
    package=__name__,
    version=1,
    place=850,
    needs=(credit.TOPIC, settling.TOPIC, influence.TOPIC),
    applies=has_solution,
    gatherer=FirstRun,
    allowance=1.0,  # it spends at most 1,681 evaluations
    compute=compute,
    tables=tables,
)
