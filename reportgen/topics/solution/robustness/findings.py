"""A design as built."""

from dataclasses import dataclass
from typing import Literal

from reportgen.topics.finding import Finding

LEADS = 1.25  # times the runner-up, for a variable to be named alone
NOTABLE = 0.05  # of what robustness costs, or of the failures

# A robust design was found; the best passes already; the model holds none; fresh draws refuted the model's;
# none was sought; there are no limits to pass; or nothing could be told.
Kind = Literal["robust", "passes", "unreachable", "short", "counted", "no_limits", "unknown"]
Source = Literal["draws", "model", "log"]
Reason = Literal["front", "budget", "size", "functions", "failures", "far", "blank"]


@dataclass(frozen=True)
class Built:
    x: tuple[float | None, ...]
    fitness: float  # as drawn
    pass_rate: float
    low: float
    high: float
    source: Source
    draws: int  # real ones
    passed: int
    failed: int  # that gave no result
    fitness_low: float | None  # 95% of builds lie between these
    fitness_high: float | None
    values: tuple[float, ...]  # of the constraints, as drawn
    fail_rates: tuple[float, ...]  # of each


@dataclass(frozen=True)
class Blame:
    """One variable's variation."""

    variable: str
    variation: float | str
    shares: tuple[
        float, ...
    ] = ()  # of the variance of the best design's fitness, and then of each constraint
    saving: float | None = None  # in the robust design's fitness, if it were halved
    pass_rate: float | None = None  # within reach if it were halved, where the wanted rate is not


@dataclass(frozen=True, kw_only=True)
class AsBuilt(Finding):
    topic = "as_built"

    kind: Kind
    wanted: float
    blames: tuple[Blame, ...]
    limits: tuple[str, ...] = ()
    best: Built | None = None
    robust: Built | None = None  # or the most reliable that was found
    loss: float | None = None  # the fitness that it gives up; negative if it gains
    trade: tuple[tuple[float, float], ...] = ()  # pass rates, each with the best fitness that has it
    tightening: float | None = None  # the share of every variation at which the wanted rate is in reach
    reason: Reason | None = None  # why it tells no more
    is_noisy: bool = False
    is_rounded: bool = False  # the best design's fitness is that of its printed digits

    def buildable(self) -> Built | None:
        """The design that passes often enough."""
        return {"robust": self.robust, "passes": self.best, "no_limits": self.best}.get(self.kind)

    @property
    def loss_share(self) -> float | None:
        """None where a share would mislead: across zero, or close to it."""
        if self.loss is None or not (self.best and self.robust) or self.best.fitness <= 0:
            return None
        return self.loss / self.best.fitness if abs(self.loss) < self.best.fitness else None

    @property
    def failing(self) -> tuple[str, ...]:
        """The limits behind the best design's failures, the commonest first."""
        if not self.best:
            return ()
        rates = dict(zip(self.limits, self.best.fail_rates, strict=True))
        least = NOTABLE * (1 - self.best.pass_rate)
        return tuple(sorted((name for name in rates if rates[name] > least), key=lambda name: -rates[name]))

    @property
    def culprit(self) -> Blame | None:
        """The variable whose variation clearly matters most."""
        if self.kind == "robust":
            worths = [(blame.saving or 0) for blame in self.blames]
            least = NOTABLE * abs(self.loss or 0)
        elif self.kind == "unreachable" and self.robust:
            rate = self.robust.pass_rate
            worths, least = [(blame.pass_rate or 0) - rate for blame in self.blames], NOTABLE * (1 - rate)
        elif self.kind == "no_limits":
            worths, least = [blame.shares[0] if blame.shares else 0 for blame in self.blames], 0.25
        else:
            return None
        first, second = sorted([*worths, 0], reverse=True)[:2]
        return self.blames[worths.index(first)] if first > max(least, LEADS * second) else None

    def scattered_by(self, limit: int) -> Blame | None:
        """The variable that causes most of that constraint's variance."""
        return next((b for b in self.blames if b.shares and b.shares[1 + limit] > 0.5), None)
