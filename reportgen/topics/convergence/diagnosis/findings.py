"""The state of most runs, with its evidence."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.topics.convergence.diagnosis.compute import Case, Diagnosis, Evidence, State
from reportgen.topics.convergence.diagnosis.trend import Kind
from reportgen.topics.convergence.diagnosis.vitals import Vitals
from reportgen.topics.finding import Finding
from reportgen.topics.solution import settling
from reportgen.topics.topic import Inputs

LARGE = 0.2  # of the runs
SHORTER = 0.75  # of the budget: a smaller saving is not worth telling
STRENGTH = (None, "local_search", "other_runs", "optimum")


@dataclass(frozen=True)
class Group:
    """The runs in one state."""

    state: State
    runs: int
    trend: Kind  # the commonest; but too_short or unseen if any is, and its state is unknown
    evidence: Evidence | None  # the weakest

    @property
    def is_judged(self) -> bool:
        return self.state != "unknown" or self.trend == "level"


@dataclass(frozen=True, kw_only=True)
class DiagnosisFinding(Finding):
    topic = "diagnosis"

    kind: State  # the commonest. Its `variables` are idle: they make no difference over their whole range
    groups: tuple[Group, ...]  # the largest first
    runs: int
    tolerance: float
    wasted: int
    evaluations: int
    stops: tuple[tuple[str, int], ...]  # of the runs that ended before their budget did
    was_checked: bool
    by_trial: bool
    misses_optimum: bool  # one is known, and no run reached it
    changed_at_once: float | None  # the share of a new solution's real variables
    changed_by_run: tuple[float, ...] = ()  # that share in each of the first runs
    enough: int | None = None  # the generations in which every run came within the tolerance of its end

    def tells(self, group: Group) -> bool:
        """Whether single trials would still gain is for the forecast to say."""
        return group.is_judged and not (self.by_trial and group.state in ("improving", "unknown"))

    def large_groups(self) -> tuple[Group, ...]:
        """The largest, and the next if an account without it would mislead."""
        second = [g for g in self.groups[1:2] if g.runs >= LARGE * self.runs and self.tells(g)]
        return (self.groups[0], *second)

    @property
    def wastes_much(self) -> bool:
        return self.kind != "improving" and 4 * self.wasted >= self.evaluations


def findings(found: Diagnosis, inputs: Inputs) -> Iterator[Finding]:
    if not (cases := found.cases):
        return
    groups = grouped(cases)
    novelty = inputs.gathered(Vitals).novelty
    rooms = () if inputs.subject.ordering else inputs.result(settling.TOPIC).leeway
    stops = Counter(case.stop for case in cases if case.stop and case.stop not in ("budget", "solved"))
    enough = 1 + max(case.trend.level_from for case in cases)
    is_over = all(case.state == "finished" or case.trend.kind == "level" for case in cases)
    longest = max(run.generations for run in inputs.summaries.facts)
    yield DiagnosisFinding(
        kind=groups[0].state,
        variables=inputs.subject.names(
            j for j, room in enumerate(rooms) if room.is_free and _has_range(j, inputs)
        ),
        groups=groups,
        runs=len(cases),
        tolerance=found.tolerance,
        wasted=sum(case.wasted for case in cases),
        evaluations=sum(case.evaluations for case in cases),
        stops=tuple(stops.most_common()),
        was_checked=found.was_checked,
        by_trial=inputs.subject.by_trial,
        misses_optimum=misses_optimum(cases, inputs),
        changed_at_once=float(np.mean(novelty)) if novelty else None,
        changed_by_run=tuple(novelty),
        enough=enough if is_over and enough <= SHORTER * longest else None,
    )


def grouped(cases: Sequence[Case]) -> tuple[Group, ...]:
    """The largest first."""
    states = Counter(case.state for case in cases)
    order = sorted(states, key=lambda state: (-states[state], state == "unknown", state))
    return tuple(_group([case for case in cases if case.state == state]) for state in order)


def misses_optimum(cases: Sequence[Case], inputs: Inputs) -> bool:
    return inputs.subject.optimum is not None and all(case.evidence != "optimum" for case in cases)


def _has_range(j: int, inputs: Inputs) -> bool:
    return inputs.subject.variables[j].kind == "real" and inputs.summaries.width[j] > 0


def _group(cases: Sequence[Case]) -> Group:
    state, trends = cases[0].state, Counter(case.trend.kind for case in cases)
    unjudged = [kind for kind in trends if state == "unknown" and kind in ("too_short", "unseen")]
    trend = min(unjudged) if unjudged else trends.most_common(1)[0][0]
    return Group(state, len(cases), trend, min((case.evidence for case in cases), key=STRENGTH.index))
