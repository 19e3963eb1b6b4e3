"""A few designs that span a front, in digits that are safe to copy."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.objective import OutOfBudget
from reportgen.numerics.fronts import spanning, tchebycheff
from reportgen.numerics.local import Patch
from reportgen.numerics.rounding import printable
from reportgen.topics.fronts.front.evaluated import unit_values
from reportgen.topics.fronts.front.jumps import Break
from reportgen.topics.objective_space import Front, ObjectiveSpace
from reportgen.topics.topic import Inputs

KNEE = 0.7  # the sum of its normalised costs, as a share of the least among the ends
LEAST_POINTS = 5
OFFERED = 7  # unless the ends and the knee are more
NEAR = 0.06  # of the front's extent
PRINTING_LOSS = 1e-3  # likewise


@dataclass(frozen=True)
class Design:
    role: str  # as in the table front_designs
    objective: int | None  # in which an end is best
    row: int
    printed: Floats | None
    rates: Floats | None = None  # what each objective loses there for a unit gained in the first


def designs(
    joint: Front, space: ObjectiveSpace, inputs: Inputs, is_noisy: bool, breaks: list[Break]
) -> list[Design]:
    unit = space.unit(joint.values)

    def design(role: str, objective: int | None, row: int) -> Design:
        if is_noisy:  # neither a slope between neighbours nor the cost of rounding would show
            return Design(role, objective, row, None)
        rates = _rates(unit, row, space) if role == "knee" else None
        return Design(role, objective, row, _printed(joint, row, space, inputs), rates)

    if space.is_point:
        return [design("best", None, int(unit.sum(axis=1).argmin()))]
    live = [j for j, is_constant in enumerate(space.is_constant) if not is_constant]
    ends = [design("end", j, int(tchebycheff(unit, np.eye(unit.shape[1])[j]).argmin())) for j in live]
    sums = unit.sum(axis=1)
    has_knee = len(unit) >= LEAST_POINTS and sums.min() <= KNEE * min(sums[end.row] for end in ends)
    roles = {int(sums.argmin()): "knee"} if has_knee else {}
    taken = {end.row for end in ends}
    for each in breaks:
        sides = dict(zip(each.rows, ("before_jump", "after_jump"), strict=True))
        new = {row: role for row, role in sides.items() if row not in taken}
        if each.kind == "gap" and len(ends) + len(new | roles) <= OFFERED:
            roles = new | roles
    between = spanning(unit, [*taken, *roles], OFFERED - len(ends) - len(roles))
    others = [design(role, None, row) for row, role in (roles | dict.fromkeys(between, "between")).items()]
    if len(live) > 2:
        return [*ends, *others]
    return sorted([*ends, *others], key=lambda each: unit[each.row, live[0]])


def _rates(unit: Floats, row: int, space: ObjectiveSpace) -> Floats | None:
    """From the plane through its neighbours; None unless every objective gives way to the first there."""
    distance = np.linalg.norm(unit - unit[row], axis=1)
    near = unit[np.argsort(distance)[: max(int((distance <= NEAR).sum()), 3 * unit.shape[1])]]
    if len(near) <= unit.shape[1]:
        return None
    normal = np.linalg.svd(near - near.mean(axis=0), full_matrices=False)[2][-1]
    if not (normal * np.sign(normal[0]) > 0.01).all():
        return None
    return np.asarray(normal[0] / normal * space.scale / space.scale[0])


def _printed(joint: Front, row: int, space: ObjectiveSpace, inputs: Inputs) -> Floats | None:
    """None where rounding could not be checked."""
    if not inputs.meter:
        return None
    patch = Patch(
        lambda x: unit_values(x, space, inputs), joint.x[row], *inputs.shared.range, inputs.subject.encoding
    )
    with suppress(OutOfBudget):
        limits = np.zeros(len(patch.at(patch.origin).values) - len(space.signs))
        if len(limits) or not inputs.summaries.is_constrained:
            return printable(patch, np.concatenate([space.unit(joint.values[row]) + PRINTING_LOSS, limits]))
    return None
