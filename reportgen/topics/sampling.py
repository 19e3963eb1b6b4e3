"""Whether anything steered a run's solutions, and how the late ones differ from the early ones."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.runs import Run
from reportgen.numerics.design_means import DesignMeans
from reportgen.numerics.encoding import Encoding
from reportgen.numerics.magnitude import unit_of
from reportgen.numerics.rank_tests import mann_whitney
from reportgen.numerics.resampling import MIN_RUNS
from reportgen.numerics.sampling import first_of_each, is_grid, ranks, spread_over
from reportgen.numerics.steering import distances, p_value, signs_of_search
from reportgen.topics.subject import Subject

EARLY_TRIALS = 10  # Optuna draws this many at random
MOST_COMPARED = 200
MOST_COLUMNS = 120
LEAST_ROWS = 30  # with fewer, a log's own generations are taken at their word
STEERED = 0.01  # the p-value of a search
FALSE_ALARM = 0.02
NARROWED = 3
MOVED = 0.25  # of the range that was tried
GATHERED = 0.3  # the rise in a choice's share

Kind = Literal["search", "random", "grid", "unordered"]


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
    kind: Kind
    shifts: tuple[Shift, ...] = ()  # of a single run
    early: int = 0  # the rows on each side of them
    late: int = 0


def is_small(subject: Subject) -> bool:
    """A design, too few runs, or too thin a log for the analyses of populations to carry the page."""
    is_thin = subject.count < MIN_RUNS or subject.by_trial or not subject.has_populations
    return not subject.is_cheap and (is_thin or not subject.has_time)


def sampling_pattern(subject: Subject) -> SamplingPattern:
    if subject.shape == "curve":
        return SamplingPattern("unordered" if subject.data == "final_results" else "search")
    if subject.is_unordered or subject.data == "final_set":
        return SamplingPattern("unordered")
    if subject.is_cheap or (subject.data == "search" and not is_small(subject)):
        return SamplingPattern("search")
    runs = itertools.islice(subject.runs, MIN_RUNS)
    if subject.data == "design":
        return SamplingPattern("grid" if all(is_grid(run.x) for run in runs) else "random")
    if subject.has_populations and subject.data != "search" and (kind := _kind(runs, subject)) != "search":
        return SamplingPattern(kind)
    return _moved(next(iter(subject.runs)), subject) if subject.count == 1 else SamplingPattern("search")


def _kind(runs: Iterable[Run], subject: Subject) -> Kind:
    signs, rows, grids = np.zeros(()), 0, []
    for run in runs:
        signs, rows = signs + _signs(run, subject), rows + len(run.x)
        grids.append(is_grid(run.x))
    if grids and all(grids):
        return "grid"
    is_presumed = rows < LEAST_ROWS and not subject.by_trial
    return "search" if is_presumed or (rows and p_value(signs) <= STEERED) else "random"


def _signs(run: Run, subject: Subject) -> Floats:
    rows, encoding = _tested_rows(run, subject.by_trial), subject.encoding
    x, cost = encoding.scaled(run.x[rows]), ranks(np.nan_to_num(subject.sign * run.fitness[rows], nan=np.inf))
    if run.violation is not None:
        cost += len(rows) * ranks(np.nan_to_num(np.maximum(run.violation[rows], 0), nan=np.inf))
    columns = spread_over(x.shape[1], MOST_COLUMNS)
    distinct = run.x[first_of_each(run.x)] if subject.by_trial else x[:1]  # a sweep may be made several times
    swept = [j for j in columns if _is_swept(distinct[:, j], encoding.is_choice[j])]
    # A list of designs often has neighbours side by side, which in generations is a sign of descent.
    counted = [True, True, True, not subject.by_trial]
    if len(swept) == 1:  # the table is sorted by that setting, which would pass for progress
        columns, counted = np.setdiff1d(columns, swept), [True, False, False, False]
    signs = signs_of_search(distances(x[:, columns], encoding.is_discrete[columns]), cost)
    return np.where(np.array(counted)[:, None], signs, 0)


def _tested_rows(run: Run, by_trial: bool) -> Ints:
    """Without the replicates of a trial, and without any order within a generation."""
    rows = _without_replicates(run, by_trial)
    if not by_trial:
        rows = rows[np.lexsort((np.random.default_rng(0).random(len(rows)), run.generation[rows]))]
    elif len(rows) == len(run.x):  # equal results may be copies, or a search that has settled
        is_same = (run.x[1:] == run.x[:-1]) | (np.isnan(run.x[1:]) & np.isnan(run.x[:-1]))
        starts = np.flatnonzero(np.r_[True, ~is_same.all(axis=1)])
        lengths = np.diff(starts, append=len(rows))
        rows = rows[(rows - np.repeat(starts, lengths)) % int(np.median(lengths)) == 0]
    return rows[spread_over(len(rows), MOST_COMPARED)]


def _without_replicates(run: Run, by_trial: bool) -> Ints:
    """The first of each design's tests in a row, or in a generation, provided that such tests ever differ."""
    x = np.nan_to_num(run.x, nan=np.inf)
    block = np.cumsum(np.r_[False, (x[1:] != x[:-1]).any(axis=1)]) if by_trial else run.generation
    tests = DesignMeans(np.column_stack([block, x]), np.nan_to_num(run.fitness)[:, None])
    return tests.first if tests.are_noisy else np.arange(len(x))


