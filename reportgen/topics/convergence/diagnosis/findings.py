"""The state of most runs, with its evidence."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.topics.convergence.diagnosis.compute import Case, Diagnosis, Evidence, State
from reportgen.topics.convergence.diagnosis.vitals import Vitals
from reportgen.topics.finding import Finding
from reportgen.topics.solution import settling
from reportgen.topics.topic import Inputs

LARGE = 0.2  # of the runs


@dataclass(frozen=True)
class Group:
    """The runs in one state. Its figures are their medians."""

    state: State
    runs: int
    trend: Literal["falling", "lone_steps", "level", "too_short"]  # the commonest, like the evidence
    evidence: Evidence | None
    level_from: int
    stretch: int
    late_gain: float
    shortfall: float
    spread: float | None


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
    is_constrained: bool
    misses_optimum: bool  # one is known, and no run reached it
    changed_at_once: float | None  # the share of a new solution's real variables

    enough: int | None = None  # the generations within which every run came within the tolerance of its end

    def large_groups(self) -> tuple[Group, ...]:
        """The largest, and the next if an account without it would mislead."""
        return self.groups[: 1 + (len(self.groups) > 1 and self.groups[1].runs >= LARGE * self.runs)]

    @property
    def is_done(self) -> bool:
        return self.kind == "finished" and len(self.large_groups()) == 1 and not self.misses_optimum

    @property
    def wastes_much(self) -> bool:
        return self.kind != "improving" and 4 * self.wasted >= self.evaluations


def findings(found: Diagnosis, inputs: Inputs) -> Iterator[Finding]:
    if not (cases := found.cases):
        return
    states = Counter(case.state for case in cases)
    order = sorted(states, key=lambda state: (-states[state], state == "unknown", state))
    novelty, rooms = (
        inputs.gathered(Vitals).novelty,
        () if inputs.subject.ordering else inputs.result(settling.TOPIC).leeway,
    )
    yield DiagnosisFinding(
        kind=order[0],
        variables=inputs.subject.names(
            j for j, room in enumerate(rooms) if room.is_free and _has_range(j, inputs)
        ),
        groups=tuple(_group([case for case in cases if case.state == state]) for state in order),
        runs=len(cases),
        tolerance=found.tolerance,
        wasted=sum(case.wasted for case in cases),
        evaluations=sum(case.evaluations for case in cases),
        stops=tuple(
            Counter(case.stop for case in cases if case.stop and case.stop != "budget").most_common()
        ),
        was_checked=found.was_checked,
        by_trial=inputs.subject.by_trial,
        is_constrained=inputs.summaries.is_constrained,
        misses_optimum=inputs.subject.optimum is not None and all(c.evidence != "optimum" for c in cases),
        changed_at_once=float(np.mean(novelty)) if novelty else None,
    )


def _has_range(j: int, inputs: Inputs) -> bool:
    return inputs.subject.variables[j].kind == "real" and inputs.summaries.width[j] > 0


def _group(cases: Sequence[Case]) -> Group:
    spreads = [case.spread for case in cases if case.spread is not None]
    evidence = Counter(case.evidence for case in cases).most_common(1)[0][0]
    return Group(
        state=cases[0].state,
        runs=len(cases),
        trend=Counter(case.trend.kind for case in cases).most_common(1)[0][0],
        evidence=evidence,
        level_from=int(np.ceil(np.median([case.trend.level_from for case in cases]))),
        stretch=int(np.median([case.trend.stretch for case in cases])),
        late_gain=float(np.median([case.trend.gain for case in cases])),
        shortfall=float(np.median([case.shortfall for case in cases if case.evidence == evidence])),
        spread=float(np.median(spreads)) if spreads else None,
    )
