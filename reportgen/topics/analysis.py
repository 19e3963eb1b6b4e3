"""Working out topics for one pair."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from reportgen.topics.finding import Finding
from reportgen.topics.frame import Frame, Viewed
from reportgen.topics.meter import Meter
from reportgen.topics.ordering import AsLinks, Ordering
from reportgen.topics.registry import PAIR_TOPICS
from reportgen.topics.subject import Subject
from reportgen.topics.summary import summarise
from reportgen.topics.topic import Inputs, PairTopic, Shared, Tables

R = TypeVar("R")


@dataclass(frozen=True)
class Answer(Generic[R]):
    topic: PairTopic[R]
    inputs: Inputs
    result: R | None  # None where the topic does not apply

    @property
    def evaluations(self) -> int:
        return self.inputs.meter.spent if self.inputs.meter else 0

    def tables(self) -> Tables:
        return () if self.result is None else self.topic.tables(self.result, self.inputs)

    def findings(self) -> list[Finding]:
        return [] if self.result is None else list(self.topic.findings(self.result, self.inputs))


def with_needs(topics: Iterable[PairTopic[Any]]) -> list[PairTopic[Any]]:
    """These and all that they rest on, in the registry's order."""
    wanted = set(topics)
    for topic in reversed(PAIR_TOPICS):
        if topic in wanted:
            wanted.update(topic.needs)
    return [topic for topic in PAIR_TOPICS if topic in wanted]


def analyse(
    subject: Subject, topics: Iterable[PairTopic[Any]] = PAIR_TOPICS, spent: Mapping[str, int] | None = None
) -> Iterator[Answer[Any]]:
    """The answers of `topics` and their needs. `spent` holds the stored evaluations of the other topics."""
    chosen = with_needs(topics)
    if subject.objectives:
        frame = Frame.of(subject.runs, subject.objectives)
        subject = replace(
            subject, frame=frame, runs=Viewed(subject.runs, frame, frame.middle), maximise=False
        )
    elif subject.shape == "order":
        ordering = Ordering.of(
            subject.runs, subject.count, subject.variables[0].choices, subject.sign, subject.length
        )
        subject = replace(
            subject, ordering=ordering, runs=AsLinks(subject.runs, ordering), variables=ordering.bits
        )
    suited = [topic for topic in chosen if subject.shape in topic.shapes]
    gatherers = {topic: topic.gatherer(subject) for topic in suited if topic.gatherer}
    shared = Shared(subject, summarise(subject, list(gatherers.values())))
    left = math.inf if shared.budget is None else shared.budget
    results: dict[str, Any] = {}
    for topic in PAIR_TOPICS:
        if topic not in chosen:
            left -= (spent or {}).get(topic.name, 0)
            continue
        meter = None
        if subject.objective and topic.allowance:
            free = left - _reserved_after(topic, shared)
            meter = Meter(subject.objective, subject.maximise, max(0, free) * topic.allowance, subject.memo)
        needed = {need.name: results[need.name] for need in topic.needs}
        inputs = Inputs(shared, needed, gatherers.get(topic), meter)
        results[topic.name] = topic.compute(inputs) if topic in suited and topic.applies(inputs) else None
        answer = Answer(topic, inputs, results[topic.name])
        left -= answer.evaluations
        yield answer


def _reserved_after(topic: PairTopic[Any], shared: Shared) -> float:
    if not shared.subject.is_slow or shared.budget is None:
        return 0
    later = PAIR_TOPICS[PAIR_TOPICS.index(topic) + 1 :]
    return shared.budget * sum(
        other.reserve(shared.summaries) for other in later if shared.subject.shape in other.shapes
    )
