"""Each window's leaders on the path, checked against its gain."""

from dataclasses import dataclass
from typing import Literal

from reportgen.numerics.resampling import MIN_RUNS, Estimate
from reportgen.topics.attribution import credit
from reportgen.topics.attribution.credit.findings import Effect, effect_of
from reportgen.topics.attribution.credit.spans import Broken, SpanCredit
from reportgen.topics.finding import Finding
from reportgen.topics.topic import Inputs
from reportgen.topics.trajectory import learning, path
from reportgen.topics.trajectory.path.shapes import WindowShape

DROVE = 0.5  # the path's leaders "drove" a window only if moving them alone gives this much of its gain
EARNED = 0.01

Kind = Literal["drove", "shaped", "unchecked", "only", "named", "disagree", "tied", "still"]


@dataclass(frozen=True, kw_only=True)
class PathFinding(Finding):
    topic = "path"
    order = 30

    kind: Kind
    first: int
    last: int
    contenders: tuple[str, ...]
    recovered: Estimate | None
    idle: tuple[str, ...]
    arrived: tuple[str, ...]
    departed: tuple[str, ...]
    follows_named: bool
    component: int | None
    is_headline: bool
    broken: Broken | None = None  # behind `recovered`
    unseen_constraints: bool = False

    @property
    def effect(self) -> Effect | None:
        return effect_of(self.recovered)

    @property
    def recovers_half(self) -> bool:
        return self.recovered is not None and self.recovered.value >= DROVE


def compute(inputs: Inputs) -> tuple[PathFinding, ...]:
    shapes, spans = inputs.result(path.TOPIC).shapes, inputs.result(credit.TOPIC).spans
    return tuple(
        _finding(shape, shapes[index - 1] if index else None, spans[index + 1], inputs)
        for index, shape in enumerate(shapes)
    )


def _finding(shape: WindowShape, before: WindowShape | None, span: SpanCredit, inputs: Inputs) -> PathFinding:
    verdict = span.verdict
    names, pace = inputs.subject.names, inputs.result(learning.TOPIC).pace
    has_many_runs = len(inputs.summaries.runs) >= MIN_RUNS
    members = shape.leaders[0].members if shape.leaders else ()
    earlier = before.leaders[0].members if before and before.leaders else ()
    kind: Kind = shape.leaders[0].kind if shape.leaders else "still"
    idle = [j for j in members if verdict.shares and verdict.shares[j].value < EARNED]
    if len(inputs.subject.variables) == 1:
        kind = "only"
    elif inputs.shared.sampling_pattern.kind != "search" or (
        not has_many_runs and pace and pace.kind == "none"
    ):
        # A grid has no path; and in a few runs, a population that only jitters would get leaders.
        kind, members, earlier = "still", (), ()
    elif members and verdict.path_recovered is None:
        kind = "unchecked"
    elif members and (recovered := verdict.path_recovered):
        is_borne_out = recovered.value >= DROVE and (recovered.low is None or recovered.low > 0)
        kind = "drove" if is_borne_out and not idle else "shaped"
    return PathFinding(
        kind=kind,
        variables=names(members),
        from_threshold=shape.window.from_threshold,
        threshold=shape.window.threshold,
        first=shape.window.first,
        last=shape.window.last,
        contenders=names(shape.leaders[0].contenders if members else ()),
        recovered=verdict.path_recovered,
        idle=names(idle),
        arrived=names(j for j in members if j not in earlier),
        departed=names(j for j in earlier if j not in members),
        follows_named=bool(earlier),
        component=shape.best_component,
        # In a few runs, leaders that the check does not bear out are often mere drift.
        is_headline=kind == "drove" or (kind in ("shaped", "unchecked") and has_many_runs),
        broken=span.path_broken,
        unseen_constraints=inputs.result(credit.TOPIC).unseen_constraints,
    )
