"""Where each variable ended, when it got there, and how far it can move."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analyse.encoding import Encoding
from reportgen.analyse.meter import Meter
from reportgen.analyse.summary import SETTLED, RunSummary
from reportgen.core.arrays import Floats

ON_BOUND = 0.002  # of the range
DEFAULT_TOLERANCE = 0.01
SCAN = np.unique(np.concatenate([np.geomspace(1e-6, 1, 13), np.linspace(0.1, 1, 10)]))
HALVINGS = 8
CLEAR_MAJORITY = 3  # standard errors of a sign test


@dataclass(frozen=True)
class Settling:
    generation: float  # the median over the runs
    value: float  # the median of the runs' best solutions, or a value that many share; NaN for a blank
    agreement: float  # the share of runs that ended near that value
    bound: Literal["lower", "upper"] | None
    travel: float | None  # the mean change from a run's first best to its last, as a share of the range
    direction: Literal["up", "down"] | None  # where a clear majority of its moves went one way


def settle(runs: Sequence[RunSummary], encoding: Encoding, width: Floats) -> list[Settling]:
    """`runs` all have a feasible solution."""
    finals = np.array([run.best_x for run in runs])
    values = np.array([_typical(finals[:, j], encoding.variables[j].kind) for j in range(finals.shape[1])])
    agreement = (encoding.distance(finals, values, width) <= SETTLED).mean(axis=0)
    generations = np.median(np.array([run.settled_at for run in runs]), axis=0)
    scaled, has_room = encoding.scaled(values), ~encoding.is_discrete & (width > 0)
    lower = has_room & (scaled - encoding.low <= ON_BOUND * width)
    upper = has_room & (encoding.high - scaled <= ON_BOUND * width)
    ends = [encoding.scaled(run.milestones[[0, -1]]) for run in runs if run.milestones is not None]
    moves = np.nan_to_num([(b - a) / np.where(width > 0, width, 1) for a, b in ends]).reshape(-1, len(width))
    result = []
    for j in range(len(values)):
        travel = float(moves[:, j].mean()) if len(moves) and not encoding.is_choice[j] else None
        is_agreed = travel and abs(travel) > SETTLED and _mostly_positive(moves[:, j] * travel)
        result.append(
            Settling(
                float(generations[j]),
                float(values[j]),
                float(agreement[j]),
                "lower" if lower[j] else "upper" if upper[j] else None,
                travel,
                None if not travel or not is_agreed else "up" if travel > 0 else "down",
            )
        )
    return result


def _mostly_positive(moves: Floats) -> bool:
    """By a sign test; or without exception, where the runs are too few to pass one."""
    lead, moved = np.sign(moves).sum(), np.count_nonzero(moves)
    return bool(lead == len(moves) or lead >= CLEAR_MAJORITY * moved**0.5)


def _typical(values: Floats, kind: str) -> float:
    known = values[~np.isnan(values)]
    if 2 * len(known) < len(values):
        return float("nan")
    distinct, counts = np.unique(known, return_counts=True)
    if kind in ("choice", "binary") or (kind == "integer" and 3 * counts.max() > max(3, len(known))):
        return float(distinct[counts.argmax()])
    # A value that a run really took: between two groups of runs the plain median may be one that none did.
    return float(np.quantile(known, 0.5, method="lower"))


@dataclass(frozen=True)
class Leeway:
    """How far one variable of the best solution can move, alone, within the tolerance."""

    low: float | None = None
    high: float | None = None
    choices: tuple[int, ...] = ()
    is_free: bool = False  # over all its values


def default_tolerance(best: RunSummary) -> float:
    """1% of the best run's gain, or of its fitness where that is smaller and not negligible."""
    finite = best.best_cost[np.isfinite(best.best_cost)]
    gain, size = float(finite[0] - finite[-1]), abs(float(finite[-1]))
    return DEFAULT_TOLERANCE * (size if gain == 0 or 1e-6 * gain < size < gain else gain)


def leeway_evaluations(encoding: Encoding) -> int:
    """The most that `leeway` spends."""
    return 1 + sum(len(v.choices) or 2 * (len(SCAN) + HALVINGS) for v in encoding.variables)


def leeway(
    x: Floats, tolerance: float, low: Floats, high: Floats, encoding: Encoding, meter: Meter
) -> list[Leeway]:
    """Empty if `x` no longer evaluates as feasible."""
    numeric = np.flatnonzero(~encoding.is_choice & ~np.isnan(x))
    limit = meter.feasible_cost(x[None])[0] + tolerance
    if not np.isfinite(limit):
        return []
    columns = np.tile(numeric, 2)
    origin, far = encoding.scaled(x)[columns], np.concatenate([low[numeric], high[numeric]])
    is_whole = np.array([variable.kind != "real" for variable in encoding.variables])[columns]

    def values(share: Floats) -> Floats:
        scaled = origin + share * (far - origin)
        plain = np.where(encoding.is_log[columns], np.exp(np.minimum(scaled, 700)), scaled)
        return np.where(is_whole, np.round(plain), plain)

    # Walk out to the first step that is too bad, then bisect between it and the last good one.
    good, bad = np.zeros(len(columns)), np.full(len(columns), np.nan)
    for step in range(len(SCAN) + HALVINGS):
        is_scan = step < len(SCAN)
        share = np.full(len(columns), SCAN[step]) if is_scan else (good + bad) / 2
        open_ends = np.isnan(bad) if is_scan else ~np.isnan(bad)
        holds = open_ends & (values(share) == values(good))
        tried = np.flatnonzero(open_ends & ~holds)
        points = np.tile(x, (len(tried), 1))
        points[np.arange(len(tried)), columns[tried]] = values(share)[tried]
        holds[tried] = meter.feasible_cost(points) <= limit
        good, bad = np.where(holds, share, good), np.where(open_ends & ~holds, share, bad)
    result = [Leeway() for _ in x]
    reach = np.where(good > 0, values(good), x[columns]).reshape(2, -1)
    unbounded = np.isnan(bad).reshape(2, -1).all(axis=0).tolist()
    for j, lowest, highest, is_free in zip(numeric, *reach.tolist(), unbounded, strict=True):
        result[j] = Leeway(lowest, highest, is_free=is_free)
    for j in np.flatnonzero(encoding.is_choice):
        points = np.tile(x, (len(encoding.variables[j].choices), 1))
        points[:, j] = np.arange(len(points))
        holds = meter.feasible_cost(points) <= limit
        result[j] = Leeway(choices=tuple(np.flatnonzero(holds).tolist()), is_free=bool(holds.all()))
    return result
