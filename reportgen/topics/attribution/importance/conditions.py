"""Variables that apply only under some values of another."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats

MOST_PARENT_VALUES = 12
ROWS_A_VALUE = 3


@dataclass(frozen=True)
class Condition:
    parent: int
    values: tuple[float, ...]  # the parent's, under which the variable applies


Conditions = Mapping[int, Condition]


def find_conditions(x: Floats) -> dict[int, Condition]:
    """A parent is the variable with the fewest values that tell exactly where another is blank."""
    blank, found = np.isnan(x), {}
    children = np.flatnonzero(blank.any(axis=0) & ~blank.all(axis=0)).tolist()
    values = [np.unique(column[~np.isnan(column)]) for column in x.T] if children else []
    most = min(MOST_PARENT_VALUES, len(x) // ROWS_A_VALUE)
    candidates = sorted(
        (j for j, own in enumerate(values) if 1 < len(own) <= most), key=lambda j: len(values[j])
    )
    for child in children:
        for parent in candidates:
            applying = np.unique(x[~blank[:, child], parent])
            is_exact = np.array_equal(np.isin(x[:, parent], applying), ~blank[:, child])
            if is_exact and blank[:, parent].sum() < blank[:, child].sum():
                found[child] = Condition(parent, tuple(applying.tolist()))
                break
    # Parents come before their children.
    return dict(sorted(found.items(), key=lambda entry: int(blank[:, entry[0]].sum())))


def masked(x: Floats, conditions: Conditions) -> Floats:
    """With a blank wherever a variable does not apply."""
    x = x.copy()
    for child, condition in conditions.items():
        x[~np.isin(x[:, condition.parent], condition.values), child] = np.nan
    return x


def completed(x: Floats, donors: Floats, conditions: Conditions, generator: np.random.Generator) -> Floats:
    """With a value from the donors for each variable that does not apply, in case its parent changes."""
    x = x.copy()
    for child in conditions:
        blank, known = np.isnan(x[:, child]), donors[~np.isnan(donors[:, child]), child]
        x[blank, child] = generator.choice(known, blank.sum())
    return x
