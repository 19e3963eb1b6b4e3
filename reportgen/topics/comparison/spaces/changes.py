"""How one study's search space differs from another's."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.warehouse.connection import Row

LEAST_TRIALS = 20  # for the values that were tried to stand for a range
Kind = Literal["dropped", "added", "fixed", "freed", "narrowed", "widened", "moved", "tried", "choices"]


@dataclass(frozen=True)
class Change:
    variable: str
    kind: Kind
    before: tuple[float | str, ...] = ()  # the ends of a range, the choices, or the one value
    after: tuple[float | str, ...] = ()


@dataclass(frozen=True)
class Dimension:
    """A variable, as one study searched it."""

    row: Row
    tried: Floats

    @classmethod
    def of(cls, row: Row, trials: Sequence[Row]) -> "Dimension":
        values = np.array([trial["x"][row["position"] - 1] for trial in trials if trial["x"]], float)
        return cls(row, values[np.isfinite(values)])

    @property
    def scaled(self) -> Floats:
        return np.log(self.tried) if self.row["log_scaled"] and (self.tried > 0).all() else self.tried

    @property
    def is_fixed(self) -> bool:
        return bool(self.row["constant"] and len(self.tried))

    @property
    def is_declared(self) -> bool:
        return not self.row["choices"] and None not in (self.row["lower_bound"], self.row["upper_bound"])

    @property
    def extent(self) -> tuple[float | str, ...]:
        if choices := self.row["choices"]:
            return (choices[int(self.tried[0])],) if self.is_fixed else tuple(choices)
        if self.is_fixed:
            return (float(self.tried[0]),)
        if self.is_declared:
            return self.row["lower_bound"], self.row["upper_bound"]
        return (float(self.tried.min()), float(self.tried.max())) if len(self.tried) else ()

    def share_outside(self, other: "Dimension") -> float:
        return float(np.mean((self.tried < other.tried.min()) | (self.tried > other.tried.max())))


def is_one_objective(first: Collection[str], second: Collection[str]) -> bool:
    """Whether studies with these variables may differ only in what they held fixed.

    x1 to x5 and x1 to x10, like x, y and x, y, z, are problems of two sizes.
    """
    shared, others = set(first) & set(second), set(first) ^ set(second)
    is_nested = len(shared) == min(len(first), len(second))
    stems = set(map(_stem, others))
    kin = sum(_stem(name) in stems for name in shared)
    return bool(shared) and (is_nested or len(shared) > len(others)) and 2 * kin <= len(shared)


def _stem(name: str) -> str:
    return "" if len(stem := re.sub(r"[\W\d_]+", "", name)) == 1 else stem


def changes(before: Mapping[str, Dimension], after: Mapping[str, Dimension]) -> Iterator[Change]:
    # A bare log lists only the choices that came up.
    are_declared = all(any(each.is_declared for each in side.values()) for side in (before, after))
    for name in {**before, **after}:
        old, new = before.get(name), after.get(name)
        if old and new:
            if kind := _kind(old, new, are_declared):
                yield Change(name, kind, old.extent, new.extent)
        elif old and not old.is_fixed:
            yield Change(name, "dropped", before=old.extent)
        elif new and not new.is_fixed:
            yield Change(name, "added", after=new.extent)


def _kind(old: Dimension, new: Dimension, are_declared: bool) -> Kind | None:
    if set(old.extent) == set(new.extent) or not old.extent or not new.extent:
        return None
    if old.is_fixed or new.is_fixed:
        return "fixed" if new.is_fixed else "freed"
    if old.row["choices"] or new.row["choices"]:
        return "choices" if are_declared and old.row["choices"] and new.row["choices"] else None
    if old.is_declared and new.is_declared:
        low, high = (new.row[end] - old.row[end] for end in ("lower_bound", "upper_bound"))
        return "narrowed" if low >= 0 >= high else "widened" if low <= 0 <= high else "moved"
    if min(len(old.tried), len(new.tried)) < LEAST_TRIALS:
        return None
    return "tried" if max(old.share_outside(new), new.share_outside(old)) > 0.5 else None
