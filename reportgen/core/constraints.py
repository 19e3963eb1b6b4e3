"""Single constraints by name, so that records which list them differently still line up."""

from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.outputs import OutputLimit


def numbered(count: int) -> tuple[str, ...]:
    return tuple(f"constraint {number}" for number in range(1, count + 1))


def stated(names: Sequence[str]) -> tuple[str, ...]:
    """Nothing for mere numbers, which give way to names from elsewhere."""
    return () if tuple(names) == numbered(len(names)) else tuple(names)


def by_name(values: Floats, names: Sequence[str] = ()) -> dict[str, Floats]:
    return dict(zip(names or numbered(values.shape[1]), values.T, strict=True))


def in_order(columns: Mapping[str, Floats], names: Sequence[str]) -> Floats | None:
    """(rows, names), with NaN for a name that has no column; None if there are no columns."""
    if not columns:
        return None
    unknown = np.full(len(next(iter(columns.values()))), np.nan)
    return np.column_stack([columns.get(name, unknown) for name in names])


def summed(values: Floats) -> Floats:
    return np.asarray(np.maximum(values, 0).sum(axis=1))


def violation(limits: Sequence[OutputLimit], constraints: Floats) -> Floats:
    """The sum of (rows, constraints), whose first columns are the limits' excesses.

    Each of those counts as a share of its limit, so that no choice of units favours one. A limit of 0 takes
    the size of its other side; with none, a logarithm keeps a large unit from drowning the rest.
    """
    broken = np.maximum(constraints, 0)
    for column, limit in enumerate(limits):
        size = abs(limit.value) or max(abs(each.value) for each in limits if each.output == limit.output)
        broken[:, column] = broken[:, column] / size if size else np.log1p(broken[:, column])
    return np.asarray(broken.sum(axis=1))
