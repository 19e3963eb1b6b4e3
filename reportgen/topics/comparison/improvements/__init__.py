"""At which evaluation did each run improve?"""

from reportgen.topics.comparison.improvements.compute import Improvements, tables
from reportgen.topics.topic import PairTopic

TOPIC = PairTopic(
    package=__name__,
    shapes=("plain", "order", "curve"),
    version=1,
    gatherer=Improvements,
    compute=lambda inputs: inputs.gathered(Improvements).rows,
    tables=tables,
)
