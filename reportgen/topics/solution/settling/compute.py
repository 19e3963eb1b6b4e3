"""The best solution's variables: where they settled, and their leeway where it can be had."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Literal

from reportgen.core.arrays import Floats
from reportgen.topics.attribution import credit
from reportgen.topics.solution.settling.leeway import (
    Leeway,
    Stop,
    default_tolerance,
    leeway,
    leeway_evaluations,
)
from reportgen.topics.solution.settling.printing import Printed, printed
from reportgen.topics.solution.settling.settle import Settling, settle
from reportgen.topics.subject import Subject
from reportgen.topics.topic import Inputs, Rows, Tables
from reportgen.warehouse.connection import Row

ABOVE_NOISE = 10  # standard deviations, for a tolerance
LEAST_WORTHWHILE = 1e-4  # of the gain: near an optimum of 0, any polish halves the fitness

NoLeeway = Literal["noise", "noisy_constraints", "constraints", "budget"]


@dataclass(frozen=True)
class Settled:
    best_x: Floats
    variables: tuple[Settling, ...]
    tolerance: float
    leeway: tuple[Leeway, ...]
    no_leeway: NoLeeway | None  # though the objective is at hand
    noise: float  # the standard deviation of the cost
    constraint_noise: tuple[float, ...]
    unseen_constraints: bool  # the runs had constraints, which could not be evaluated
    printed: Printed | None  # None where it could not be checked, and rounding is taken to be harmless
    worthwhile: float  # a smaller gain from searching on does not make a run unconverged
    limit_names: tuple[str, ...]
    is_trusted: bool  # the objective is at hand, and gives the recorded values again

    @property
    def is_noisy(self) -> bool:
        return bool(self.noise) or any(self.constraint_noise)


def compute(inputs: Inputs) -> Settled:
    summaries, encoding, asked = inputs.summaries, inputs.subject.encoding, inputs.subject.settings.tolerance
    best_x = summaries.best.best_x
    assert best_x is not None
    credited = inputs.result(credit.TOPIC)
    meter = None if credited.whole.verdict.reason == "mismatch" else inputs.meter
    tolerance = default_tolerance(summaries.best) if asked is None else asked
    noises = inputs.shared.noises(meter) if meter else None
    noise, *constraint_noise = [0.0] if noises is None else noises.tolist()
    is_seen = meter and (meter.sees_constraints or not credited.unseen_constraints)
    unseen_constraints = summaries.is_constrained and not is_seen
    rooms: list[Leeway] = []
    no_leeway: NoLeeway | None = None
    if meter and not credited.objective_matches:
        no_leeway = "noise"
    elif any(constraint_noise):
        no_leeway = "noisy_constraints"
    elif meter and meter.left < leeway_evaluations(encoding):
        no_leeway = "budget"
    elif meter and unseen_constraints:
        no_leeway = "constraints"
    elif meter and asked is not None and asked < ABOVE_NOISE * noise:
        no_leeway = "noise"
    elif meter:
        tolerance = max(tolerance, ABOVE_NOISE * noise)
        rooms = leeway(best_x, tolerance, summaries.low, summaries.high, encoding, meter)
    shown = Printed(best_x) if summaries.is_constrained else None
    if rooms:
        shown = printed(inputs.patch(best_x), rooms, tolerance, noise, encoding.variables)
    gain = summaries.best.first_cost - summaries.best.best_cost[-1]
    worthwhile = tolerance if asked is not None else max(tolerance, LEAST_WORTHWHILE * float(gain))
    names = inputs.subject.limit_names(meter.constraints if meter else 0)
    return Settled(
        best_x,
        settle(inputs),
        tolerance,
        tuple(rooms),
        no_leeway,
        noise,
        tuple(constraint_noise),
        unseen_constraints,
        shown,
        worthwhile,
        names,
        meter is not None and credited.objective_matches,
    )


def stop_columns(stops: Iterable[Stop], settled: Settled, subject: Subject) -> Row:
    """What ends a range below and above, as a table holds it."""
    row: Row = {}
    for side, stop in zip(("low", "high"), stops, strict=True):
        names = settled.limit_names if stop.kind == "constraint" else subject.labels
        row |= {f"{side}_stop": stop.kind, f"{side}_limit": None if stop.index is None else names[stop.index]}
    return row


def tables(settled: Settled, inputs: Inputs) -> Tables:
    rows = []
    for j, variable in enumerate(inputs.subject.variables):
        row = asdict(settled.variables[j]) | {"variable": variable.name, "best_value": settled.best_x[j]}
        if settled.leeway:
            room = settled.leeway[j]
            choices = [variable.choices[index] for index in room.choices]
            row |= {"leeway_low": room.low, "leeway_high": room.high, "leeway_choices": choices or None}
            row |= stop_columns(room.stops, settled, inputs.subject) if room.stops else {}
        if shown := settled.printed:
            row["printed_value"] = shown.x[j]
            if shown.rooms and (ends := shown.rooms[j]):
                row |= {"printed_low": ends[0], "printed_high": ends[1]}
            if shown.stops and (stops := shown.stops[j]):
                row |= stop_columns(stops, settled, inputs.subject)
        rows.append(row)
    yield Rows("settling", rows)
    yield Rows("pairs", [{"tolerance": settled.tolerance}])
