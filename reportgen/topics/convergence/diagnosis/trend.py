"""Whether a run was still gaining at its end."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.magnitude import unit_of

LEAST_GENERATIONS = 4
STRETCH = 0.25  # of the run
SHORT_STRETCH = 10  # generations; in fewer, the best may well stay as it is
STEADY_STEPS = 3  # random search makes that many in its last quarter three times in a thousand
CLOSING = 0.25  # of the typical solution's distance from the best

Kind = Literal["falling", "lone_steps", "level", "too_short", "unseen"]


@dataclass(frozen=True)
class Trend:
    kind: Kind
    stretch: int  # the last generations that were judged
    gain: float  # of the best solution, over those
    level_from: int  # the first generation within the tolerance of the end


def trend(best: Floats, typical: Floats | None, tolerance: float, by_trial: bool = False) -> Trend:
    """From the costs of a run's best solution so far, and of its median one, by generation."""
    first, last = int(np.isfinite(best).argmax()), len(best) - 1
    level_from = int((best <= best[-1] + tolerance).argmax())
    if last - first + 1 < LEAST_GENERATIONS:
        return Trend("too_short", last - first, float(best[first] - best[-1]), level_from)
    stretch = min(max(round(STRETCH * last), 1 if by_trial else SHORT_STRETCH), (last - first + 1) // 2)
    gain = float(best[last - stretch] - best[-1])
    steps = int((np.diff(best[last - stretch :]) < -tolerance / stretch).sum())
    # Groups of trials are no populations, which would close in on their best.
    typical = None if by_trial else typical
    fall, behind = _closing(typical[last - stretch :], best[-1]) if typical is not None else (0.0, np.inf)
    is_closing = fall > max(tolerance, CLOSING * behind if stretch >= SHORT_STRETCH else 0)
    kind: Kind = "level"
    if behind <= tolerance and level_from <= last - stretch / 2:
        pass  # the population has arrived at its best
    elif gain > tolerance:
        kind = "falling" if steps >= STEADY_STEPS or is_closing else "lone_steps"
    elif typical is not None and stretch < SHORT_STRETCH:  # a lucky early best says nothing of the search
        kind = "falling" if is_closing or _closing(typical, best[-1])[0] > tolerance else "too_short"
    return Trend(kind, stretch, gain, level_from)


def trend_of_improvements(best: Floats, spent: Floats, budget: int | None, tolerance: float) -> Trend:
    """Such a log always ends on a gain, so time is counted in evaluations, up to the budget."""
    by_row = trend(best, None, tolerance)
    if budget is None:
        return replace(by_row, kind="unseen") if by_row.kind in ("falling", "lone_steps") else by_row
    known = np.isfinite(best)
    before = max(int(np.searchsorted(spent, (1 - STRETCH) * budget, "right")) - 1, int(known.argmax()))
    gain, steps = float(best[before] - best[-1]), len(best) - 1 - before
    kind: Kind = "level" if gain <= tolerance else "falling" if steps >= STEADY_STEPS else "lone_steps"
    is_short = budget - spent[known.argmax()] < LEAST_GENERATIONS
    return Trend("too_short" if is_short else kind, steps, gain, by_row.level_from)


def _closing(typical: Floats, best: float) -> tuple[float, float]:
    """How far the median surely fell, beyond its own scatter, and how far behind the best it ended."""
    at = np.flatnonzero(np.isfinite(typical))
    if len(at) < 3:
        return 0.0, np.inf
    values = typical[at] - best
    is_steady = (np.diff(values) <= 0).all()
    slope, level = np.polyfit(at, values, 1)
    misses, unit = values - slope * at - level, unit_of(values)
    scatter = unit * float(np.sqrt(((misses / unit) ** 2).sum() / (len(at) - 2) / at.var() / len(at)))
    fall = values[0] - values[-1] if is_steady else -(slope + 2.5 * scatter) * np.ptp(at)
    return float(fall), float(values[-1])
