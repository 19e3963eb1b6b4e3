"""Puts trials that were given less work on the scale of those that were given all of it.

A result after one epoch, or on one easy instance, cannot stand beside a full one. Such a trial is scored by
how far it lay behind on equal terms. That is an estimate, so it never passes the best full result.
"""

from collections.abc import Hashable, Mapping, Sequence
from math import inf, isfinite, log2, nan, nextafter
from statistics import fmean

import numpy as np

from reportgen.core.learning_curves import Curve

_ONE_SIDED = 0.6  # four in five stopped trials lay on one side of those that went on


def scheduler_maximises(curves: Sequence[Curve], settings: Sequence[Mapping[str, object]]) -> bool | None:
    """None unless a scheduler seems to have stopped the trials that lay behind on these curves."""
    ends = [max(curve) for curve in curves]
    top, rungs = max(ends), set(ends)
    if len(rungs) == 1 or (ends.count(top) == 1 and len(rungs) > 1 + log2(max(top, 1))):
        return None  # each stopped in its own time
    for name in settings[0]:
        if all(own.get(name) in (end, end + 1) for own, end in zip(settings, ends, strict=True)):
            return None  # the length is a setting
    leads = []
    for at in rungs - {top}:
        there = [(end, own[at]) for own, end in zip(curves, ends, strict=True) if isfinite(own.get(at, nan))]
        if ahead := [value for end, value in there if end > at]:
            leads += np.sign(np.median(ahead) - np.array([v for end, v in there if end == at])).tolist()
    if not leads or abs(np.mean(leads)) < _ONE_SIDED:
        return None
    maximise = bool(np.mean(leads) > 0)
    costs = np.array([own[end] for own, end in zip(curves, ends, strict=True)]) * (-1 if maximise else 1)
    # Otherwise the best of all is a short trial.
    return maximise if np.nanmin(costs) in costs[np.equal(ends, top)] else None


def at_full_budget(curves: Sequence[Curve], maximise: bool) -> list[float]:
    """The best full result, less each trial's gap to the leader of those that went further."""
    sign = -1 if maximise else 1
    ends = [max(curve) for curve in curves]
    costs = [{at: sign * value for at, value in curve.items() if isfinite(value)} for curve in curves]
    top = max((max(cost) for cost in costs if cost), default=nan)
    best = min((cost[top] for cost in costs if top in cost), default=nan)
    worst = max((value for cost in costs for value in cost.values()), default=nan)
    leaders = {
        at: min(
            (cost[at] for cost, end in zip(costs, ends, strict=True) if end > at and at in cost), default=nan
        )
        for at in set(ends)
    }
    scores = []
    for cost, end in zip(costs, ends, strict=True):
        score = cost.get(end, nan)
        if end < top and end in cost:
            estimate = best + score - leaders[end] if isfinite(leaders[end]) else score
            score = max(min(estimate, worst), nextafter(best, inf))
        scores.append(sign * score)
    return scores


def on_all_instances(costs: Sequence[Mapping[Hashable, float]]) -> list[float | None]:
    """Mean costs, each scaled by the incumbent's on the instances that they share; None if they share none.

    The incumbent is the best of those that were tried on the most instances.
    """
    incumbent = min(costs, key=lambda own: (-len(own), fmean(own.values())))
    best = fmean(incumbent.values())
    # A hard instance multiplies a running time or an error; only a signed cost is taken to be shifted.
    is_ratio = all(value > 0 for own in costs for value in own.values())
    means: list[float | None] = []
    for own in costs:
        shared = [key for key in own if key in incumbent]
        if own.keys() == incumbent.keys():
            means.append(fmean(own.values()))
        elif shared:
            mine, theirs = (fmean(each[key] for key in shared) for each in (own, incumbent))
            means.append(
                max(best * mine / theirs if is_ratio else best + mine - theirs, nextafter(best, inf))
            )
        else:
            means.append(None)
    return means
