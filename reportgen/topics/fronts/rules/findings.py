"""The variables' roles, and the rules by the stretch on which they hold together."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.numerics.rounding import place, rounded
from reportgen.numerics.stretches import LEAST_POINTS
from reportgen.topics.finding import Finding
from reportgen.topics.fronts.rules.checks import can_impose
from reportgen.topics.fronts.rules.compute import Principles, Role, names_in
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
    is_too_noisy: bool = False  # for the objective to check them


@dataclass(frozen=True)
class Statement:
    kind: Kind
    names: tuple[str, ...]  # all the variables with this constant; the two of a relation; or constraints
    coefficients: tuple[float, ...]
    side: Literal["lower", "upper"] | None = None
    is_loose: bool = False
    spread: float | None = None  # within which the first coefficient must show a difference


@dataclass(frozen=True, kw_only=True)
class Stretch(Finding):
    topic = "stretch"

    kind: Literal["whole", "start", "end", "between"]  # by the first objective's value
    low: float
    high: float
    statements: tuple[Statement, ...]


def findings(found: Principles, inputs: Inputs) -> Iterator[Finding]:
    subject, count = inputs.subject, len(found.stations)
    if count < LEAST_POINTS:
        yield Roles(kind="too_few")
        return

    def having(role: Role) -> tuple[str, ...]:
        return subject.names(j for j, own in found.roles.items() if own == role)

    yield Roles(
        kind="checked" if found.checks else "observed",
        variables=having("trades"),
        free=having("free"),
        is_too_noisy=found.is_noisy and inputs.meter is not None,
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
    count, width = found.stations.x.shape
    starts, ends = all(rule.fit.first == 0 for rule in rules), all(rule.fit.end == count for rule in rules)
    grouped: dict[object, list[Rule]] = {}
    for rule in sorted(rules, key=lambda r: (max(r.columns) >= width, PLAINEST.index(r.kind), r.columns)):
        grouped.setdefault(_wording(rule, inputs), []).append(rule)
    last = place(3 * float(np.ptp(found.stations.values[:, 0])) or 1, 3)  # an end is known no better
    return Stretch(
        kind="whole" if starts and ends else "start" if starts else "end" if ends else "between",
        variables=inputs.subject.names(rule.columns[0] for rule in rules if can_impose(rule, found.control)),
        low=rounded(max(rule.holds[0] for rule in rules), last),
        high=rounded(min(rule.holds[1] for rule in rules), last),
        statements=tuple(_statement(alike, inputs) for alike in grouped.values()),
    )


def _wording(rule: Rule, inputs: Inputs) -> object:
    """Equal for rules that one phrase can state."""
    if rule.kind == "constraint":
        return rule.kind
    if len(rule.columns) > 1 or (variable := inputs.subject.variables[rule.columns[0]]).choices:
        return rule
    return rule.kind, rule.coefficients, rule.fit.is_bound and rule.fit.level, variable.kind, variable.unit


def _statement(rules: list[Rule], inputs: Inputs) -> Statement:
    first, tolerance = rules[0], max(rule.fit.tolerance for rule in rules)
    names = tuple(name for rule in rules for name in names_in(rule, inputs))
    statement = Statement(first.kind, names, first.coefficients, is_loose=tolerance > 0.01)
    if first.kind in ("constant", "linear"):
        low, high = (float(ends[first.columns[0]]) for ends in inputs.shared.range)
        return replace(statement, spread=10 * tolerance * (high - low))
    return replace(statement, side=("upper" if first.fit.level else "lower") if first.fit.is_bound else None)
