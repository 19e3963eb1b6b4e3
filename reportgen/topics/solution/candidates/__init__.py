"""Is the best real? Which design to recommend, what to expect of it, and which others tie with it."""

from reportgen.topics.solution.candidates.calls import Race
from reportgen.topics.solution.candidates.compute import applies, compute
from reportgen.topics.solution.candidates.findings import (
    Baseline,
    Duplicates,
    Noise,
    Recommended,
    Ties,
    findings,
)
from reportgen.topics.solution.candidates.tables import tables
from reportgen.topics.topic import PairTopic

TOPIC = PairTopic(
    package=__name__,
    version=3,
    applies=applies,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(Noise, Recommended, Ties, Baseline, Duplicates, Race),
)
