"""Which limits bind under noise: those that hold the fitted optimum, whatever error the fit may have."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.rounding import place, rounded
from reportgen.topics.solution.limits.averaged import Search
from reportgen.topics.solution.limits.limit import STEP, Limit, bounds, constraints
from reportgen.topics.topic import Inputs

HOLDS = 0.95  # of the draws
PRECISE = 0.2  # the draws' standard deviation, as a share of the price


def fitted_limits(search: Search, inputs: Inputs) -> Iterator[Limit]:
    """With their mean slack before the search. `binding` is None where the noise leaves it open."""
    patch, descent = search.patch, search.descent
    surface, optimum = descent.surface, descent.optimum
    found = [optimum, *descent.draws()]
    scales = np.abs(surface.slopes(optimum.u)[1:]).max(axis=1, initial=0)
    prices = np.array([each.prices for each in found])
    for limit in constraints(inputs.subject.limit_names(len(scales)), search.before[1:], scales):
        judged = _judged(limit, prices[:, limit.index], scales[limit.index])
        yield replace(judged, binding=None) if search.blocks[limit.index] and not judged.binding else judged
    is_bound = np.array([surface.low <= patch.low, surface.high >= patch.high])
    stretch, free = patch.stretch(optimum.u), patch.free.tolist()
    faces = np.array([each.faces for each in found]) * is_bound / stretch
    for limit in bounds(patch.x, inputs):
        if limit.index in free:
            axis = free.index(limit.index)
            yield _judged(limit, faces[:, int(limit.kind == "upper bound"), axis], stretch[axis])
        else:
            yield replace(limit, binding=None if limit.slack == 0 else False)


def _judged(limit: Limit, prices: Floats, scale: float) -> Limit:
    """`prices` holds the fit's own, and then each draw's."""
    price, share = float(prices[0]), (prices[1:] > 0).mean()
    if not price or share < HOLDS:
        return replace(limit, binding=None if price or share > 1 - HOLDS else False)
    if (prices[1:] / price).std() > PRECISE:
        return replace(limit, binding=True)
    step, price = rounded(STEP * scale, place(STEP * scale, 1)), rounded(price, place(price, 2))
    return replace(limit, binding=True, price=price, step=step, saving=price * step)
