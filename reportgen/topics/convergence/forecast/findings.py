"""The one verdict, and its row."""

from dataclasses import dataclass
from typing import Literal

from reportgen.core.runs import Stop
from reportgen.topics.finding import Finding
from reportgen.topics.topic import Inputs, Rows, Tables

Verdict = Literal["stop", "continue", "unknown"]
Reason = Literal[
    "forecast",
    "solved",  # at the known optimum
    "perfect",  # at its measure's ceiling
    "target",  # the user's own
    "complete",  # every combination was tried
    "converged",  # a local search finds nothing better
    "agreed",  # every run ended at the same fitness
    "idle",  # a log of improvements has none in its second half
    "plateau",
    "own_rule",
    "stuck",  # short of something better
    "local_search",  # it finds something better
    "few",  # trials, for so many variables
    "short",
    "unseen",  # a log of improvements does not say when it ended
    "noisy",  # a curve
    "contexts",  # each has a best of its own
]
Yardstick = Literal["tolerance", "noise", "progress"]


@dataclass(frozen=True, kw_only=True)
class Forecast(Finding):
    topic = "forecast"

    kind: Verdict
    reason: Reason
    more: int  # started, so pruned trials count
    gain: float | None = None
    high: float | None = None
    worthwhile: float | None = None
    yardstick: Yardstick = "progress"
    is_rest_of_grid: bool = False
    is_for_some: bool = False  # of the runs; the figures are then theirs
    is_loose: bool = False  # the bound passes zero, which no cost has yet done
    tried: int = 0  # distinct settings
    varying: int = 0  # variables
    last_gain: int | None = None  # the evaluation that brought it, in any run
    stop: Stop | None = None  # of most runs

    @property
    def is_solved(self) -> bool:
        return self.reason in ("solved", "perfect", "target")


def tables(found: Forecast, inputs: Inputs) -> Tables:
    row = {name: getattr(found, name) for name in ("more", "gain", "high", "reason", "worthwhile")}
    yield Rows("forecasts", [row | {"verdict": found.kind}])
