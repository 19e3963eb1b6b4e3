"""The best of a pair's designs under limits that a program gives."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.core.errors import InputError, suggestion
from reportgen.core.words import listing
from reportgen.numerics.fronts import normalised, proper, tchebycheff
from reportgen.present.notation import Notation
from reportgen.topics.fronts.front.designs import KNEE
from reportgen.topics.solution.shortlist.catalogue import Catalogue


@dataclass(frozen=True)
class _Limit:
    field: str  # of a catalogue
    index: int
    low: float = -math.inf
    high: float = math.inf
    allowed: tuple[int, ...] | None = None  # of a choice

    def holds(self, designs: Catalogue) -> Bools:
        values = getattr(designs, self.field)[:, self.index]
        if self.allowed is not None:
            return np.isin(values, self.allowed)
        return np.asarray((self.low <= values) & (values <= self.high))


def _is_number(value: Any) -> bool:
    return isinstance(value, Real | np.bool_) and not math.isnan(value)


def _range(name: str, given: Any) -> tuple[float, float]:
    ends = (given, given) if _is_number(given) else given
    if not (isinstance(ends, tuple) and len(ends) == 2 and all(e is None or _is_number(e) for e in ends)):
        raise InputError(
            f"best(): the limit on {name!r} must be a number or a tuple (lowest, highest), such as "
            f"(None, 20), not {repr(given)[:80]}."
        )
    low, high = -math.inf if ends[0] is None else ends[0], math.inf if ends[1] is None else ends[1]
    if low > high:
        raise InputError(f"best(): the limit on {name!r} is {given}. Put the lowest first: ({high}, {low}).")
    return low, high


def _allowed(notation: Notation, name: str, given: Any) -> tuple[int, ...]:
    labels = notation.variable(name)["choices"]
    values = [notation.plain(name, index) for index in range(len(labels))]
    if isinstance(given, tuple) and all(map(_is_number, values)):
        low, high = _range(name, given)
        return tuple(index for index, value in enumerate(values) if low <= value <= high)
    found = []
    for wanted in given if isinstance(given, list | tuple | set | frozenset) else [given]:
        if (known := next((each for each in (values, labels) if wanted in each), None)) is None:
            raise InputError(f"best(): {name!r} has no choice {wanted!r}. {suggestion(str(wanted), labels)}")
        found.append(known.index(wanted))
    return tuple(found)


class Where:
    """Limits by name, which include their ends. `by` names the objective to be best in."""

    def __init__(self, notation: Notation, limits: Mapping[str, Any], by: str | None) -> None:
        pair = notation.pair
        goals = pair["objectives"] or [pair["fitness_name"]]
        if not isinstance(limits, Mapping):
            raise InputError(f"best(): where must be a dictionary, such as {{{goals[0]!r}: (None, 20)}}.")
        if by is not None and by not in goals:
            raise InputError(f"best(): by={by!r} is no objective. Name one of {listing(goals)}.")
        variables = [] if pair["permutation"] else [variable["variable"] for variable in notation.variables]
        columns: dict[str, tuple[str, int]] = {}
        for field, role, names in (
            ("objectives", "objective", goals),
            ("results", "result", pair["result_names"] or ()),
            ("x", "variable", variables),
        ):
            for index, name in enumerate(names):
                columns[f"{name} ({role})" if name in columns else name] = field, index
        self._limits = []
        for name, given in limits.items():
            if name not in columns:
                raise InputError(
                    f"best(): there is no objective, result or variable {name!r}. "
                    + suggestion(str(name), list(columns))
                )
            field, index = columns[name]
            if field == "x" and notation.variables[index]["choices"]:
                self._limits.append(_Limit(field, index, allowed=_allowed(notation, variables[index], given)))
            elif (ends := _range(name, given)) != (-math.inf, math.inf):
                self._limits.append(_Limit(field, index, *ends))
        limited = {limit.index for limit in self._limits if limit.field == "objectives"}
        free = [j for j in range(len(goals)) if j not in limited] or list(range(len(goals)))
        self._free = free if by is None else [goals.index(by)]
        self._signs = np.where(pair["maximised"] or [pair["maximise"]], -1.0, 1.0)

    def among(self, designs: Catalogue) -> Catalogue:
        for limit in self._limits:
            designs = designs.only(limit.holds(designs))
        return designs

    def best(self, designs: Catalogue) -> int:
        """In the free objectives. Ties go by the others, so no other of these designs dominates it."""
        costs = self._signs * designs.objectives
        order = np.lexsort(costs.T[::-1])
        free = costs[order][:, self._free]
        return int(order[free[:, 0].argmin() if len(self._free) == 1 else _compromise(free)])


def _compromise(costs: Floats) -> int:
    """The knee; or on a front without one, the design whose worst objective is best."""
    front = proper(costs)
    unit = normalised(costs[front])
    sums = unit.sum(axis=1)
    if sums.min() <= KNEE * sums[unit.argmin(axis=0)].min():
        return int(front[sums.argmin()])
    return int(front[tchebycheff(unit, np.ones(unit.shape[1])).argmin()])
