"""What stands out in the whole study, what has changed, and what did the papers publish?"""

from reportgen.topics.topic import Topic

TOPIC = Topic(package=__name__, version=3)
