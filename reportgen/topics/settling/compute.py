"""The best solution's variables: where they settled, and their leeway where it can be had."""

from dataclasses import asdict, dataclass
from typing import Literal

from reportgen.core.arrays import Floats
from reportgen.topics import credit
from reportgen.topics.settling.leeway import Leeway, default_tolerance, leeway, leeway_evaluations
from reportgen.topics.settling.settle import Settling, settle
from reportgen.topics.topic import Inputs, Rows, Tables

ABOVE_NOISE = 10  # standard deviations, for a tolerance

NoLeeway = Literal["noise", "constraints", "budget"]


@dataclass(frozen=True)
class Settled:
    best_x: Floats
    variables: tuple[Settling, ...]
    tolerance: float
    leeway: tuple[Leeway, ...]
    no_leeway: NoLeeway | None  # though the objective is at hand
    noise: float
    unseen_constraints: bool  # the runs had constraints, which could not be evaluated


def compute(inputs: Inputs) -> Settled:
    summaries, encoding, asked = inputs.summaries, inputs.subject.encoding, inputs.subject.settings.tolerance
    best_x = summaries.best.best_x
    assert best_x is not None
    meter = inputs.meter if inputs.result(credit.TOPIC).objective_matches else None
    tolerance = default_tolerance(summaries.best) if asked is None else asked
    noise = (meter.noise(best_x) or 0) if meter else 0
    is_seen = meter and (meter.sees_constraints or not inputs.result(credit.TOPIC).unseen_constraints)
    unseen_constraints = summaries.is_constrained and not is_seen
    rooms: list[Leeway] = []
    no_leeway: NoLeeway | None = None
    if meter and meter.left < leeway_evaluations(encoding):
        no_leeway = "budget"
    elif meter and unseen_constraints:
        no_leeway = "constraints"
    elif meter and asked is not None and asked < ABOVE_NOISE * noise:
        no_leeway = "noise"
    elif meter:
        tolerance = max(tolerance, ABOVE_NOISE * noise)
        rooms = leeway(best_x, tolerance, summaries.low, summaries.high, encoding, meter)
    return Settled(best_x, settle(inputs), tolerance, tuple(rooms), no_leeway, noise, unseen_constraints)


def tables(settled: Settled, inputs: Inputs) -> Tables:
    rows = []
    for j, variable in enumerate(inputs.subject.variables):
        row = asdict(settled.variables[j]) | {"variable": variable.name, "best_value": settled.best_x[j]}
        if settled.leeway:
            room = settled.leeway[j]
            choices = [variable.choices[index] for index in room.choices]
            row |= {"leeway_low": room.low, "leeway_high": room.high, "leeway_choices": choices or None}
        rows.append(row)
    yield Rows("settling", rows)
    yield Rows("pairs", [{"tolerance": settled.tolerance}])
