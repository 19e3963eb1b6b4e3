"""The gain to expect, and the gain that would be worth having."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from reportgen.numerics.extrapolation import Gain, damped, from_tail, from_trend, tail_scale, unseen
from reportgen.topics.convergence.ceiling import perfect_cost
from reportgen.topics.convergence.forecast.findings import Yardstick
from reportgen.topics.convergence.forecast.leaders import Lead, Leaders
from reportgen.topics.solution import candidates
from reportgen.topics.topic import Inputs

WORTHWHILE = 0.05  # of the gain so far, or of the best cost where that is smaller
OF_NOISE = 1 / 3  # standard deviations


@dataclass(frozen=True)
class Outlook:
    gain: Gain
    best: float  # cost
    scale: float  # what counts as a large gain
    tried: int


def of_runs(numbers: Iterable[int], inputs: Inputs, has_collapsed: bool = False) -> Outlook:
    """The median over these runs. A population that has collapsed draws nothing new from its tail."""
    leads, subject = inputs.gathered(Leaders).leads, inputs.subject
    found = []
    for lead in (leads[number] for number in numbers):
        tail = tail_scale(lead.costs, lead.count) if subject.has_populations and not has_collapsed else 0.0
        if not subject.has_time:
            gain = from_tail(tail)
        elif subject.by_trial:
            gain = from_tail(tail, lead.fourth)
        else:
            gain = from_tail(tail, 0) + from_trend(lead.third, lead.fourth)
        found.append(_outlook(gain, float(lead.costs[0]), lead.start, lead.count, inputs))
    mean, high, best, scale, tried = np.median(
        [(each.gain.mean, each.gain.high, each.best, each.scale, each.tried) for each in found], axis=0
    ).tolist()
    return Outlook(Gain(mean, high), best, scale, int(tried))


def of_designs(inputs: Inputs) -> Outlook:
    """One table of trials, in which a design's repeats count once, at their mean."""
    designs = inputs.shared.designs
    cost = designs.cost[designs.is_feasible]
    tail, start, late = tail_scale(cost, len(cost)), float(np.median(cost)), None
    if inputs.subject.has_time:
        lead: Lead = inputs.gathered(Leaders).leads[inputs.summaries.best.facts.number]
        start, late = max(start, lead.start), lead.fourth
    return _outlook(from_tail(tail, late), float(cost[0]), start, len(cost), inputs)


def _outlook(gain: Gain, best: float, start: float, tried: int, inputs: Inputs) -> Outlook:
    subject, so_far = inputs.subject, max(0.0, start - best)
    limit = perfect_cost(inputs) if subject.optimum is None else subject.sign * subject.optimum
    room = np.inf if limit is None else max(0.0, best - limit)
    scale = min(so_far, abs(best) or so_far) if subject.optimum is None else min(so_far, room)
    gain = (gain + unseen(scale, tried)).within(room)
    if limit is None and 0 < best < so_far:  # a cost that falls towards zero seldom passes it
        gain = Gain(damped(gain.mean, best), gain.high)
    return Outlook(gain, best, scale, tried)


def worthwhile(outlook: Outlook, inputs: Inputs) -> tuple[float, Yardstick]:
    found, tolerance = inputs.result(candidates.TOPIC), inputs.subject.settings.tolerance
    noise = (
        OF_NOISE * float(found.noisy.sd[found.noisy.place(found.recommended)]) if found and found.noisy else 0
    )
    own = WORTHWHILE * outlook.scale if tolerance is None else tolerance
    return (noise, "noise") if noise > own else (own, "progress" if tolerance is None else "tolerance")