def _is_swept(values: Floats, is_choice: bool) -> bool:
    """It goes through its values once, as the outer loop of a sweep does."""
    values = np.nan_to_num(values, nan=np.inf)
    steps = values[np.r_[True, values[1:] != values[:-1]]]
    is_monotone = len(set(steps[1:] > steps[:-1])) == 1
    return len(set(steps)) == len(steps) > 1 if is_choice else is_monotone


def _moved(run: Run, subject: Subject) -> SamplingPattern:
    if not subject.has_populations:
        return SamplingPattern("search", _moves(run.x.astype(np.float64), subject.encoding), 1, 1)
    kept = _without_replicates(run, subject.by_trial)
    rows, first = len(kept), 0 if subject.by_trial else int((run.generation[kept] == 0).sum())
    early, late = min(max(EARLY_TRIALS, first), rows // 2), max(min(EARLY_TRIALS, rows // 2), rows // 5)
    shifts = _between_ends(run.x[kept], early, late, subject.encoding)
    if rows < len(run.x) and late:  # the designs give the evidence, and the figures are of all their trials
        shown = {(shift.variable, shift.kind) for shift in shifts}
        early, late = int(kept[early]), len(run.x) - int(kept[-late])
        of_trials = _between_ends(run.x, early, late, subject.encoding)
        shifts = tuple(shift for shift in of_trials if (shift.variable, shift.kind) in shown)
    return SamplingPattern("search", shifts, early, late)


def _between_ends(x: Floats, early: int, late: int, encoding: Encoding) -> tuple[Shift, ...]:
    before, after = spread_over(early, MOST_COMPARED), len(x) - 1 - spread_over(late, MOST_COMPARED)
    return _shifts(x[before].astype(np.float64), x[after].astype(np.float64), encoding)


def _shifts(before: Floats, after: Floats, encoding: Encoding) -> tuple[Shift, ...]:
    found, level = [], FALSE_ALARM / before.shape[1] ** 0.5
    for j, (old, new) in enumerate(zip(encoding.scaled(before).T, encoding.scaled(after).T, strict=True)):
        raw_old, raw_new = (rows[~np.isnan(rows[:, j]), j] for rows in (before, after))
        old, new = old[~np.isnan(old)], new[~np.isnan(new)]
        unit = unit_of(np.concatenate([old, new]))
        old, new = old / unit, new / unit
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
            found.append(Shift(j, "narrowed", unit * wide, unit * narrow, value, 1 - narrow / wide))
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
    return tuple(sorted(found, key=lambda shift: -shift.size))
