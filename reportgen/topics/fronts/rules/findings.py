"""The variables' roles, the rules, and what drives each objective."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from reportgen.numerics.stretches import LEAST_POINTS
from reportgen.topics.finding import Finding
from reportgen.topics.fronts import front
from reportgen.topics.fronts.rules.compute import Principles, Role
from reportgen.topics.fronts.rules.drivers import along_curve, on_surface, over_all
from reportgen.topics.topic import Inputs


@dataclass(frozen=True, kw_only=True)
class Roles(Finding):
    """Its `variables` trade."""

    topic = "roles"

    kind: Literal["checked", "observed", "too_few"]
    free: tuple[str, ...] = ()
    is_too_noisy: bool = False  # for the objective to check them


def findings(found: Principles, inputs: Inputs) -> Iterator[Finding]:
    subject, listed = inputs.subject, inputs.result(front.TOPIC).listed

    def having(role: Role) -> list[int]:
        return [j for j, own in found.roles.items() if own == role]

    if len(found.stations) < LEAST_POINTS:
        yield Roles(kind="too_few")
    else:
        yield Roles(
            kind="checked" if found.checks else "observed",
            variables=subject.names(having("trades")),
            free=subject.names(having("free")),
            is_too_noisy=found.is_noisy and inputs.meter is not None,
        )
        yield from found.stretches
        if len(subject.objectives) == 2:
            yield from along_curve(listed, having("trades"), subject)
        else:
            moving = [j for j in range(len(subject.variables)) if found.roles.get(j) in (None, "trades")]
            yield from on_surface(listed, moving, subject)
    yield from over_all(inputs, listed, having("free"))
