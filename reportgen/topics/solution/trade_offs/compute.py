"""Valleys first, since they are cheap; then each variable's profile, while the evaluations last."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.objective import OutOfBudget
from reportgen.topics.solution import settling
from reportgen.topics.solution.settling.compute import stop_columns
from reportgen.topics.solution.trade_offs.observed import lines
from reportgen.topics.solution.trade_offs.profiles import End, Profile
from reportgen.topics.solution.trade_offs.valleys import Valley, valleys
from reportgen.topics.topic import Inputs, Rows, Tables

MOST_VARIABLES = 30  # real ones
MOST_PROFILED = 12


@dataclass(frozen=True)
class TradeOffs:
    valleys: tuple[Valley, ...]
    profiles: dict[int, tuple[End, End]]


def compute(inputs: Inputs) -> TradeOffs:
    settled = inputs.result(settling.TOPIC)
    if not settled.leeway or settled.noise:
        return TradeOffs(tuple(lines(inputs, settled.worthwhile)), {})
    patch, found, profiles = inputs.patch(settled.best_x), [], {}
    with suppress(OutOfBudget):
        if len(patch.free) <= MOST_VARIABLES:
            found = list(
                valleys(patch, np.array([not room.is_free for room in settled.leeway]), settled.tolerance)
            )
        if 1 < len(patch.free) <= MOST_PROFILED:
            profile = Profile(patch, settled.tolerance, inputs.subject.encoding)
            for axis, j in enumerate(patch.free.tolist()):
                alone = (settled.leeway[j].low, settled.leeway[j].high)
                known = [np.where(np.arange(len(patch.x)) == j, end or 0.0, patch.x) for end in alone]
                known += [end for valley in found for end in valley.ends]
                profiles[j] = profile.end(axis, 0, known), profile.end(axis, 1, known)
    return TradeOffs(tuple(found), profiles)


def level(valley: Valley, weights: Floats, x: Floats) -> float:
    """The value of one combination: a weighted sum, or a product of powers."""
    values = x[list(valley.members)]
    return float(np.exp(weights @ np.log(values)) if valley.is_log else weights @ values)


def tables(found: TradeOffs, inputs: Inputs) -> Tables:
    subject, settled = inputs.subject, inputs.result(settling.TOPIC)
    yield Rows(
        "trade_offs",
        (
            {
                "variables": subject.names(np.array(valley.members)[weights != 0]),
                "weights": weights[weights != 0].tolist(),
                "logarithmic": valley.is_log,
                "value": level(valley, weights, settled.best_x),
                "confirmed": valley.runs is None,
            }
            for valley in found.valleys
            for weights in valley.weights
        ),
    )
    yield Rows(
        "refitted_leeway",
        (
            {"variable": subject.labels[j], "low": low.x[j], "high": high.x[j]}
            | {"low_x": low.x.tolist(), "high_x": high.x.tolist()}
            | stop_columns((low.stop, high.stop), settled, subject)
            for j, (low, high) in found.profiles.items()
        ),
    )
