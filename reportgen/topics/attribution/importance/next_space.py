"""An untested suggestion for the next search."""

from collections.abc import Iterator, Mapping
from typing import Literal

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.variables import Variable
from reportgen.topics.attribution.importance.conditions import Conditions
from reportgen.topics.attribution.importance.effects import GoodRange, is_listed, rounded_outwards
from reportgen.topics.attribution.importance.weighing import Standing
from reportgen.topics.convergence.trials.sample import Sample
from reportgen.topics.subject import Subject
from reportgen.warehouse.connection import Row

WIDER = 0.5  # of the range that was tried
LOG_WIDER = 10


def beyond(variable: Variable, tried: Floats, edge: Literal["lower", "upper"]) -> float | None:
    """A bound past that edge; None where it looks like a natural limit, as 0 and 1 do."""
    low, high = float(tried.min()), float(tried.max())
    step = 1.0 if variable.kind == "integer" else 0.0
    if edge == "upper":
        if not step and low >= 0 and 0.9 <= high <= 1:
            return None
        return high * LOG_WIDER if variable.log else high + max(step, WIDER * (high - low))
    if low >= 0 and (low <= step or (not variable.log and low < 0.05 * high and not step)):
        return None
    further = low / LOG_WIDER if variable.log else low - max(step, WIDER * (high - low))
    return max(further, step, low / LOG_WIDER) if low > 0 else further


def suggestions(
    subject: Subject,
    sample: Sample,
    standings: Mapping[int, Standing],
    ranges: Mapping[int, GoodRange],
    conditions: Conditions,
) -> Iterator[Row]:
    best, may_fix = sample.x[sample.good[0]], bool(sample.is_feasible.all())
    parents = {condition.parent for condition in conditions.values()}
    for j in [*(j for j in range(len(best)) if j not in conditions), *conditions]:
        variable, tried = subject.variables[j], np.unique(sample.x[~np.isnan(sample.x[:, j]), j])
        if (len(tried) < 2 and j not in ranges) or standings.get(j) in ("result", "context"):
            continue
        action, values, found = "keep", tried, ranges.get(j)
        if may_fix and standings.get(j) == "idle" and j not in parents and not np.isnan(best[j]):
            action, values = "fix", best[[j]]
        elif found:
            action, values = "narrow", np.array(found.choices or [found.low, found.high], float)
            if found.edge and (bound := beyond(variable, tried, found.edge)) is not None:
                action, values = "raise" if found.edge == "upper" else "lower", np.append(values, bound)
        elif variable.low is not None and variable.high is not None and not variable.choices:
            values = np.array([variable.low, variable.high])
        row: Row = {"variable": variable.name, "action": action} | _extent(variable, values, action)
        if is_listed(variable, sample.x[:, j]) and action in ("keep", "narrow"):
            row["choices"] = [
                str(int(value)) for value in tried if row["low"] <= value <= row["high"]
            ] or None
        if condition := conditions.get(j):
            row |= {"parent": subject.labels[condition.parent], "parent_values": condition.values}
        yield row


def _extent(variable: Variable, values: Floats, action: str) -> Row:
    if variable.choices:
        return {"choices": [variable.choices[int(index)] for index in values]}
    low, high = float(values.min()), float(values.max())
    if variable.kind != "real":
        low, high = round(low), round(high)
    elif action == "fix":
        low = high = float(f"{low:.4g}")
    elif action != "narrow":
        unbounded = Variable(variable.name, log=variable.log)
        low, high = rounded_outwards(low, high, variable if action == "keep" else unbounded)
    return {"low": low, "high": high}
