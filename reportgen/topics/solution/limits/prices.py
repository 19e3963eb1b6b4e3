"""Lagrange multipliers at a polished solution, each confirmed by moving its limit and polishing again."""

import functools
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import scipy

from reportgen.core.arrays import Floats
from reportgen.core.objective import OutOfBudget
from reportgen.numerics.local import Patch, Point, descend, feasible
from reportgen.numerics.rounding import place, rounded
from reportgen.topics.solution.limits.limit import STEP, Limit

ACTIVE = 1e-4  # as a distance, after polishing
SMALL_STEPS = (1e-3, 1e-4)  # as distances
AGREE = 0.05
NEGLIGIBLE = 1e-4  # of a worthwhile gain, for one step
MOST_CONFIRMED = 20
HOLDS = 0.1  # the share by which a stated saving may fall short of the price times its step
ROUND_STEPS = 4  # that are tried


def priced(
    limits: Sequence[Limit], patch: Patch, optimum: Point, worthwhile: float, in_units: Collection[str] = ()
) -> list[Limit]:
    """The limits that real variables can reach get `binding`, and a price where it is confirmed.

    The constraints named `in_units` get a round step, over which their price holds.
    """
    slopes, normals = patch.slopes(optimum.u), {}
    for n, limit in enumerate(limits):
        if (found := _normal(limit, patch, optimum, slopes)) is not None:
            normals[n] = found
    result = [replace(limit, binding=False) for limit in limits]
    if not normals:
        return result
    scales = {n: float(np.abs(normal).max()) for n, normal in normals.items()}
    matrix = np.array([normal / scales[n] for n, normal in normals.items()]).T
    worths = dict(zip(normals, scipy.optimize.nnls(matrix, -slopes[0])[0].tolist(), strict=True))
    least = NEGLIGIBLE * worthwhile / STEP
    # Where more limits meet than there is room for, the fit picks some at will, and only the checks can tell.
    is_crowded = np.linalg.matrix_rank(matrix, 1e-4) < len(normals) and max(worths.values()) > least
    binding = [n for n in sorted(worths, key=lambda n: -worths[n]) if worths[n] > least or is_crowded]
    for n in binding:
        result[n] = replace(limits[n], binding=True)
    with suppress(OutOfBudget):
        for n in binding[:MOST_CONFIRMED]:
            gain = functools.cache(_gain(limits[n], patch, optimum, worthwhile))
            checked = _confirmed(result[n], gain, worths[n] / scales[n], scales[n], least / scales[n])
            if checked.price != 0 or is_crowded:  # else it was the search that failed
                result[n] = checked
            if checked.price and checked.kind == "constraint" and checked.name in in_units:
                result[n] = _with_round_step(checked, gain, checked.price, STEP * scales[n])
    return result


def _normal(limit: Limit, patch: Patch, optimum: Point, slopes: Floats) -> Floats | None:
    """The limit's gradient, if the optimum is on it."""
    if limit.kind == "constraint":
        normal, slack = slopes[1 + limit.index], -optimum.values[1 + limit.index]
        return normal if normal.any() and slack <= ACTIVE * np.abs(normal).max() else None
    axis = patch.free == limit.index
    room = optimum.u - patch.low if limit.kind == "lower bound" else patch.high - optimum.u
    if not axis.any() or room[axis][0] > ACTIVE:
        return None
    return np.where(axis, patch.stretch(optimum.u), 0) * (-1 if limit.kind == "lower bound" else 1)


def _gain(limit: Limit, patch: Patch, optimum: Point, unit: float) -> Callable[[float], float]:
    """What moving the limit is worth. A bound is tightened, since nothing may be run beyond it."""

    def measure(amount: float) -> float:
        ceilings, low, high = feasible(len(optimum.values)), patch.low.copy(), patch.high.copy()
        if limit.kind == "constraint":
            ceilings[1 + limit.index] = amount
        else:
            axis, is_lower = patch.free == limit.index, limit.kind == "lower bound"
            inwards = amount / patch.stretch(optimum.u) * (1 if is_lower else -1)
            (low if is_lower else high)[axis] = np.clip(optimum.u + inwards, patch.low, patch.high)[axis]
        found = descend(patch, optimum.u, ceilings, unit, box=(low, high), iterations=30)
        if found is None:
            return float("nan")
        return optimum.cost - found.cost if limit.kind == "constraint" else found.cost - optimum.cost

    return measure


def _with_round_step(limit: Limit, gain: Callable[[float], float], price: float, near: float) -> Limit:
    """1, 2 or 5 times a power of ten: about `near`, or less if another limit takes over before that."""
    power = place(near, 1)
    ladder = [float(f"{digit}e{power + shift}") for shift in (1, 0, -1, -2) for digit in (5, 2, 1)]
    start = int(np.abs(np.log(np.array(ladder) / near)).argmin())
    for step in ladder[start : start + ROUND_STEPS]:
        if abs((saving := gain(step)) - price * step) <= HOLDS * price * step:
            return replace(limit, step=step, saving=saving)
    return limit


def _confirmed(
    limit: Limit, gain: Callable[[float], float], multiplier: float, scale: float, least: float
) -> Limit:
    def agree(one: float, other: float) -> bool:
        return abs(one - other) <= AGREE * max(one, other)

    step = rounded(STEP * scale, place(STEP * scale, 1))
    saving = gain(step)
    price = multiplier
    if not agree(saving / step, multiplier):
        coarse, fine = (gain(small * scale) / (small * scale) for small in SMALL_STEPS)
        if agree(coarse, multiplier) or agree(fine, multiplier):
            pass
        elif limit.kind == "constraint" and max(coarse, fine) <= max(least, AGREE * multiplier):
            price = 0.0  # another limit holds the solution in the same place
        elif limit.kind == "constraint" and agree(coarse, fine):
            price = fine
        else:
            return limit
    if limit.kind != "constraint" or np.isnan(saving) or not price:
        saving = price * step
    return replace(limit, price=price, step=step, saving=saving)
