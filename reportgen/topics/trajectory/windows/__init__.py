"""Window by window, did the variables that led the path also earn the gain?"""

from reportgen.topics.attribution import credit
from reportgen.topics.topic import PairTopic
from reportgen.topics.trajectory import learning, path
from reportgen.topics.trajectory.windows.findings import PathFinding, compute

TOPIC = PairTopic(
    package=__name__,
    version=4,
    needs=(path.TOPIC, credit.TOPIC, learning.TOPIC),
    compute=compute,
    findings=lambda found, inputs: found,
    finding_types=(PathFinding,),
)
