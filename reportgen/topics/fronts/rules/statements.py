"""Rules as a page states them: measured on the front's own designs, in the digits that are printed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING
from typing import Literal

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.rounding import place, rounded
from reportgen.topics.finding import Finding
from reportgen.topics.fronts.rules.rule import Kind, Rule, names_in, table
from reportgen.topics.objective_space import Front
from reportgen.topics.topic import Inputs

SAME_END = 0.08  # of the front
PLAINEST = ("bound", "constant", "constraint", "ratio", "linear", "power")
LEAST_DESIGNS = 5
MOST = 0.9, 0.8  # of the designs, where a rule does not hold for all
EXACT, CLOSE, LOOSEST = 1e-6, 0.02, 0.1  # of the range, or of the value
STRAY = 3  # times the error of most designs
NARROW = 0.25  # of an integer's extent on the front


@dataclass(frozen=True)
class Statement:
    kind: Kind
    names: tuple[str, ...]  # all the variables with this constant; the two of a relation; or a constraint
    coefficients: tuple[float, ...]  # of an integer's constant, perhaps the two ends of its values
    side: Literal["lower", "upper"] | None = None
    within: float | None = None  # None where an earlier release did not measure it
    is_relative: bool = False  # `within` is a share of the value
    misses: int = 0  # the designs of the stretch for which it does not hold
    constraint: int | None = None  # its index


@dataclass(frozen=True, kw_only=True)
class Stretch(Finding):
    topic = "stretch"

    kind: Literal["whole", "start", "end", "between"]  # by the first objective's value
    low: float
    high: float
    statements: tuple[Statement, ...]
    designs: int = 0


def stretches(
    rules: Iterable[Rule], stations: Front, listed: Front, inputs: Inputs
) -> tuple[list[Stretch], set[Rule]]:
    """With the rules that they state. The others were too far from the front's designs to be of use."""
    first, found, stated = listed.values[:, 0], [], set[Rule]()
    for group in _by_stretch(rules, len(stations)):
        stretch = _extent(group, stations)
        is_above = (first >= stretch.low) | (stretch.kind in ("whole", "start"))
        is_below = (first <= stretch.high) | (stretch.kind in ("whole", "end"))
        designs = listed.only(np.flatnonzero(is_above & is_below))
        if len(designs) < LEAST_DESIGNS:
            continue
        judge = _Judge(designs, listed, inputs)
        if held := [each for alike in _by_wording(group, inputs) for each in judge.held(alike)]:
            own = [rule for _, alike in held for rule in alike]
            ruled = [
                r.columns[0] for r in own if r.kind != "constraint" and max(r.columns) < designs.x.shape[1]
            ]
            statements = tuple(statement for statement, _ in held)
            variables = inputs.subject.names(ruled)
            found.append(replace(stretch, statements=statements, designs=len(designs), variables=variables))
            stated.update(own)
    return sorted(found, key=lambda each: (each.kind != "whole", each.low, each.high)), stated


def _by_stretch(rules: Iterable[Rule], count: int) -> list[list[Rule]]:
    def are_alike(one: Rule, other: Rule) -> bool:
        apart = max(abs(one.fit.first - other.fit.first), abs(one.fit.end - other.fit.end))
        return one.is_whole == other.is_whole and apart <= min(SAME_END * count, len(other.fit) / 2)

    groups: list[list[Rule]] = []
    for rule in sorted(rules, key=lambda rule: -len(rule.fit)):
        if group := next((group for group in groups if are_alike(group[0], rule)), None):
            group.append(rule)
        else:
            groups.append([rule])
    return groups


def _extent(rules: list[Rule], stations: Front) -> Stretch:
    """The part where they all hold."""
    starts, ends = all(r.fit.first == 0 for r in rules), all(r.fit.end == len(stations) for r in rules)
    low, high = max(rule.holds[0] for rule in rules), min(rule.holds[1] for rule in rules)
    # An end is known no better.
    last = place(min(3 * float(np.ptp(stations.values[:, 0])), 20 * abs(high - low)) or 1, 3)
    return Stretch(
        kind="whole" if starts and ends else "start" if starts else "end" if ends else "between",
        low=rounded(low, last),
        high=rounded(high, last),
        statements=(),
    )


