"""What a grid showed on one problem."""

from dataclasses import dataclass
from typing import Literal

from reportgen.numerics.resampling import Estimate
from reportgen.topics.finding import Finding


@dataclass(frozen=True)
class SettingEffect:
    settings: tuple[str, ...]
    share: Estimate
    p: float
    named: bool
    best: str | None = None  # for one setting, the value whose runs rank best on average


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
