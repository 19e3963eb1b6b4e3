"""What a grid showed on one problem."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from reportgen.numerics.resampling import Estimate
from reportgen.topics.finding import Finding


@dataclass(frozen=True)
class SettingEffect:
    settings: tuple[str, ...]
    share: Estimate
    p: float
    named: bool
    best: str | None = None  # for one setting, the value whose runs rank best on average


@dataclass(frozen=True)
class Removal:
    """One component turned off, against all of them on."""

    component: str
    outcome: Literal["worse", "better", "same"]  # without it
    a12: float  # the chance that a run with it beats a run without it
    p: float  # after Holm's correction
    median_with: float | None  # None for fronts, and unless every run was feasible
    median_without: float | None


@dataclass(frozen=True, kw_only=True)
class GridFinding(Finding):
    topic = "grid"
    order = 16

    kind: Literal["some", "none", "equal", "too_few_runs", "incomplete"]
    grid: str
    cells: int
    effects: tuple[SettingEffect, ...] = ()  # the largest first
    noise: Estimate | None = None
    runs: int = 0  # of each cell
    unequal_budgets: bool = False
    removals: tuple[Removal, ...] = ()

    @property
    def removal_rows(self) -> list[dict[str, Any]]:
        return [asdict(removal) for removal in self.removals]
