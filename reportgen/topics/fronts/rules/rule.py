"""A rule, and the finding of rules in solutions that lie along a front."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.numerics.rounding import place, rounded
from reportgen.numerics.stretches import LEAST_POINTS, Fit, Search
from reportgen.topics.objective_space import Front
from reportgen.topics.topic import Inputs

POLISHED = 0.004, 0.03  # the least and the greatest tolerance
RECORDED = 0.025, 0.15
RECORDED_WITHOUT_ORDER = 0.025, 0.06  # where a drift along the front cannot be told from scatter
MOST_RELATED = 30  # variables
LEAST_BINDING = 0.1  # of the front
REACH = 0.02  # of the front: a stretch ends halfway to the next solution, but not in the middle of a gap
SIMPLER = 0.8  # a power law is preferred to a line if it holds on this share as much

Kind = Literal["constant", "bound", "ratio", "power", "linear", "constraint"]


@dataclass(frozen=True)
class Rule:
    """Columns count through the variables, and on through the objectives."""

    kind: Kind
    columns: tuple[int, ...]  # what is ruled, then what rules it; or a constraint's index
    coefficients: tuple[float, ...]
    fit: Fit
    holds: tuple[float, float]  # the least and the greatest value of the first objective
    is_whole: bool

    def covers(self, front: Front) -> Bools:
        first = front.values[:, 0]
        return np.asarray(self.is_whole | ((self.holds[0] <= first) & (first <= self.holds[1])))

    def predicted(self, front: Front) -> Floats:
        if len(self.columns) == 1:
            return np.full(len(front), self.coefficients[0])
        z = table(front)[:, self.columns[1]]
        if self.kind == "linear":
            return np.asarray(self.coefficients[0] + self.coefficients[1] * z)
        with np.errstate(all="ignore"):
            return np.asarray(
                self.coefficients[0] * z ** (self.coefficients[1] if self.kind == "power" else 1)
            )


def table(front: Front) -> Floats:
    return np.column_stack([front.x, front.values])


def names_in(rule: Rule, inputs: Inputs) -> tuple[str, ...]:
    subject = inputs.subject
    assert subject.space
    if rule.kind == "constraint":
        return (subject.limit_names(len(subject.space.usual_slack))[rule.columns[0]],)
    names = [*subject.labels, *(goal.name for goal in subject.objectives)]
    return tuple(names[column] for column in rule.columns)


def shares(x: Floats, inputs: Inputs) -> Floats:
    """Of each variable's range."""
    summaries = inputs.summaries
    scaled = inputs.subject.encoding.scaled(x) - summaries.low
    return np.asarray(scaled / np.where(summaries.width > 0, summaries.width, 1))


def _short(value: float, error: float) -> float:
    """In the fewest digits that come within `error` of it, and at most five."""
    shorter = [0.0, *(rounded(value, place(abs(value), digits)) for digits in range(1, 6) if value)]
    return next((each for each in shorter if abs(each - value) <= error), shorter[-1])


