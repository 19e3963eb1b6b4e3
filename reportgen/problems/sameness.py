"""Whether an objective still returns what was stored, allowing for rounding and noise."""

from collections.abc import Sequence

import numpy as np
import scipy
from numpy.typing import NDArray

from reportgen.core.arrays import Floats
from reportgen.core.objective import Evaluation, Objective

REPEATS = 8
SURE = 2e-4  # for each of two tests, shared among the noisy outputs
ROUNDING = 1e-6  # of a value: single precision's last digits depend on the batch and the machine
MOST_Z = 3.5  # so that no one outlier decides
CALLS_IN_DOUBT = 64  # which cost less than running a search again
SHUFFLES = 20_000


def has_changed(
    objective: Objective,
    x: Floats,
    stored: Evaluation,
    *,
    unselected: NDArray[np.bool_] | None = None,
    constraint_names: Sequence[str] = (),
    repeats: int = REPEATS,
) -> bool:
    """Calls the objective once at each row of `x`; and `repeats` times in all, unless every value matches.

    Where only a few values differ, they may be rare noise, and it makes up to `CALLS_IN_DOUBT` calls to see.

    Args:
        stored: What those rows gave. Parts that are None or NaN are not compared.
        unselected: The rows that were not picked or kept for their value; by default all. Under noise only
            these count, since a survivor's value is a lucky one.
        constraint_names: The order of the stored constraints, if the function names them.
        repeats: At least 3.
    """
    old = stored.columns()
    failed = np.isnan(old[:, 0])
    if failed.all():
        return bool(len(x)) and bool(np.isfinite(objective(x).fitness).any())
    x, old = x[~failed], old[~failed]  # a failure may have been an accident
    is_fair = np.ones(len(x), bool) if unselected is None else unselected[~failed]
    tolerance, rounds = _rounding(old), []
    for number in range(max(repeats, CALLS_IN_DOUBT // len(x))):
        if (new := _like(stored, objective, x, constraint_names)) is None:
            return True
        if not number and ((np.abs(new - old) <= tolerance) | np.isnan(old)).all():
            return False
        rounds.append(new)
        fresh = np.stack(rounds, axis=-1)  # (solutions, outputs, repeats)
        highest, lowest = np.fmax.reduce(fresh, axis=-1), np.fmin.reduce(fresh, axis=-1)
        is_noisy = (highest - lowest > tolerance).any(axis=0)
        is_repeated = np.isfinite(fresh).sum(axis=-1) > 1
        is_off = ((np.abs(highest - old) > tolerance) & is_repeated)[:, ~is_noisy].any(axis=1)
        if len(rounds) >= repeats and not 0 < is_off.mean() <= 0.5:
            break
    if is_off.any() or _fails_now(np.isnan(fresh[:, 0])):
        return True
    return any(
        _differs(old[is_fair, output], fresh[is_fair, output], SURE / is_noisy.sum())
        for output in np.flatnonzero(is_noisy)
    )


def in_order(constraints: Floats, names: Sequence[str], wanted: Sequence[str]) -> Floats:
    """A dictionary's order may differ from one process to the next."""
    if sorted(names) != sorted(wanted) or len(names) != constraints.shape[1]:
        return constraints
    return constraints[:, [names.index(name) for name in wanted]]


def _like(stored: Evaluation, objective: Objective, x: Floats, names: Sequence[str]) -> Floats | None:
    """New values in the stored ones' columns; None if there are not as many objectives or constraints."""
    fitness, violation, constraints = objective(x)
    width, failed = stored.columns().shape[1], np.isnan(fitness.reshape(len(x), -1)[:, 0])
    if failed.all():
        return np.full((len(x), width), np.nan)
    violation = np.zeros(len(x)) if violation is None else violation
    if constraints is not None:
        constraints = in_order(constraints, objective.constraint_names, names)
    columns = Evaluation(
        fitness,
        None if stored.violation is None else violation,
        None if stored.constraints is None else constraints,
    ).columns()
    return np.where(failed[:, None], np.nan, columns) if columns.shape[1] == width else None


def _rounding(old: Floats) -> Floats:
    """A value near zero may be the difference of larger ones, and a large constant must hide no change."""
    known = np.where(np.isnan(old).all(axis=0), 0, old)
    size = np.fmax(np.abs(old), np.nanmedian(np.abs(known), axis=0))
    extent = np.nanmax(known, axis=0) - np.nanmin(known, axis=0)
    most = np.where(extent > 0, 1e-3 * extent, np.inf)
    return np.asarray(np.maximum(np.minimum(ROUNDING * size, most), 1e-12 * size))


def _fails_now(failed: NDArray[np.bool_]) -> bool:
    """From (solutions, repeats): whether more solutions always fail than accidents would explain."""
    always = failed.all(axis=1)
    if always.all() or not always.any():
        return bool(always.all())
    others = failed[~always]
    # The others' rate of accidents is itself uncertain, so it is taken at the high end.
    rate = scipy.special.betaincinv(others.sum() + 1, (~others).sum(), 0.9)
    return bool(scipy.special.bdtrc(always.sum() - 1, len(failed), rate ** failed.shape[1]) < 10 * SURE)


def _differs(old: Floats, fresh: Floats, level: float) -> bool:
    """Whether the stored values lie to one side of their repeats, or too far from them on either side.

    Each test must pass twice: under normal noise, and against repeats put in the stored values' places,
    which holds for noise of any shape but says little of a few solutions.
    """
    groups = [np.append(value, row[np.isfinite(row)]) for value, row in zip(old, fresh, strict=True)]
    groups = [group for group in groups if len(group) > 2 and np.isfinite(group[0])]
    if not groups:
        return False
    scale = max(float(np.abs(group).max()) for group in groups) or 1.0
    groups = [group / scale for group in groups]
    least = max(0.3 * float(np.median([group[1:].std(ddof=1) for group in groups])), 1e-12)
    scores, generator = [_scores(group, least) for group in groups], np.random.default_rng(0)
    seen = np.array([each[0] for each in scores])
    shuffled = np.array([generator.choice(each, SHUFFLES) for each in scores])
    shift, scatter = seen.sum(), (seen**2).sum()
    way = np.sign(shift)
    tests = [
        (2 * scipy.special.ndtr(-abs(shift) / np.sqrt(len(seen))), abs(shift), way * shuffled.sum(axis=0)),
        (scipy.special.chdtrc(len(seen), scatter), scatter, (shuffled**2).sum(axis=0)),
    ]
    return any(p < level and (others > value + 1e-9).mean() < level for p, value, others in tests)


def _scores(values: Floats, least_sd: float) -> Floats:
    """How far each value lies from the others, as the normal score of its t statistic."""
    size = len(values) - 1
    others = np.broadcast_to(values, (size + 1, size + 1))[~np.eye(size + 1, dtype=bool)].reshape(-1, size)
    error = np.maximum(others.std(axis=1, ddof=1), least_sd) * np.sqrt(1 + 1 / size)
    shares = scipy.special.stdtr(size - 1, (values - others.mean(axis=1)) / error)
    return np.asarray(np.clip(scipy.special.ndtri(shares), -MOST_Z, MOST_Z))
