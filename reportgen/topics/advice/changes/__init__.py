"""What should be changed, and did that help?

Its rows come from `pipeline.experiments`, since they rest on runs that are not the pair's own.
"""

from reportgen.topics.advice.changes.findings import Advice, Suggestions
from reportgen.topics.topic import PairTopic

TOPIC = PairTopic(
    package=__name__,
    stored_as="advice",
    shapes=("plain", "order"),
    version=2,
    compute=lambda inputs: None,
    finding_types=(Advice, Suggestions),
)
