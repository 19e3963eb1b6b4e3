"""Which way each variable went, from a run's first best solution to its last."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.topics.summary import SETTLED
from reportgen.topics.topic import Inputs

CLEAR_MAJORITY = 3  # standard errors of a sign test


@dataclass(frozen=True)
class Travel:
    mean: float | None  # as a share of the range
    direction: Literal["up", "down"] | None  # where a clear majority of the runs went one way


def travels(inputs: Inputs) -> list[Travel]:
    encoding, runs, width = inputs.subject.encoding, inputs.summaries.runs, inputs.summaries.width
    ends = [encoding.scaled(run.milestones[[0, -1]]) for run in runs if run.milestones is not None]
    moves = np.nan_to_num([(b - a) / np.where(width > 0, width, 1) for a, b in ends]).reshape(-1, len(width))
    result = []
    for j in range(len(width)):
        mean = float(moves[:, j].mean()) if len(moves) and not encoding.is_choice[j] else None
        is_agreed = mean and abs(mean) > SETTLED and _mostly_positive(moves[:, j] * mean)
        result.append(Travel(mean, None if not mean or not is_agreed else "up" if mean > 0 else "down"))
    return result


def _mostly_positive(moves: Floats) -> bool:
    """In most runs and by a sign test; or without exception, where the runs are too few to pass one."""
    if (moves > 0).mean() <= 0.5:
        return False
    lead, moved = np.sign(moves).sum(), np.count_nonzero(moves)
    return bool(lead == len(moves) or lead >= CLEAR_MAJORITY * moved**0.5)
