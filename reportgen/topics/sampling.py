"""Whether anything steered a run's solutions, and how the late ones differ from the early ones."""

import itertools
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.runs import Run
from reportgen.numerics.encoding import Encoding
from reportgen.numerics.rank_tests import mann_whitney
from reportgen.numerics.resampling import MIN_RUNS
from reportgen.numerics.sampling import is_grid, spread_over
from reportgen.topics.subject import Subject

EARLY_TRIALS = 10  # Optuna draws this many at random
MOST_COMPARED = 200
FALSE_ALARM = 0.02
NARROWED = 3
MOVED = 0.25  # of the range that was tried
GATHERED = 0.3  # the rise in a choice's share


@dataclass(frozen=True)
class Shift:
    """`before` and `after` are a choice's shares, a number's medians, or for "narrowed" its spreads."""

    variable: int
    kind: Literal["gathered", "rose", "fell", "narrowed"]
    before: float
    after: float
    value: float  # the choice, or the late median
    size: float


@dataclass(frozen=True)
class SamplingPattern:
    kind: Literal["search", "random", "grid", "unordered"]
    shifts: tuple[Shift, ...] = ()  # of a single run
    early: int = 0  # the rows on each side of them
    late: int = 0


def is_small(subject: Subject) -> bool:
    """Too few runs, or too thin a log, for the analyses of populations to carry the page."""
    return not subject.is_cheap and (
        subject.count < MIN_RUNS or subject.by_trial or not subject.has_populations
    )


def sampling_pattern(subject: Subject) -> SamplingPattern:
    if not is_small(subject):
        return SamplingPattern("search")
    found = [_of_run(run, subject) for run in itertools.islice(subject.runs, MIN_RUNS)]
    kinds = {steered.kind for steered in found}
    return found[0] if len(found) == 1 else SamplingPattern(kinds.pop() if len(kinds) == 1 else "search")


def _of_run(run: Run, subject: Subject) -> SamplingPattern:
    rows = len(run.fitness)
    if not subject.has_populations:
        return SamplingPattern("search", _moves(run.x.astype(np.float64), subject.encoding), 1, 1)
    if is_grid(run.x) or _is_sweep(run.x):
        return SamplingPattern("grid")
    if subject.is_unordered:
        return SamplingPattern("unordered")
    first = 0 if subject.by_trial else int((run.generation == 0).sum())
    early, late = min(max(EARLY_TRIALS, first), rows // 2), max(min(EARLY_TRIALS, rows // 2), rows // 5)
    if early < EARLY_TRIALS // 2:
        return SamplingPattern("search")
    before, after = spread_over(early, MOST_COMPARED), rows - 1 - spread_over(late, MOST_COMPARED)
    shifts = _shifts(run.x[before].astype(np.float64), run.x[after].astype(np.float64), subject.encoding)
    cost = np.nan_to_num(subject.sign * run.fitness, nan=np.inf)
    halves = (part[spread_over(len(part), MOST_COMPARED)] for part in (cost[: rows // 3], cost[rows // 2 :]))
    improves = min(mann_whitney(*halves)[1], mann_whitney(cost[before], cost[after])[1]) < FALSE_ALARM
    return SamplingPattern("search" if shifts or improves else "random", shifts, early, late)


def _is_sweep(x: Floats) -> bool:
    """One variable, stepped through its values."""
    steps = np.diff(x[:, np.ptp(x, axis=0) != 0].astype(np.float64), axis=0)
    return steps.shape[1] == 1 and len(x) > 3 and bool((steps > 0).all() or (steps < 0).all())


def _shifts(before: Floats, after: Floats, encoding: Encoding) -> tuple[Shift, ...]:
    found, level = [], FALSE_ALARM / before.shape[1] ** 0.5
    for j, (old, new) in enumerate(zip(encoding.scaled(before).T, encoding.scaled(after).T, strict=True)):
        raw_old, raw_new = (rows[~np.isnan(rows[:, j]), j] for rows in (before, after))
        old, new = old[~np.isnan(old)], new[~np.isnan(new)]
        both = np.concatenate([old, new])
        if min(len(old), len(new)) < EARLY_TRIALS // 2 or not np.ptp(both):
            continue
        values, counts = np.unique(raw_new, return_counts=True)
        value, now = float(values[counts.argmax()]), counts.max() / len(new)
        if encoding.is_discrete[j] or now > 0.5:
            then = float(np.mean(raw_old == value))
            if (
                now - then >= GATHERED
                and mann_whitney(1.0 * (raw_old == value), 1.0 * (raw_new == value))[1] < level
            ):
                found.append(Shift(j, "gathered", then, now, value, 1 + now - then))
            continue
        value, moved = float(np.median(raw_new)), abs(np.median(new) - np.median(old)) / np.ptp(both)
        wide, narrow = (float(np.mean(np.abs(part - np.median(part)))) for part in (old, new))
        if moved >= MOVED and mann_whitney(old, new)[1] < level:
            way: Literal["rose", "fell"] = "rose" if np.median(new) > np.median(old) else "fell"
            found.append(Shift(j, way, float(np.median(raw_old)), value, value, float(moved)))
        is_closer = mann_whitney(*(np.abs(part - np.median(both)) for part in (old, new)))[1] < level
        if wide >= NARROWED * narrow > 0 and is_closer:
            found.append(Shift(j, "narrowed", wide, narrow, value, 1 - narrow / wide))
    return tuple(sorted(found, key=lambda shift: -shift.size))


def _moves(x: Floats, encoding: Encoding) -> tuple[Shift, ...]:
    """From a thin log's first solution to its last."""
    scaled = encoding.scaled(x)
    ranges = np.fmax.reduce(scaled) - np.fmin.reduce(scaled)
    found = []
    for j in np.flatnonzero(
        ~encoding.is_discrete & (np.abs(scaled[-1] - scaled[0]) > MOVED * ranges)
    ).tolist():
        first, last = float(x[0, j]), float(x[-1, j])
        size = abs(scaled[-1, j] - scaled[0, j]) / ranges[j]
        found.append(Shift(j, "rose" if last > first else "fell", first, last, last, float(size)))
    return tuple(found)
