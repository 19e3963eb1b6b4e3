"""Which trials share a context, such as a dataset, and so can be compared."""

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.topics.subject import Subject


def context_columns(subject: Subject) -> list[int]:
    return [j for j, variable in enumerate(subject.variables) if variable.name in subject.contexts]


def context_of(x: Floats, subject: Subject) -> Ints:
    """(rows,) a number from 0 for each combination of the contexts' values."""
    values = np.nan_to_num(x[:, context_columns(subject)].astype(np.float64), nan=np.inf)
    return np.unique(values, axis=0, return_inverse=True)[1].ravel()
