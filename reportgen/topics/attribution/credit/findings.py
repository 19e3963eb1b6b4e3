"""What may be said of each span's gain."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from reportgen.numerics.resampling import Estimate
from reportgen.topics.attribution.credit.spans import Credit, SpanCredit
from reportgen.topics.attribution.credit.verdict import FEW_RECOVERED, NOTABLE_SHARE, Kind, Reason
from reportgen.topics.finding import Finding
from reportgen.topics.subject import Subject
from reportgen.topics.topic import Inputs
from reportgen.topics.trajectory import path
from reportgen.topics.travel import travels

WORSE = -0.005  # a smaller loss is printed as 0%
NEAR_CUT = 0.05  # around FEW_RECOVERED, where `few` and `spread` are worded alike
OFFSET = 0.1  # shares further outside 0 to 1 cancel each other

Effect = Literal["gain", "worse", "worse_on_average"]


def effect_of(recovered: Estimate | None) -> Effect | None:
    """What moving only some variables does."""
    if recovered is None:
        return None
    if recovered.value >= WORSE:
        return "gain"
    return "worse_on_average" if recovered.high is not None and recovered.high > 0 else "worse"


@dataclass(frozen=True, kw_only=True)
class Attribution(Finding):
    """Who earned a gain. Its `variables` are the drivers."""

    kind: Kind
    reason: Reason | None
    runs: int
    recovered: Estimate | None
    tested: int
    contributors: tuple[str, ...]
    infeasible: int
    unseen_constraints: bool
    contributor_shares: tuple[float, ...] = ()
    foremost: tuple[str, ...] = ()
    largest_share: float | None = None
    smallest_share: float | None = None
    method: Literal["objective", "surrogate"] | None = None

    @staticmethod
    def facts(span: SpanCredit, subject: Subject) -> dict[str, Any]:
        verdict, shares = span.verdict, [share.value for share in span.verdict.shares]
        return {key: getattr(verdict, key) for key in ("kind", "reason", "runs", "recovered", "tested")} | {
            "variables": subject.names(verdict.drivers),
            "contributors": subject.names(verdict.contributors),
            "contributor_shares": tuple(shares[j] for j in verdict.contributors),
            "foremost": subject.names(j for j in verdict.drivers if shares[j] >= NOTABLE_SHARE),
            "largest_share": max(shares, default=None),
            "smallest_share": min(shares, default=None),
            "infeasible": span.infeasible,
            "method": span.method,
        }

    @property
    def ignores_constraints(self) -> bool:
        return self.kind != "unclear" and bool(self.infeasible or self.unseen_constraints)

    @property
    def has_plain_shares(self) -> bool:
        """They can be read as parts of a whole, and rest on valid solutions."""
        is_offset = (self.largest_share or 0) > 1 + OFFSET or (self.smallest_share or 0) < -OFFSET
        return self.kind in ("few", "spread") and not (is_offset or self.ignores_constraints)

    @property
    def is_near_cut(self) -> bool:
        share = self.recovered.value if self.recovered and self.has_plain_shares else 0
        return abs(share - FEW_RECOVERED) < NEAR_CUT


@dataclass(frozen=True, kw_only=True)
class CreditFinding(Attribution):
    topic = "credit"
    order = 40

    gaining_runs: int
    held_out: bool
    interaction: float | None
    pairs: tuple[tuple[str, ...], ...]
    rose: tuple[str, ...]
    fell: tuple[str, ...]
    dependent: tuple[str, ...]
    outsized: int


def findings(credit: Credit, inputs: Inputs) -> Iterator[Finding]:
    if not inputs.result(path.TOPIC).shapes:
        return
    names, directions = inputs.subject.names, [t.direction for t in travels(inputs)]
    for span in credit.spans:
        verdict, ways = span.verdict, directions if span is credit.whole else []
        yield CreditFinding(
            **Attribution.facts(span, inputs.subject),
            from_threshold=span.from_threshold,
            threshold=span.threshold,
            gaining_runs=span.gaining_runs,
            held_out=verdict.held_out,
            interaction=verdict.interaction,
            pairs=tuple(names((p.first, p.second)) for p in verdict.interplay if p.named),
            rose=names(j for j, way in enumerate(ways) if way == "up"),
            fell=names(j for j, way in enumerate(ways) if way == "down"),
            unseen_constraints=credit.unseen_constraints,
            dependent=names(span.dependent),
            outsized=verdict.outsized,
        )
