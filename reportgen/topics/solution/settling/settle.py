"""Where each variable ended, and when it got there."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.topics.subject import Subject
from reportgen.topics.summary import SETTLED, Gatherer, RunView
from reportgen.topics.topic import Inputs
from reportgen.topics.travel import travels

ON_BOUND = 0.002  # of the range


@dataclass(frozen=True)
class Settling:
    generation: float  # the median over the runs
    value: float  # the median of the runs' best solutions, or a value that many share; NaN for a blank
    agreement: float  # the share of runs that ended near that value
    bound: Literal["lower", "upper"] | None
    travel: float | None  # the mean change from a run's first best to its last, as a share of the range


class SettlingTimes(Gatherer):
    """The generation from which each variable of a run's best solution stayed near its final value."""

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.generations: list[Ints] = []

    def add(self, run: RunView) -> None:
        if run.is_feasible:
            distance = run.encoding.distance(run.best_path, run.best_path[-1], run.high - run.low)
            away = (distance > SETTLED) | (run.best_rows < 0)[:, None]
            self.generations.append(np.where(away.any(axis=0), len(away) - away[::-1].argmax(axis=0), 0))


def settle(inputs: Inputs) -> tuple[Settling, ...]:
    encoding, width = inputs.subject.encoding, inputs.summaries.width
    finals = np.array([run.best_x for run in inputs.summaries.feasible])
    values = np.array([_typical(finals[:, j], encoding.variables[j].kind) for j in range(finals.shape[1])])
    agreement = (encoding.distance(finals, values, width) <= SETTLED).mean(axis=0)
    generations = np.median(np.array(inputs.gathered(SettlingTimes).generations), axis=0)
    scaled, has_room = encoding.scaled(values), ~encoding.is_discrete & (width > 0)
    lower = has_room & (scaled - encoding.low <= ON_BOUND * width)
    upper = has_room & (encoding.high - scaled <= ON_BOUND * width)
    return tuple(
        Settling(
            float(generations[j]),
            float(values[j]),
            float(agreement[j]),
            "lower" if lower[j] else "upper" if upper[j] else None,
            travel.mean,
        )
        for j, travel in enumerate(travels(inputs))
    )


def _typical(values: Floats, kind: str) -> float:
    known = values[~np.isnan(values)]
    if 2 * len(known) < len(values):
        return float("nan")
    distinct, counts = np.unique(known, return_counts=True)
    if kind in ("choice", "binary") or (kind == "integer" and 3 * counts.max() > max(3, len(known))):
        return float(distinct[counts.argmax()])
    # A value that a run really took: between two groups of runs the plain median may be one that none did.
    return float(np.quantile(known, 0.5, method="lower"))
