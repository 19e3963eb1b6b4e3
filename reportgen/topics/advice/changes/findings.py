"""Changes to an algorithm, and what testing them showed."""

from dataclasses import dataclass
from typing import Any, Literal, Self

from reportgen.topics.finding import Finding

Move = Literal["longer", "shorter", "starts", "larger", "smaller", "setting", "algorithm", "fixed"]
Outcome = Literal["helps", "hurts", "no_difference", "untested"]
Stage = Literal["race", "fresh", "held_out"]


@dataclass(frozen=True)
class Change:
    move: Move
    change: str  # in words
    settings: dict[str, Any]
    outcome: Outcome = "untested"
    stage: Stage | None = None  # whose runs the figures come from
    runs: int | None = None
    before: float | None = None  # median fitnesses; None where the median run was infeasible
    after: float | None = None
    low: float | None = None  # of the gain in the median
    high: float | None = None
    wins: float | None = None
    p: float | None = None
    kept: float | None = None  # for stopping earlier: the share of the runs that lose nothing by it
    saved: float | None = None  # and of the evaluations


@dataclass(frozen=True, kw_only=True)
class Advice(Finding):
    topic = "advice"

    kind: Literal["helps", "saves", "nothing"]
    changes: tuple[Change, ...]  # the recommended one first
    budget: int
    spent: int

    @classmethod
    def of(cls, changes: tuple[Change, ...], budget: int, spent: int) -> Self:
        """The least drastic change that helps: a setting, then another algorithm, then a larger budget."""

        def place(change: Change) -> tuple[int, int]:
            is_saving = change.move == "shorter" and change.outcome == "no_difference"
            standing = 0 if change.outcome == "helps" else 1 if is_saving else 2
            return standing, {"algorithm": 1, "longer": 2}.get(change.move, 0)

        ordered = tuple(sorted(changes, key=place))
        kinds: tuple[Literal["helps", "saves", "nothing"], ...] = ("helps", "saves", "nothing")
        return cls(kind=kinds[place(ordered[0])[0]], changes=ordered, budget=budget, spent=spent)

    @property
    def tested(self) -> int:
        return sum(change.stage in ("race", "fresh") for change in self.changes)


@dataclass(frozen=True, kw_only=True)
class Suggestions(Finding):
    topic = "suggestions"

    kind: Literal["untested"]
    changes: tuple[Change, ...]
