"""The limits at the best solution: priced where the functions allow, else as recorded."""

import math
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Literal

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.objective import OutOfBudget
from reportgen.numerics.local import descend, feasible
from reportgen.numerics.rounding import printable
from reportgen.topics.solution import settling
from reportgen.topics.solution.limits import record
from reportgen.topics.solution.limits.averaged import searched
from reportgen.topics.solution.limits.fitted import fitted_limits
from reportgen.topics.solution.limits.limit import STEP, Limit, bounds, constraints
from reportgen.topics.solution.limits.prices import priced
from reportgen.topics.solution.limits.steps import neighbours, with_integer_bounds
from reportgen.topics.solution.settling.printing import PRINTING_LOSS
from reportgen.topics.topic import Inputs, Rows, Tables

NEAR_BOUND = 0.02  # of the range
MOST_POLISHED = 100  # variables
BLURS = 3  # a search on single calls cannot be expected to end nearer the optimum

State = Literal["priced", "observed", "unconverged", "infeasible"]
NoPrices = Literal["functions", "noise", "budget", "size"]


@dataclass(frozen=True)
class Limits:
    state: State
    limits: tuple[Limit, ...]
    x: Floats | None = None  # the better solution that a local search found, or the least infeasible one
    cost: float | None = None  # of that, or of the polished solution
    no_prices: NoPrices | None = None
    fitted_gain: float | None = None  # under noise, what the local search gained on fresh calls
    blur: float = 0.0  # the noise in the active constraints, as a cost
    polished: Floats | None = None  # the solution that was priced, if the best found is short of its limits


def applies(inputs: Inputs) -> bool:
    summaries, encoding = inputs.summaries, inputs.subject.encoding
    if summaries.is_constrained or not summaries.feasible:
        return bool(summaries.runs)
    scaled = encoding.scaled(inputs.result(settling.TOPIC).best_x)
    is_near = np.fmin(scaled - encoding.low, encoding.high - scaled) < NEAR_BOUND * summaries.width
    return not inputs.subject.is_cheap and bool((is_near & ~encoding.is_discrete).any())


def compute(inputs: Inputs) -> Limits:
    if not inputs.summaries.feasible:
        return _nearest(inputs)
    settled = inputs.result(settling.TOPIC)
    reason: NoPrices = "budget"
    if settled.is_noisy:
        reason = "noise"
        if not settled.unseen_constraints and (found := _by_fit(inputs)):
            return found
    elif not settled.leeway and settled.no_leeway != "budget":
        reason = "functions"
    elif sum(variable.is_continuous for variable in inputs.subject.variables) > MOST_POLISHED:
        reason = "size"
    elif not settled.unseen_constraints:
        with suppress(OutOfBudget):
            return _by_functions(inputs)
    best = record.best_row(inputs)
    names = inputs.subject.limit_names(len(best.constraints))
    seen = [
        *constraints(names, best.constraints, record.recorded_scales(best, inputs)),
        *bounds(best.x, inputs),
    ]
    noisy = {index for index, sd in enumerate(settled.constraint_noise) if sd}

    def is_open(limit: Limit) -> bool:
        return limit.slack is None or (limit.kind == "constraint" and limit.index in noisy)

    observed = (replace(limit, binding=None if is_open(limit) else limit.is_reached) for limit in seen)
    return Limits("observed", tuple(limit for limit in observed if limit.is_declared), no_prices=reason)


def _nearest(inputs: Inputs) -> Limits:
    nearest = record.best_row(inputs)
    values = nearest.constraints
    limits = constraints(inputs.subject.limit_names(len(values)), values, np.zeros(len(values)))
    cost = inputs.subject.sign * float(nearest.run.fitness[nearest.index])
    return Limits("infeasible", tuple(limits), nearest.x, cost)


