"""Each window's leaders on the path, checked against its gain."""

from dataclasses import dataclass
from typing import Literal

from reportgen.numerics.resampling import MIN_RUNS, Estimate
from reportgen.topics.attribution import credit
from reportgen.topics.attribution.credit.findings import Effect, effect_of
from reportgen.topics.attribution.credit.spans import SpanCredit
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
    recovered: Estimate | None  # by moving only its variables; None where that may break a constraint
    is_headline: bool

    @property
    def effect(self) -> Effect | None:
        return effect_of(self.recovered)


def compute(inputs: Inputs) -> tuple[PathFinding, ...]:
    shapes, spans = inputs.result(path.TOPIC).shapes, inputs.result(credit.TOPIC).spans
    return tuple(_finding(shape, span, inputs) for shape, span in zip(shapes, spans[1:], strict=False))


def _finding(shape: WindowShape, span: SpanCredit, inputs: Inputs) -> PathFinding:
    verdict = span.verdict
    may_break = span.path_broken or inputs.result(credit.TOPIC).unseen_constraints
    recovered = None if may_break else verdict.path_recovered
    names, pace = inputs.subject.names, inputs.result(learning.TOPIC).pace
    has_many_runs = len(inputs.summaries.runs) >= MIN_RUNS
    members = shape.leaders[0].members if shape.leaders else ()
    kind: Kind = shape.leaders[0].kind if shape.leaders else "still"
    idle = [j for j in members if verdict.shares and verdict.shares[j].value < EARNED]
    if len(inputs.subject.variables) == 1:
        kind = "only"
    elif inputs.shared.sampling_pattern.kind != "search" or (
        not has_many_runs and pace and pace.kind == "none"
    ):
        # A grid has no path; and in a few runs, a population that only jitters would get leaders.
        kind, members = "still", ()
    elif members and recovered is None:
        kind = "unchecked"
    elif members and recovered:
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
        recovered=recovered if members else None,
        # In a few runs, leaders that the check does not bear out are often mere drift.
        is_headline=kind == "drove" or (kind in ("shaped", "unchecked") and has_many_runs),
    )
