"""The simplest account that holds."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.resampling import Estimate
from reportgen.topics.attribution import credit
from reportgen.topics.attribution.parts.compute import Parts
from reportgen.topics.attribution.parts.scales import ALL, NONE, SURELY_LITTLE, Scales
from reportgen.topics.finding import Finding
from reportgen.topics.topic import Inputs

MOSTLY = 0.6  # of a direction's squared weights, or of the gain
MOST_NAMED = 4
DOWNHILL = 0.1  # of the runs may cross worse ground

Kind = Literal["groups", "directions", "chain", "no_slope", "bowl", "slope", "ridges", "none"]


@dataclass(frozen=True)
class Combination:
    rising: tuple[str, ...]  # the variables with the largest weights, of either sign
    falling: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Account(Finding):
    """Its `variables` led the blurred gain."""

    topic = "parts"

    kind: Kind
    is_joint: bool
    groups: tuple[tuple[str, ...], ...] = ()
    shares: tuple[float, ...] = ()
    alone: int = 0  # variables beside those groups that have an effect
    combinations: tuple[Combination, ...] = ()
    recovered: Estimate | None = None  # by the directions that were tried
    held_out: bool = False
    coarse: Estimate | None = None
    crossed: int | None = None
    runs: int = 0
    ignores_constraints: bool = False

    @property
    def blocks(self) -> int | None:
        """The size of the groups, if they are alike and nothing else matters."""
        sizes = {len(group) for group in self.groups}
        return sizes.pop() if len(sizes) == 1 and len(self.groups) > 1 and not self.alone else None

    @property
    def has_plain_shares(self) -> bool:
        """They can be read as parts of a whole, and rest on valid solutions."""
        return not self.ignores_constraints and all(-0.005 < share < 1.005 for share in self.shares)

    @property
    def is_worth_telling(self) -> bool:
        is_telling = self.kind in ("groups", "directions", "no_slope", "bowl")
        return is_telling or (self.is_joint and self.kind != "none")


def _combination(axis: Floats, names: list[str]) -> Combination:
    order = np.argsort(-np.abs(axis), kind="stable")
    held = np.cumsum(axis[order] ** 2)
    count = min(max(2, 1 + int((held >= MOSTLY).argmax())), MOST_NAMED)
    top = [j for j in order[:count].tolist() if abs(axis[j]) >= 0.1]
    rising, falling = (tuple(names[j] for j in top if sign * axis[j] > 0) for sign in (1, -1))
    return Combination(rising, falling)


def _by_scale(scales: Scales | None) -> Kind:
    if scales is None:
        return "none"
    coarse = scales.coarse
    if coarse.value <= NONE and (coarse.high or 0) <= SURELY_LITTLE:
        return "no_slope"
    low = coarse.value if coarse.low is None else coarse.low
    if coarse.value < ALL and low > NONE / 3 and (coarse.high or 0) < 1:
        return "bowl"
    if scales.crossed is None or low < MOSTLY:
        return "none"
    if scales.crossed > DOWNHILL * scales.runs:
        return "ridges"
    return "slope" if coarse.value >= ALL else "none"


def findings(parts: Parts | None, inputs: Inputs) -> Iterator[Finding]:
    if parts is None:
        return
    names, grouping, directions, scales = inputs.subject.names, parts.grouping, parts.directions, parts.scales
    is_split, has_directions = bool(grouping and grouping.is_split), bool(directions and directions.named)
    pieces = list(zip(grouping.groups, grouping.shares or (), strict=True)) if grouping and is_split else []
    groups = [(names(members), share.value) for members, share in pieces if len(members) > 1]
    reals = list(names(np.flatnonzero(parts.ground.is_real)))
    kind = _by_scale(scales)
    if kind != "no_slope":  # which says that no other account could have guided a search
        accounts: list[tuple[object, Kind]] = [
            (directions and directions.named == 1, "directions"),
            (is_split, "groups"),
            (has_directions, "directions"),
            (grouping and grouping.is_chain, "chain"),
        ]
        kind = next((account for holds, account in accounts if holds), kind)
    axes = list(directions.axes) if directions and has_directions else []
    yield Account(
        kind=kind,
        variables=names(scales.leaders if scales else ()),
        is_joint=inputs.result(credit.TOPIC).whole.verdict.kind == "joint",
        groups=tuple(group for group, _ in groups),
        shares=tuple(share for _, share in groups),
        alone=len(pieces) - len(groups),
        combinations=tuple(_combination(axis, reals) for axis in axes),
        recovered=directions.recovered[-1] if directions else None,
        held_out=bool(directions and directions.held_out),
        coarse=scales.coarse if scales else None,
        crossed=scales.crossed if scales else None,
        runs=scales.runs if scales else 0,
        ignores_constraints=inputs.summaries.is_constrained,
    )