def _by_wording(rules: list[Rule], inputs: Inputs) -> Iterable[list[Rule]]:
    """One phrase can state the same constant of several real variables."""
    variables, grouped = inputs.subject.variables, dict[object, list[Rule]]()
    for rule in sorted(
        rules, key=lambda r: (max(r.columns) >= len(variables), PLAINEST.index(r.kind), r.columns)
    ):
        key: object = rule
        if rule.kind in ("constant", "bound") and (own := variables[rule.columns[0]]).kind == "real":
            key = rule.kind, rule.coefficients, rule.fit.is_bound and rule.fit.level, own.unit
        grouped.setdefault(key, []).append(rule)
    return grouped.values()


class _Judge:
    """Of the designs of one stretch."""

    def __init__(self, designs: Front, whole: Front, inputs: Inputs) -> None:
        self._designs, self._whole, self._inputs = designs, whole, inputs
        low, high = inputs.shared.range
        self._widths = np.concatenate([high - low, np.ptp(whole.values, axis=0)])

    def held(self, alike: list[Rule]) -> Iterator[tuple[Statement, list[Rule]]]:
        """If they do not hold together, then without those that fit worst."""
        left = sorted(
            alike, key=lambda rule: float(np.quantile(self._errors(rule), MOST[1], method="higher"))
        )
        while left:
            if statement := self._statement(sorted(left, key=lambda rule: rule.columns)):
                yield statement, left
                return
            left.pop()

    def _printed(self, rule: Rule) -> Rule:
        """A constant shows a tenth of its tolerance, and a law three digits."""
        if rule.kind not in ("constant", "ratio", "power") or not (first := rule.coefficients[0]):
            return rule
        last = place(abs(first), 3)
        if rule.kind == "constant":
            last = min(
                last,
                0
                if self._is_discrete(rule)
                else place(10 * rule.fit.tolerance * self._widths[rule.columns[0]], 2),
            )
        return replace(rule, coefficients=(round(first, -last), *rule.coefficients[1:]))

    def _is_discrete(self, rule: Rule) -> bool:
        is_level = rule.kind in ("constant", "bound")
        return is_level and self._inputs.subject.variables[rule.columns[0]].kind != "real"

    def _errors(self, rule: Rule, is_relative: bool = False) -> Floats:
        if rule.kind == "constraint":
            errors = np.abs(self._designs.constraints[:, rule.columns[0]])
        else:
            predicted = self._printed(rule).predicted(self._designs)
            with np.errstate(all="ignore"):
                errors = np.abs(table(self._designs)[:, rule.columns[0]] - predicted)
                errors = errors / np.abs(predicted) if is_relative else errors
        return np.where(np.isnan(errors), np.inf, errors)

    def _statement(self, rules: list[Rule]) -> Statement | None:
        first, space = rules[0], self._inputs.subject.space
        assert space
        names = tuple(name for rule in rules for name in names_in(rule, self._inputs))
        statement = Statement(first.kind, names, self._printed(first).coefficients)
        if first.kind == "constraint":
            statement = replace(statement, constraint=first.columns[0])
        if first.fit.is_bound:
            statement = replace(statement, side="upper" if first.fit.level else "lower")
        if self._is_discrete(first):
            return self._counted(statement, first.columns[0])
        widths = space.usual_slack if first.kind == "constraint" else self._widths
        for is_relative in (True, False) if first.kind in ("ratio", "power") else (False,):
            errors = np.max([self._errors(rule, is_relative) for rule in rules], axis=0)
            width = 1 if is_relative else min(widths[rule.columns[0]] for rule in rules)
            if (within := _tolerance(errors, width)) is not None:
                misses = int((errors > (within or EXACT * width)).sum())
                return replace(statement, within=within, is_relative=is_relative, misses=misses)
        return None

    def _counted(self, statement: Statement, j: int) -> Statement | None:
        values = self._designs.x[:, j]
        share = float((values == statement.coefficients[0]).mean())
        if share < MOST[0] and self._inputs.subject.variables[j].kind == "integer":
            ends = float(values.min()), float(values.max())
            if 0 < ends[1] - ends[0] <= NARROW * np.ptp(self._whole.x[:, j]):
                return Statement("constant", statement.names, ends, within=0)
        misses = int((values != statement.coefficients[0]).sum())
        return replace(statement, within=0, misses=misses) if share >= MOST[1] else None


def _tolerance(errors: Floats, width: float) -> float | None:
    """A round one that all the designs meet, unless a few strays would make it too wide."""
    if not np.isfinite(width):
        return None
    largest, *most = np.quantile(errors, [1, *MOST], method="higher").tolist()
    has_strays = largest > max(CLOSE * width, STRAY * most[0])
    for error in [largest] * (not has_strays) + most:
        if error <= EXACT * width:
            return 0
        if error <= LOOSEST * width:
            return rounded(error, place(error, 1), ROUND_CEILING)
    return None
