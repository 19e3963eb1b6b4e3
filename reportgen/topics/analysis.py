"""Working out topics for one pair."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from reportgen.core.containment import Contained
from reportgen.core.runs import Data
from reportgen.topics.attribution import importance
from reportgen.topics.budget import allowance
from reportgen.topics.convergence import trials
from reportgen.topics.finding import Finding
from reportgen.topics.meter import Meter
from reportgen.topics.objective_space import ObjectiveSpace, Scalarised
from reportgen.topics.ordering import AsLinks, Ordering
from reportgen.topics.registry import PAIR_TOPICS
from reportgen.topics.repeated_designs import Averaged, noisy_pool
from reportgen.topics.sampling import is_small, sampling_pattern
from reportgen.topics.subject import Subject
from reportgen.topics.summary import Gatherer, RunView, summarise
from reportgen.topics.topic import Inputs, PairTopic, Shared, Tables

R = TypeVar("R")
AS_ONE = (trials.TOPIC, importance.TOPIC)  # what is asked of objectives that agree


@dataclass(frozen=True)
class TopicResult(Generic[R]):
    topic: PairTopic[R]
    inputs: Inputs
    result: R | None  # None where the topic does not apply
    failed: bool = False  # it raised, or one that it needs did

    @property
    def evaluations(self) -> int:
        return self.inputs.meter.spent if self.inputs.meter else 0

    def tables(self) -> Tables:
        return () if self.result is None else self.topic.tables(self.result, self.inputs)

    def findings(self) -> list[Finding]:
        found = () if self.result is None else self.topic.findings(self.result, self.inputs)
        return [finding.checked() for finding in found]


class _Gathering(Gatherer):
    """A topic's gatherer, whose failure does not end the pass for the others."""

    def __init__(self, subject: Subject, kind: type[Gatherer], block: Contained) -> None:
        self._block, self.own = block, None
        with block:
            self.own = kind(subject)

    def add(self, run: RunView) -> None:
        if self.own and not self._block.failed:
            with self._block:
                self.own.add(run)


def with_needs(topics: Iterable[PairTopic[Any]]) -> list[PairTopic[Any]]:
    """These and all that they rest on, in the registry's order."""
    wanted = set(topics)
    for topic in reversed(PAIR_TOPICS):
        if topic in wanted:
            wanted.update(topic.needs)
    return [topic for topic in PAIR_TOPICS if topic in wanted]


def _as_one(recorded: Subject, shared: Shared) -> Shared | None:
    """A log whose objectives agree, with the first of them as its fitness."""
    subject = shared.subject
    is_log = is_small(subject) and not (subject.objective or subject.misses_objective)
    if not (is_log and subject.space and subject.space.agrees(recorded.runs)):
        return None
    plain = replace(recorded, objectives=(), data=subject.data)
    as_one = Shared(plain, summarise(plain))
    as_one.sampling_pattern = shared.sampling_pattern
    return as_one


def _unaveraged(subject: Subject, recorded: Subject) -> Subject:
    """Among means, a design's tests would pass for a search that stays where it is."""
    space = subject.space
    return (
        replace(subject, runs=Scalarised(recorded.runs, space, space.middle))
        if space and space.pool
        else subject
    )


def analyse(
    subject: Subject,
    topics: Iterable[PairTopic[Any]] = PAIR_TOPICS,
    spent: Mapping[str, int] | None = None,
    label: str = "a pair",
) -> Iterator[TopicResult[Any]]:
    """The answers of `topics` and their needs. `spent` holds the stored evaluations of the other topics."""
    chosen = with_needs(topics)
    recorded = subject
    if subject.objectives:
        pool = noisy_pool(subject.runs) if subject.variables and subject.count else None
        runs = Averaged(subject.runs) if pool else subject.runs
        space = ObjectiveSpace.of(runs, subject.objectives, pool)
        subject = replace(subject, space=space, runs=Scalarised(runs, space, space.middle), maximise=False)
    elif subject.shape == "order":
        ordering = Ordering.of(
            subject.runs, subject.count, subject.variables[0].choices, subject.sign, subject.length
        )
        subject = replace(
            subject, ordering=ordering, runs=AsLinks(subject.runs, ordering), variables=ordering.bits
        )
    pattern = sampling_pattern(_unaveraged(subject, recorded))
    if subject.data in (None, "search"):
        in_time: Data = "curve" if subject.shape == "curve" else "search"
        subject = replace(subject, data=in_time if pattern.kind == "search" else "design")
    suited = [topic for topic in chosen if subject.shape in topic.shapes]
    blocks = {topic: Contained(f"the topic {topic.name} of {label}") for topic in chosen}
    gatherers = {t: _Gathering(subject, t.gatherer, blocks[t]) for t in suited if t.gatherer}
    shared = Shared(subject, summarise(subject, list(gatherers.values())))
    shared.sampling_pattern = pattern
    as_one = _as_one(recorded, shared) if set(chosen) & set(AS_ONE) else None
    left = math.inf if shared.budget is None else shared.budget
    results: dict[str, Any] = {}
    for topic in PAIR_TOPICS:
        if topic not in chosen:
            left -= (spent or {}).get(topic.name, 0)
            continue
        meter = None
        if subject.objective and topic.calls_objective and topic in suited:
            waiting = [t.name for t in PAIR_TOPICS[PAIR_TOPICS.index(topic) :] if subject.shape in t.shapes]
            most = allowance(left, waiting, subject, shared.summaries.is_constrained)
            meter = Meter(subject.objective, subject.maximise, most, subject.memo)
        needed = {need.name: results[need.name] for need in topic.needs}
        own = as_one if as_one and topic in AS_ONE else shared
        inputs = Inputs(own, needed, gatherers[topic].own if topic in gatherers else None, meter)
        results[topic.name], block = None, blocks[topic]
        if own.subject.shape in topic.shapes:
            block.failed |= any(blocks[need].failed for need in topic.needs)
            with block:
                if not block.failed and topic.applies(inputs):
                    results[topic.name] = topic.compute(inputs)
        answer = TopicResult(topic, inputs, results[topic.name], block.failed)
        left -= answer.evaluations
        yield answer
