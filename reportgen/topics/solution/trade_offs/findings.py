"""Which combinations are all that is determined."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.numerics.rounding import towards
from reportgen.topics.finding import Finding
from reportgen.topics.solution import settling
from reportgen.topics.solution.settling.printing import end_place
from reportgen.topics.solution.trade_offs.compute import TradeOffs, level
from reportgen.topics.topic import Inputs


@dataclass(frozen=True)
class Combination:
    variables: tuple[str, ...]
    weights: tuple[float, ...]
    value: float


@dataclass(frozen=True, kw_only=True)
class TradeOffFinding(Finding):
    topic = "trade_off"

    kind: Literal["confirmed", "observed"]
    combinations: tuple[Combination, ...]
    is_log: bool
    leader: str
    low: float
    high: float
    runs: int | None


def findings(found: TradeOffs, inputs: Inputs) -> Iterator[Finding]:
    subject, x = inputs.subject, inputs.result(settling.TOPIC).best_x
    for valley in found.valleys:
        middle = (valley.low + valley.high) / 2
        low, high = (towards(end, middle, end_place(end, middle)) for end in (valley.low, valley.high))
        yield TradeOffFinding(
            kind="confirmed" if valley.runs is None else "observed",
            variables=subject.names(valley.members),
            combinations=tuple(
                Combination(
                    subject.names(np.array(valley.members)[weights != 0]),
                    tuple(weights[weights != 0].tolist()),
                    level(valley, weights, x),
                )
                for weights in valley.weights
            ),
            is_log=valley.is_log,
            leader=subject.labels[valley.leader],
            low=low,
            high=high,
            runs=valley.runs,
        )
