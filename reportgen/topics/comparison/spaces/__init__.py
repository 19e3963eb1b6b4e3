"""What differs between the search spaces of studies of one objective, and did it pay?"""

from reportgen.topics.comparison.spaces.compute import SpaceChange, compute
from reportgen.topics.topic import ProblemTopic

TOPIC = ProblemTopic(
    package=__name__,
    version=1,
    compute=compute,
    findings=lambda found, inputs: found,
    finding_types=(SpaceChange,),
)
