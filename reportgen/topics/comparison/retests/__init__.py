"""What does each run's best solution give afresh, where the objective is noisy?"""

from reportgen.topics.comparison.retests.compute import applies, compute, tables
from reportgen.topics.topic import PairTopic

TOPIC = PairTopic(
    package=__name__, version=1, shapes=("plain", "order"), applies=applies, compute=compute, tables=tables
)
