"""Does an algorithm prefer some places when the objective prefers none?

Its rows come from `pipeline.experiments`.
"""

from reportgen.topics.topic import Topic

TOPIC = Topic(package=__name__, version=1)
