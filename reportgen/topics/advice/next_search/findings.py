"""Where to search next."""

from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.topics.advice.next_search.compute import NextSearch
from reportgen.topics.attribution import importance
from reportgen.topics.finding import Finding
from reportgen.topics.topic import Inputs


@dataclass(frozen=True)
class Narrowed:
    variable: str
    low: float
    high: float
    choices: tuple[float, ...]  # a choice is given as its index
    dropped: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class NextSpace(Finding):
    topic = "next_space"

    narrowed: tuple[Narrowed, ...]  # those that mattered most come first
    trials: int


@dataclass(frozen=True, kw_only=True)
class Edges(Finding):
    topic = "edges"

    lower: tuple[str, ...]
    upper: tuple[str, ...]


def findings(search: NextSearch, inputs: Inputs) -> Iterator[Finding]:
    subject, space = inputs.subject, search.space
    if not space:
        return
    named = [j for j in inputs.result(importance.TOPIC).weights.named if j in space]
    order = [*named, *sorted(space.keys() - set(named), key=lambda j: (space[j].share, j))]
    cut = [j for j in order if space[j].action in ("narrow", "fix")]
    yield NextSpace(
        kind="narrower" if cut else "same",
        variables=subject.names(cut),
        narrowed=tuple(
            Narrowed(
                subject.labels[j],
                space[j].low,
                space[j].high,
                space[j].values,
                tuple(n for n in range(len(subject.variables[j].choices)) if n not in space[j].values),
            )
            for j in cut
        ),
        trials=len(search.probes) + len(search.batch),
    )
    lower, upper = (subject.names(j for j in order if space[j].action == way) for way in ("lower", "raise"))
    if lower or upper:
        yield Edges(kind="found", variables=(*upper, *lower), lower=lower, upper=upper)