def _by_fit(inputs: Inputs) -> Limits | None:
    settled = inputs.result(settling.TOPIC)
    if (search := searched(settled.best_x, settled.worthwhile, inputs)) is None:
        return None
    optimum, limits = search.descent.optimum, list(fitted_limits(search, inputs))
    blur = math.hypot(*(optimum.prices * settled.constraint_noise))
    if not search.descent.has_arrived:  # what holds it on the way says nothing of the optimum
        limits = [replace(limit, binding=None, price=None, step=None, saving=None) for limit in limits]
    kept = tuple(limit for limit in limits if limit.is_declared or limit.binding)
    if search.gain > max(settled.worthwhile, BLURS * math.hypot(blur, settled.noise)):
        return Limits("unconverged", kept, search.x, search.cost, fitted_gain=search.gain, blur=blur)
    if not search.descent.has_arrived:
        return None
    return Limits("priced", kept, cost=search.cost, fitted_gain=search.gain, blur=blur)


def _by_functions(inputs: Inputs) -> Limits:
    settled, meter = inputs.result(settling.TOPIC), inputs.meter
    assert meter
    patch, worthwhile = inputs.patch(settled.best_x), settled.worthwhile
    best, scales = patch.at(patch.origin), np.abs(patch.slopes(patch.origin)[1:]).max(axis=1, initial=0)
    ceilings = feasible(len(best.values))
    optimum = descend(patch, patch.origin, ceilings, worthwhile) or best
    # Starting again forgets the curvature of the way there, which often stops SLSQP short.
    optimum = descend(patch, optimum.u, ceilings, worthwhile) or optimum
    polished = patch.solution(optimum.u)
    nearby = neighbours(polished, inputs)
    around = meter.values(nearby).reshape(len(nearby), len(best.values))
    stepped = np.nan_to_num(np.abs(around - optimum.values)[:, 1:]).max(axis=0, initial=0) / STEP
    names = inputs.subject.limit_names(len(scales))
    limits = [
        *constraints(names, best.values[1:], np.where(scales > 0, scales, stepped)),
        *bounds(settled.best_x, inputs),
    ]
    costs = np.append(optimum.cost, np.where((around <= ceilings).all(axis=1), around[:, 0], np.inf))
    if costs.min() < best.cost - worthwhile:
        better = np.vstack([polished, nearby])[costs.argmin()]
        with suppress(OutOfBudget):
            better = printable(
                inputs.patch(better), feasible(len(ceilings), costs.min() + PRINTING_LOSS * worthwhile)
            )
        return Limits(
            "unconverged", tuple(limit for limit in limits if limit.is_declared), better, float(costs.min())
        )
    limits = priced(limits, patch, optimum, worthwhile, {limit.name for limit in inputs.subject.limits})
    after = [*constraints(names, optimum.values[1:], np.zeros(len(names))), *bounds(polished, inputs)]
    limits = [replace(limit, polished_slack=now.slack) for limit, now in zip(limits, after, strict=True)]
    blocks = (around[around[:, 0] < optimum.cost, 1:] > 0).any(axis=0) & (scales == 0)
    for index in np.flatnonzero(blocks):
        limits[index] = replace(limits[index], binding=True)
    with suppress(OutOfBudget):
        limits = with_integer_bounds(limits, polished, optimum.cost, worthwhile, inputs)
    kept = tuple(limit for limit in limits if limit.is_declared or limit.binding)
    if not any(not limit.is_reached and limit.price is not None for limit in kept if limit.binding):
        return Limits("priced", kept, cost=optimum.cost)
    with suppress(OutOfBudget):
        most = optimum.cost + PRINTING_LOSS * min(worthwhile, best.cost - optimum.cost)
        polished = printable(inputs.patch(polished), feasible(len(ceilings), most))
    return Limits("priced", kept, cost=optimum.cost, polished=polished)


def tables(found: Limits, inputs: Inputs) -> Tables:
    rows = []
    for position, limit in enumerate(found.limits, 1):
        row = asdict(limit) | {"position": position}
        del row["index"]
        row["declared"] = row.pop("is_declared")
        rows.append(row)
    yield Rows("limits", rows)
