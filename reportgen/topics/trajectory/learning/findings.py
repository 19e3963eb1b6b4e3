"""The pace of learning, the groups that formed, and whether the probe agrees with the loadings."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.numerics.rank_tests import SIGNIFICANT
from reportgen.topics.finding import Finding
from reportgen.topics.topic import Inputs
from reportgen.topics.trajectory.learning.compute import Learning

MOST_GROUPED = 0.75  # with fewer variables in groups, these may be fragments of larger ones


@dataclass(frozen=True, kw_only=True)
class PaceFinding(Finding):
    topic = "pace"
    order = 70

    kind: Literal["converged", "levelled", "learning", "none"]
    peak: tuple[int, int] | None
    plateau: int | None
    spread: float | None


@dataclass(frozen=True)
class NamedGroup:
    members: tuple[str, ...]
    opposed: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class StructureFinding(Finding):
    topic = "structure"
    order = 80

    kind: Literal["blocks", "alternating", "none", "same_end", "too_few_runs"]
    groups: tuple[NamedGroup, ...]
    correlation: float | None
    is_partial: bool


@dataclass(frozen=True, kw_only=True)
class ProbeFinding(Finding):
    topic = "probe"
    order = 90

    kind: Literal["flat", "too_few", "unrelated", "agree", "oppose"]
    spearman: float | None = None
    p: float | None = None


def findings(learning: Learning, inputs: Inputs) -> Iterator[Finding]:
    names, variables, structure = inputs.subject.names, len(inputs.subject.variables), learning.structure
    if pace := learning.pace:
        yield PaceFinding(kind=pace.kind, peak=pace.peak, plateau=pace.plateau, spread=pace.spread)
    if variables > 1:
        grouped = names(j for group in structure.groups for j in group.members)
        yield StructureFinding(
            kind=structure.kind,
            variables=grouped,
            groups=tuple(NamedGroup(names(g.members), names(g.opposed)) for g in structure.groups),
            correlation=structure.correlation,
            is_partial=0 < len(grouped) < MOST_GROUPED * variables,
        )
    if found := learning.correlations.get("loadings_vs_surrogate"):
        is_clear = found.spearman_p < SIGNIFICANT
        yield ProbeFinding(
            kind="unrelated" if not is_clear else "agree" if found.spearman > 0 else "oppose",
            spearman=found.spearman,
            p=found.spearman_p,
        )
    elif learning.probe is not None:
        yield ProbeFinding(kind="flat" if np.ptp(learning.probe) < 1e-12 else "too_few")
