"""The variables' roles, and the rules by the stretch on which they hold together."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.numerics.stretches import LEAST_POINTS
from reportgen.topics.finding import Finding
from reportgen.topics.fronts.rules.checks import can_impose, imposed
from reportgen.topics.fronts.rules.compute import KEEPS, Principles, Role, names_in
from reportgen.topics.fronts.rules.rule import Kind, Rule
from reportgen.topics.topic import Inputs

SAME_END = 0.08  # of the front
PLAINEST = ("bound", "constant", "constraint", "ratio", "linear", "power")


@dataclass(frozen=True, kw_only=True)
class Roles(Finding):
    """Its `variables` trade."""

    topic = "roles"

    kind: Literal["checked", "observed", "too_few"]
    free: tuple[str, ...] = ()
    unclear: tuple[str, ...] = ()
    polish: float | None = None
    has_control: bool = False  # other runs, on which the rules were measured


@dataclass(frozen=True)
class Statement:
    kind: Kind
    names: tuple[str, ...]  # all the variables with this constant; the two of a relation; or constraints
    coefficients: tuple[float, ...]
    side: Literal["lower", "upper"] | None = None
    is_loose: bool = False


@dataclass(frozen=True, kw_only=True)
class Stretch(Finding):
    topic = "stretch"

    kind: Literal["whole", "start", "end", "between"]  # by the first objective's value
    low: float
    high: float
    extent: float  # of the whole front, in that objective
    statements: tuple[Statement, ...]
    imposed: tuple[str, ...]  # the variables whose rules `kept` is about
    kept: float | None
    is_checked: bool


def findings(found: Principles, inputs: Inputs) -> Iterator[Finding]:
    subject, count = inputs.subject, len(found.stations)
    if count < LEAST_POINTS:
        yield Roles(kind="too_few")
        return

    def having(role: Role | None) -> tuple[str, ...]:
        varying = (j for j, width in enumerate(inputs.summaries.width) if width > 0)
        return subject.names(j for j in varying if found.roles.get(j) == role)

    yield Roles(
        kind="checked" if found.checks else "observed",
        variables=having("trades"),
        free=having("free"),
        unclear=having(None),
        polish=found.polish,
        has_control=len(inputs.summaries.feasible) > 1,
    )
    groups: list[list[Rule]] = []
    for rule in sorted(found.rules, key=lambda rule: -len(rule.fit)):
        alike = (group for group in groups if _are_alike(group[0], rule, count))
        if group := next(alike, None):
            group.append(rule)
        else:
            groups.append([rule])
    yield from (_stretch(group, found, inputs) for group in groups)


def _are_alike(one: Rule, other: Rule, count: int) -> bool:
    apart = max(abs(one.fit.first - other.fit.first), abs(one.fit.end - other.fit.end))
    return one.is_whole == other.is_whole and apart <= min(SAME_END * count, len(other.fit) / 2)


def _stretch(rules: list[Rule], found: Principles, inputs: Inputs) -> Stretch:
    """On the part where they all hold."""
    count, control = len(found.stations), found.control
    starts, ends = all(rule.fit.first == 0 for rule in rules), all(rule.fit.end == count for rule in rules)
    usable = [rule for rule in rules if can_impose(rule, control) and found.rules[rule] is not None]
    kept = found.checks.kept(control, imposed(usable, control)) if found.checks and usable else None
    grouped: dict[object, list[Rule]] = {}
    for rule in sorted(
        rules,
        key=lambda rule: (max(rule.columns) >= control.x.shape[1], PLAINEST.index(rule.kind), rule.columns),
    ):
        is_single = len(rule.columns) == 1 and not (
            rule.kind == "constant" and inputs.subject.variables[rule.columns[0]].choices
        )
        grouped.setdefault(
            (rule.kind, rule.coefficients, rule.fit.level if rule.fit.is_bound else None)
            if is_single
            else rule,
            [],
        ).append(rule)
    return Stretch(
        kind="whole" if starts and ends else "start" if starts else "end" if ends else "between",
        variables=inputs.subject.names(rule.columns[0] for rule in rules if can_impose(rule, control)),
        low=max(rule.holds[0] for rule in rules),
        high=min(rule.holds[1] for rule in rules),
        extent=float(np.ptp(found.stations.values[:, 0])),
        statements=tuple(_statement(alike, inputs) for alike in grouped.values()),
        imposed=inputs.subject.names(rule.columns[0] for rule in usable),
        kept=kept if kept is not None and kept >= KEEPS - 0.03 else None,
        is_checked=found.checks is not None,
    )


def _statement(rules: list[Rule], inputs: Inputs) -> Statement:
    first = rules[0]
    names = tuple(name for rule in rules for name in names_in(rule, inputs))
    side: Literal["lower", "upper"] | None = (
        ("upper" if first.fit.level else "lower") if first.fit.is_bound else None
    )
    return Statement(
        first.kind, names, first.coefficients, side, max(rule.fit.tolerance for rule in rules) > 0.01
    )
