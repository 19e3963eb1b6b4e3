"""The variables that the fitness responded to, and those that it never did."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from reportgen.topics.finding import Finding
from reportgen.topics.influence.compute import Influence
from reportgen.topics.topic import Inputs


@dataclass(frozen=True, kw_only=True)
class InfluenceFinding(Finding):
    topic = "influence"
    order = 50

    kind: Literal["named", "inert"]
    share: float
    inert: tuple[str, ...]


def findings(found: Influence | None, inputs: Inputs) -> Iterator[Finding]:
    if found and (found.named or found.inert):
        yield InfluenceFinding(
            kind="named" if found.named else "inert",
            variables=inputs.subject.names(found.named),
            share=float(found.shares[list(found.named)].sum()),
            inert=inputs.subject.names(found.inert),
        )