class Finder:
    def __init__(self, stations: Front, is_polished: bool, inputs: Inputs) -> None:
        self._stations, self._inputs, self._count = stations, inputs, stations.x.shape[1]
        is_ordered = stations.values.shape[1] == 2
        recorded = RECORDED if is_ordered else RECORDED_WITHOUT_ORDER
        self._search = Search(*(POLISHED if is_polished else recorded), is_ordered)
        self._shares = shares(stations.x, inputs)
        with np.errstate(all="ignore"):
            self._logs = np.where(table(stations) > 0, np.log(table(stations)), np.nan)

    def rules(self, skipped: Bools) -> list[Rule]:
        candidates = np.flatnonzero(~skipped & (self._inputs.summaries.width > 0)).tolist()
        levels = [rule for j in candidates for rule in self._constants(j)]
        whole = {rule.columns[0] for rule in levels if rule.is_whole}
        variables = self._inputs.subject.variables
        moving = [j for j in candidates if j not in whole and variables[j].kind == "real"]
        relations = list(self._relations(moving[:MOST_RELATED]))
        # What follows a law there is only changing slowly.
        kept = [rule for rule in levels if not any(_explains(law, rule) for law in relations)]
        return [*kept, *relations, *self._binding()]

    def _rule(self, kind: Kind, columns: tuple[int, ...], coefficients: tuple[float, ...], fit: Fit) -> Rule:
        first = self._stations.values[:, 0]
        reach = np.concatenate([[0], np.minimum(np.diff(first) / 2, REACH * np.ptp(first)), [0]])
        holds = float(first[fit.first] - reach[fit.first]), float(first[fit.end - 1] + reach[fit.end])
        return Rule(kind, columns, coefficients, fit, holds, len(fit) == len(first))

    def _constants(self, j: int) -> Iterator[Rule]:
        variable, (low, high) = self._inputs.subject.variables[j], self._inputs.shared.range
        levels = None if variable.kind == "real" else int(high[j] - low[j]) + 1
        is_ranged = variable.kind in ("real", "integer")
        bounds = tuple(
            float(side)
            for side, end in enumerate((variable.low, variable.high))
            if is_ranged and end is not None
        )
        for fit in self._search.constants(self._shares[:, j], levels, bounds):
            values = self._stations.x[fit.rows, j]
            value = float(np.nanquantile(values, 0.5, method="nearest"))
            if fit.is_bound:
                value = float((low, high)[int(fit.level)][j])
            elif levels is None:
                scatter = float(np.nanmedian(np.abs(values - value)))
                value = _short(value, max(scatter / 2, 1e-3 * min(abs(value) or np.inf, high[j] - low[j])))
            yield self._rule("bound" if fit.is_bound else "constant", (j,), (value,), fit)

    def _relations(self, moving: list[int]) -> Iterator[Rule]:
        """Each variable by an earlier one; else by an objective. Then each objective by the first."""
        objectives, leaders = range(self._count, self._logs.shape[1]), list[int]()
        for j in moving:
            by_variable = _longest([self._between(j, other) for other in leaders])
            if not (by_variable and by_variable.is_whole):
                leaders.append(j)
            by_objective = _longest([self._power(j, objective) for objective in objectives])
            is_implied = by_variable and by_objective and len(by_objective.fit) <= 1.1 * len(by_variable.fit)
            yield from filter(None, [by_variable, None if is_implied else by_objective])
        yield from filter(None, (self._power(objective, self._count) for objective in objectives[1:]))

    def _between(self, y: int, z: int) -> Rule | None:
        power, encoding = self._power(y, z), self._inputs.subject.encoding
        fit = (
            None
            if encoding.is_log[[y, z]].any()
            else self._search.line(self._shares[:, y], self._shares[:, z])
        )
        if not fit:
            return power
        low, width = self._inputs.summaries.low, self._inputs.summaries.width
        slope = fit.slope * width[y] / width[z]
        level = low[y] + width[y] * fit.level - slope * low[z]
        if power and len(power.fit) >= (len(fit) if power.kind == "ratio" else SIMPLER * len(fit)):
            is_odd = power.kind == "power" and round(power.coefficients[1] * 6, 6) % 1
            if not (is_odd and fit.tolerance <= power.fit.tolerance):
                return power
        if abs(level) <= fit.tolerance * width[y] / 2:
            values = self._stations.x[fit.rows]
            ratio = float(values[:, y] @ values[:, z] / (values[:, z] @ values[:, z]))
            return self._rule("ratio", (y, z), (_short(ratio, abs(ratio) * fit.tolerance / 4),), fit)
        error = fit.tolerance * width[y] / 4
        short = _short(slope, error / width[z])
        level += (slope - short) * (low[z] + width[z] / 2)  # so that the line turns about its middle
        return self._rule("linear", (y, z), (_short(level, error), short), fit)

    def _power(self, y: int, z: int) -> Rule | None:
        if not (fit := self._search.power(self._logs[:, y], self._logs[:, z])):
            return None
        exponent = fit.slope if abs(fit.slope) == 1 / 3 else _short(fit.slope, 0.01)
        level = float(np.nanmedian((self._logs[:, y] - exponent * self._logs[:, z])[fit.rows]))
        factor = _short(float(np.exp(level)), float(np.exp(level)) * fit.tolerance / 4)
        if exponent == 1:
            return self._rule("ratio", (y, z), (factor,), fit)
        return self._rule("power", (y, z), (factor, exponent), fit)

    def _binding(self) -> Iterator[Rule]:
        space = self._inputs.subject.space
        assert space
        for index, (values, usual) in enumerate(
            zip(self._stations.constraints.T, space.usual_slack, strict=False)
        ):
            is_reached = -values <= 2 * self._search.floor * usual
            for fit in (
                self._search.constants(is_reached.astype(float), 2, ()) if len(values) >= LEAST_POINTS else ()
            ):
                if fit.level == 1 and len(fit) >= LEAST_BINDING * len(values):
                    yield self._rule("constraint", (index,), (), fit)


def _longest(rules: list[Rule | None]) -> Rule | None:
    return max(filter(None, rules), key=lambda rule: len(rule.fit), default=None)


def _explains(law: Rule, level: Rule) -> bool:
    shared = min(law.fit.end, level.fit.end) - max(law.fit.first, level.fit.first)
    return level.columns[0] in law.columns and shared >= 0.7 * len(level.fit)
