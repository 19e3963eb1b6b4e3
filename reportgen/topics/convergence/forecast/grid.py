"""How much of a grid is left to try."""

import math

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.variables import Variable
from reportgen.topics.topic import Inputs

MOST_ROWS = 200_000


def untried(inputs: Inputs) -> int | None:
    """The combinations that no row holds, if they are fewer than those that some row does."""
    subject = inputs.subject
    if subject.shape != "plain" or sum(run.evaluations for run in inputs.summaries.facts) > MOST_ROWS:
        return None
    # A search may have passed over values that lie between those that it tried.
    if subject.has_time and not (subject.by_trial and all(map(_is_listed, subject.variables))):
        return None
    x = np.concatenate([run.x for run in subject.runs]).astype(np.float64)
    x = np.unique(np.nan_to_num(x, nan=np.inf), axis=0)
    patterns, part = np.unique(np.isinf(x), axis=0, return_inverse=True)
    factors = _factors(x)
    if not factors or (len(factors) == 1 and not _is_listed(subject.variables[factors[0]])):
        return None  # a sweep of one number, or random points
    if len(patterns) == 1:
        size = math.prod(max(len(np.unique(x[:, j])), len(subject.variables[j].choices)) for j in factors)
    else:  # settings that apply only beside others make a grid for each case
        parts = [x[part.ravel() == number] for number in range(len(patterns))]
        if all(len(_factors(own)) < 2 for own in parts):
            return None
        size = sum(math.prod(len(np.unique(column)) for column in own.T) for own in parts)
    return size - len(x) if size < 2 * len(x) else None


def _is_listed(variable: Variable) -> bool:
    return variable.kind in ("choice", "binary")


def _factors(x: Floats) -> list[int]:
    """The columns that vary. Of those that only ever change together, the first."""
    found: dict[bytes, int] = {}
    for j, column in enumerate(x.T):
        _, first, level = np.unique(column, return_index=True, return_inverse=True)
        if len(first) > 1:
            found.setdefault(first[level].tobytes(), j)
    return list(found.values())
