"""What may be said of each span's gain."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from reportgen.numerics.resampling import Estimate
from reportgen.topics.attribution.credit.spans import Broken, Credit
from reportgen.topics.attribution.credit.verdict import FEW_RECOVERED, NOTABLE_SHARE, Kind, Reason
from reportgen.topics.finding import Finding
from reportgen.topics.topic import Inputs
from reportgen.topics.trajectory import path
from reportgen.topics.travel import travels

WORSE = -0.005  # a smaller loss is printed as 0%
DOMINANT = 0.6
NEAR_CUT = 0.05  # around FEW_RECOVERED, where `few` and `spread` are worded alike
OFFSET = 1.2  # a share this large is mostly cancelled by losses

Effect = Literal["gain", "worse", "worse_on_average"]


def effect_of(recovered: Estimate | None) -> Effect | None:
    """What moving only some variables does."""
    if recovered is None:
        return None
    if recovered.value >= WORSE:
        return "gain"
    return "worse_on_average" if recovered.high is not None and recovered.high > 0 else "worse"


@dataclass(frozen=True, kw_only=True)
class CreditFinding(Finding):
    topic = "credit"
    order = 40

    kind: Kind
    reason: Reason | None
    runs: int
    gaining_runs: int
    gain: float | None
    recovered: Estimate | None
    tested: int
    held_out: bool
    together: bool
    interaction: float | None
    contributors: tuple[str, ...]
    contributor_shares: tuple[float, ...]
    foremost: tuple[str, ...]
    largest_share: float | None
    pairs: tuple[tuple[str, ...], ...]
    rose: tuple[str, ...]
    fell: tuple[str, ...]
    infeasible: int
    unseen_constraints: bool
    dependent: tuple[str, ...]
    outsized: int
    method: Literal["objective", "surrogate"] | None
    model: str | None
    model_error: float | None
    evaluations: int | None = None  # among which `infeasible` were
    broken: Broken | None = None  # behind `recovered`

    @property
    def effect(self) -> Effect | None:
        return effect_of(self.recovered)

    @property
    def recovers_most(self) -> bool:
        return self.recovered is not None and self.recovered.value >= FEW_RECOVERED

    @property
    def is_near_cut(self) -> bool:
        is_ranked = self.kind in ("few", "spread") and not self.is_offset
        return (
            is_ranked and self.recovered is not None and abs(self.recovered.value - FEW_RECOVERED) < NEAR_CUT
        )

    @property
    def is_uneven(self) -> bool:
        """Too much lies with a few variables to call the gain shared."""
        return (self.largest_share or 0) > DOMINANT or self.recovers_most

    @property
    def names_nobody(self) -> bool:
        """Its verdict is all that there is to say, so like spans can share one sentence."""
        is_even = self.kind == "spread" and not (self.contributors or self.is_uneven or self.is_near_cut)
        is_plain = (self.kind == "joint" or is_even) and not (self.outsized or self.infeasible)
        return is_plain and self.held_out

    @property
    def is_offset(self) -> bool:
        return (self.largest_share or 0) > OFFSET

    @property
    def recovers_by_offsetting(self) -> bool:
        """Without drivers, a set that surely recovers most on the runs that chose it has dodged losses."""
        is_sure = self.recovered is not None and (self.recovered.low is None or self.recovered.low > 0)
        return self.kind == "spread" and self.recovers_most and not self.held_out and is_sure


def findings(credit: Credit, inputs: Inputs) -> Iterator[Finding]:
    if not inputs.result(path.TOPIC).shapes:
        return
    names, directions = inputs.subject.names, [t.direction for t in travels(inputs)]
    for span in credit.spans:
        verdict, ways = span.verdict, directions if span is credit.whole else []
        shares = [share.value for share in verdict.shares]
        yield CreditFinding(
            kind=verdict.kind,
            variables=names(verdict.drivers),
            from_threshold=span.from_threshold,
            threshold=span.threshold,
            reason=verdict.reason,
            runs=verdict.runs,
            gaining_runs=span.gaining_runs,
            gain=span.gain,
            recovered=verdict.recovered,
            tested=verdict.tested,
            held_out=verdict.held_out,
            together=verdict.together,
            interaction=verdict.interaction,
            contributors=names(verdict.contributors),
            contributor_shares=tuple(shares[j] for j in verdict.contributors),
            foremost=names(j for j in verdict.drivers if shares[j] >= NOTABLE_SHARE),
            largest_share=max(shares, default=None),
            pairs=tuple(names((p.first, p.second)) for p in verdict.interplay if p.named),
            rose=names(j for j, way in enumerate(ways) if way == "up"),
            fell=names(j for j, way in enumerate(ways) if way == "down"),
            infeasible=span.infeasible,
            unseen_constraints=credit.unseen_constraints,
            dependent=names(span.dependent),
            outsized=verdict.outsized,
            method=span.method,
            model=span.model,
            model_error=span.model_error,
            evaluations=span.evaluations,
            broken=span.broken,
        )
