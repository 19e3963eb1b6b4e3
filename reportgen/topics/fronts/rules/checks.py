"""What the objective says about a front: what is free, where the true front lies, and what a rule keeps."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.core.objective import OutOfBudget
from reportgen.numerics.fronts import STEEPEST, hypervolume
from reportgen.numerics.local import Patch, descend
from reportgen.topics.fronts.front.evaluated import unit_values
from reportgen.topics.fronts.rules.rule import Rule
from reportgen.topics.objective_space import Front, ObjectiveSpace
from reportgen.topics.topic import Inputs

MATCH = 1e-3  # of the front's extent
NO_EFFECT = 2e-3
PROBED_SOLUTIONS, PROBED_SHARES = 6, (0.02, 0.35, 0.65, 0.98)
MOST_POLISHED = 50  # variables
LEAST_POLISHED = 16  # solutions
ITERATIONS = 30
RAY_OFFSET, OFF_RAY = 0.1, 10  # the rays start behind the ideal, and leaving one costs this much


class Checks:
    def __init__(self, space: ObjectiveSpace, inputs: Inputs) -> None:
        self._space, self._inputs, self._count = space, inputs, len(space.signs)

    def _values(self, x: Floats) -> Floats:
        return unit_values(x, self._space, self._inputs)

    def matches(self, front: Front) -> bool:
        """Whether it gives the recorded values again, constraints and all."""
        meter = self._inputs.meter
        if not meter or meter.left < len(front):
            return False
        errors = np.abs(self._values(front.x)[:, : self._count] - self._space.unit(front.values))
        is_whole = meter.sees_constraints or not self._inputs.summaries.is_constrained
        return bool(is_whole and errors.max() <= MATCH)

    def free(self, front: Front) -> Bools:
        """The variables that change nothing, anywhere in their range."""
        subject, summaries = self._inputs.subject, self._inputs.summaries
        front = front.only(np.unique(np.linspace(0, len(front) - 1, PROBED_SOLUTIONS).astype(np.intp)))
        found, unit = np.zeros(len(subject.variables), bool), self._space.unit(front.values)
        tried = subject.encoding.unscaled(summaries.low + np.outer(PROBED_SHARES, summaries.width))
        with suppress(OutOfBudget):
            for j in np.flatnonzero(summaries.width > 0):
                variable = subject.variables[j]
                values = tried[:, j] if variable.kind == "real" else np.unique(np.round(tried[:, j]))
                for value in range(len(variable.choices)) or values:
                    moved = self._values(np.where(np.arange(len(found)) == j, value, front.x))
                    is_same = np.abs(moved[:, : self._count] - unit) <= NO_EFFECT
                    if not (is_same.all() and (moved[:, self._count :] <= 0).all()):
                        break
                else:
                    found[j] = True
        return found

    def polished(self, front: Front, reserve: float) -> Front | None:
        """Each solution moved to the true front nearby, in order; None if too few could be."""
        meter, reals = self._inputs.meter, sum(v.is_continuous for v in self._inputs.subject.variables)
        if not meter or not 0 < reals <= MOST_POLISHED:
            return None
        done: dict[int, tuple[Floats, Floats]] = {}
        # In an order that covers the front evenly wherever the evaluations run out.
        for row in np.argsort(np.arange(len(front)) * 0.618034 % 1).tolist():
            if meter.left < reserve + ITERATIONS * reals:
                break
            with suppress(OutOfBudget):
                done[row] = self._polish(front.x[row], self._space.unit(front.values[row]))
        if len(done) < min(LEAST_POLISHED, len(front)):
            return None
        x, values = (np.array(part) for part in zip(*done.values(), strict=True))
        plain = self._space.signs * (self._space.ideal + values[:, : self._count] * self._space.scale)
        result = replace(
            front.only(np.array(list(done))), x=x, values=plain, constraints=values[:, self._count :]
        )
        return result.only(np.argsort(plain[:, 0], kind="stable"))

    def _aim(self, unit: Floats, start: Floats) -> Floats:
        """The solutions stay spread: the first of two objectives is held, and more keep to a ray."""
        if self._count == 2:
            return np.asarray(unit @ [STEEPEST, 1])
        ray = start + RAY_OFFSET
        along = (unit + RAY_OFFSET) @ ray / np.linalg.norm(ray)
        return np.asarray(along + OFF_RAY * (((unit + RAY_OFFSET) ** 2).sum(axis=1) - along**2))

    def _polish(self, x: Floats, unit: Floats) -> tuple[Floats, Floats]:
        def values(rows: Floats) -> Floats:
            found = self._values(rows)
            return np.column_stack([self._aim(found[:, : self._count], unit), found])

        patch = Patch(values, x, *self._inputs.shared.range, self._inputs.subject.encoding, by_range=True)
        start = patch.at(patch.origin)
        ceilings = np.zeros(len(start.values))
        ceilings[: 1 + self._count] = np.inf
        if self._count == 2:
            ceilings[1] = start.values[1]
        best = descend(patch, patch.origin, ceilings, MATCH, iterations=ITERATIONS) or start
        if best.cost < start.cost:  # starting again forgets the curvature, which often stops SLSQP short
            best = descend(patch, best.u, ceilings, MATCH, iterations=ITERATIONS) or best
        return patch.solution(best.u), best.values[1:]

    def kept(self, front: Front, x: Floats) -> float | None:
        """The share of the front's hypervolume that is left with `x` in place of its solutions."""
        with suppress(OutOfBudget):
            unit, changed = self._space.unit(front.values), np.flatnonzero((x != front.x).any(axis=1))
            before = hypervolume(unit)
            if len(changed):
                values = self._values(np.clip(x[changed], *self._inputs.shared.range))
                is_feasible = (values[:, self._count :] <= 0).all(axis=1, keepdims=True)
                unit[changed] = np.where(is_feasible, values[:, : self._count], np.inf)
            return hypervolume(unit) / before if before else None
        return None


def imposed(rule: Rule, front: Front) -> Floats:
    """The solutions, made to obey a rule that concerns variables alone."""
    x, covered = front.x.copy(), rule.covers(front)
    x[covered, rule.columns[0]] = rule.predicted(front)[covered]
    return np.where(np.isfinite(x), x, front.x)


def can_impose(rule: Rule, front: Front) -> bool:
    return rule.kind != "constraint" and max(rule.columns) < front.x.shape[1]
