"""Where a front breaks off, or its designs turn into another kind, and what changes there."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.objective import OutOfBudget
from reportgen.numerics.breaks import gaps, lone_gap, switches
from reportgen.topics.fronts.front.evaluated import unit_values
from reportgen.topics.objective_space import Front, ObjectiveSpace
from reportgen.topics.topic import Inputs

MOST_JUMPS, MOST_CHANGES = 6, 3
NEAREST = 6  # designs on either side of a gap
LEAP = 3  # times a variable's spread among them
LEAST_LEAP = 0.05  # of its range
FEW_LEVELS = 4  # with which an integer counts as a choice
ACTIVE, SLACK = 0.05, 0.15  # of a constraint's usual slack
LEAST_ACTIVE = 0.15  # of the front's extent
NO_EFFECT = 2e-3  # of the front's extent
BRIDGE = 7  # designs that are tried across a gap


@dataclass(frozen=True)
class Change:
    kind: Literal["choice", "amount", "limit"]
    name: str
    before: float  # for a limit, 1 where it is active
    after: float


@dataclass(frozen=True)
class Break:
    kind: Literal["gap", "switch"]
    objective: int  # that best tells where it lies
    rows: tuple[int, int]  # of the designs before it and after it
    changes: tuple[Change, ...]


def breaks(front: Front, space: ObjectiveSpace, inputs: Inputs) -> list[Break]:
    """Gaps first, and the widest of them first."""
    if space.is_point:
        return []
    finder, found = _Finder(front, space, inputs), list[Break]()
    along = [0] if len(space.signs) == 2 else range(len(space.signs))
    orders = {j: np.argsort(front.values[:, j], kind="stable") for j in along}
    for find in (finder.gaps, finder.switches):
        for objective, order in orders.items():
            for new in find(objective, order):
                if not any(_repeats(new, old, front) for old in found):
                    found.append(new)
    return found[:MOST_JUMPS]


def _repeats(new: Break, old: Break, front: Front) -> bool:
    """It parts the same designs, or tells the same change in another objective."""
    if front.values.shape[1] == 2:
        return new.rows == old.rows
    one, other = (front.values[:, b.objective] <= front.values[b.rows[0], b.objective] for b in (new, old))
    is_told = any(ours.name == theirs.name for ours in new.changes for theirs in old.changes)
    return len(set((one == other).tolist())) == 1 or (is_told and new.objective != old.objective)


class _Finder:
    def __init__(self, front: Front, space: ObjectiveSpace, inputs: Inputs) -> None:
        self._front, self._space, self._inputs = front, space, inputs
        self._unit, self._count = space.unit(front.values), len(space.signs)
        self._variables = inputs.subject.variables
        with np.errstate(all="ignore"):
            self._slack = -front.constraints / (space.usual_slack if len(space.usual_slack) else 1)

    def gaps(self, objective: int, order: Ints) -> Iterator[Break]:
        is_curve = self._count == 2
        unit = self._unit[order] * self._space.signs
        places = gaps(unit) if is_curve else lone_gap(unit[:, objective])
        reach = NEAREST if is_curve else len(order)
        for place in places:
            first = max([place + 1 - reach, 0, *(other + 1 for other in places if other < place)])
            end = min([place + 1 + reach, *(other + 1 for other in places if other > place)])
            before, after = order[first : place + 1], order[place + 1 : end]
            rows = int(before[-1]), int(after[0])
            changes = self._changes(before, after)
            if not (self._is_untried(changes) or (is_curve and self._is_bridged(rows))):
                widest = int(np.abs(unit[place + 1] - unit[place]).argmax()) if is_curve else objective
                yield Break("gap", widest, rows, changes)

    def _changes(self, before: Ints, after: Ints) -> tuple[Change, ...]:
        """A choice explains the rest, which only adapts to it."""
        x, rows = self._inputs.subject.encoding.scaled(self._front.x), (int(before[-1]), int(after[0]))
        leaps = {}
        for j, width in enumerate(self._inputs.summaries.width):
            one, other = x[before, j], x[after, j]
            apart, spread = (
                max(other.min() - one.max(), one.min() - other.max()),
                max(map(np.ptp, (one, other))),
            )
            if self._is_choice(j):
                leaps[j] = np.inf if apart > 0 and spread == 0 else 0
            elif apart > 0 and (spread == 0 or apart >= LEAST_LEAP * width):
                steps = max(np.abs(np.diff(side)).mean() for side in (one, other))
                leaps[j] = apart / width if self._count > 2 or apart >= LEAP * steps else 0
        ranked = [j for j in sorted(leaps, key=lambda j: -leaps[j]) if leaps[j] and self._matters(j, rows)]
        chosen = [j for j in ranked if self._is_choice(j)] or ranked
        return tuple(self._change(j, rows) for j in chosen[:MOST_CHANGES])

    def _is_choice(self, j: int) -> bool:
        kind = self._variables[j].kind
        return kind != "real" and (kind != "integer" or len(np.unique(self._front.x[:, j])) <= FEW_LEVELS)

    def _change(self, j: int, rows: tuple[int, int]) -> Change:
        before, after = self._front.x[list(rows), j].tolist()
        return Change("choice" if self._is_choice(j) else "amount", self._variables[j].name, before, after)

    def _is_untried(self, changes: tuple[Change, ...]) -> bool:
        """The gap lies between two levels of a grid, which could as well have been finer."""
        names = [variable.name for variable in self._variables]

        def is_coarse(change: Change) -> bool:
            j, (low, high) = names.index(change.name), sorted((change.before, change.after))
            variable = self._variables[j]
            if variable.kind not in ("real", "integer") or high - low <= 1.5 * (
                variable.step or (variable.kind == "integer")
            ):
                return False
            tried = np.concatenate([run.x[:, j] for run in self._inputs.subject.runs])
            is_between = (low < tried) & (tried < high)
            return 3 * len(np.unique(tried)) <= len(tried) and not is_between.any()

        return bool(changes) and self._inputs.subject.data != "search" and is_coarse(changes[0])

    def _evaluated(self, x: Floats) -> Floats | None:
        with suppress(OutOfBudget):
            return unit_values(x, self._space, self._inputs) if self._inputs.meter else None
        return None

    def _matters(self, j: int, rows: tuple[int, int]) -> bool:
        """A search can leave an idle variable at another value on each piece of a front."""
        x = self._front.x[[*rows, *rows]]
        x[2:, j] = x[1::-1, j]
        values = self._evaluated(x)
        return values is None or not (np.abs(values[2:] - values[:2]) <= NO_EFFECT).all()

    def _is_bridged(self, rows: tuple[int, int]) -> bool:
        """Designs between the two fill the gap, so the search only passed them by."""
        (one, other), ends = self._front.x[list(rows)], self._unit[list(rows)]
        if any(not v.is_continuous and a != b for v, a, b in zip(self._variables, one, other, strict=True)):
            return False
        values = self._evaluated(np.linspace(one, other, BRIDGE + 2)[1:-1])
        if values is None:
            return False
        unit = values[:, :2]
        inside = ((ends.min(axis=0) < unit) & (unit < ends.max(axis=0))).all(axis=1)
        return bool((inside & (values[:, 2:] <= 0).all(axis=1)).sum() >= BRIDGE - 1)

    def switches(self, objective: int, order: Ints) -> Iterator[Break]:
        x = self._front.x[order]
        choices = [j for j in range(x.shape[1]) if self._is_choice(j) and len(np.unique(x[:, j])) > 1]
        tests = (len(choices) + self._slack.shape[1]) * (1 if self._count == 2 else self._count)
        found: dict[tuple[int, int], Break] = {}

        def add(places: tuple[int, int], change: Change) -> None:
            rows = int(order[places[0]]), int(order[places[1]])
            old = found.get(rows, Break("switch", objective, rows, ()))
            found[rows] = replace(old, changes=(*old.changes, change)[:MOST_CHANGES])

        for j in choices:
            for last, first in self._switches(x[:, j], tests):
                if self._matters(j, rows := (int(order[last]), int(order[first]))):
                    add((last, first), self._change(j, rows))
        names = self._inputs.subject.limit_names(self._slack.shape[1])
        for name, slack in zip(names, self._slack[order].T, strict=True):
            is_active = slack <= ACTIVE
            # A slack that only runs out at the front's end is spread evenly below any threshold.
            is_held = is_active.any() and np.median(slack[is_active]) <= ACTIVE / 3
            if is_held and np.ptp(self._unit[order[is_active]], axis=0).max() >= LEAST_ACTIVE:
                states = np.where(is_active, 1, np.where(slack >= SLACK, 0, np.nan))
                for last, first in self._switches(states, tests):
                    add((last, first), Change("limit", name, states[last], states[first]))
        yield from found.values()

    def _switches(self, states: Floats, tests: int) -> list[tuple[int, int]]:
        """Beyond two objectives, a change must part the whole front."""
        return [
            (last, first)
            for last, first in switches(states, tests)
            if self._count == 2
            or ((states[:last] == states[last]).all() and (states[first:] == states[first]).all())
        ]
