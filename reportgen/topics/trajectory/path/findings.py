"""The stretches in which another component described the population better than the first."""

from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.topics.finding import Finding
from reportgen.topics.topic import Inputs
from reportgen.topics.trajectory.path.shapes import SearchPath

SHOWN_STRETCHES = 4


@dataclass(frozen=True, kw_only=True)
class OvertakingFinding(Finding):
    topic = "overtaking"
    order = 60

    component: int
    first: int
    last: int


def findings(path: SearchPath, inputs: Inputs) -> Iterator[Finding]:
    longest = sorted(path.overtakings, key=lambda stretch: stretch.first - stretch.last)
    for stretch in sorted(longest[:SHOWN_STRETCHES], key=lambda stretch: stretch.first):
        yield OvertakingFinding(
            kind=stretch.leaders.kind,
            variables=inputs.subject.names(stretch.leaders.members),
            component=stretch.component,
            first=stretch.first,
            last=stretch.last,
        )
