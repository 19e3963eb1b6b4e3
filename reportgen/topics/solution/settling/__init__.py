"""Where did each variable end, when did it get there, and how far can it move?"""

from reportgen.topics.attribution import credit
from reportgen.topics.solution.settling.compute import compute, tables
from reportgen.topics.solution.settling.settle import SettlingTimes
from reportgen.topics.topic import PairTopic, has_solution

TOPIC = PairTopic(
    package=__name__,
    version=4,
    needs=(credit.TOPIC,),
    applies=has_solution,
    gatherer=SettlingTimes,
    compute=compute,
    tables=tables,
    fills={"pairs": ("problem", "tolerance")},
)
