"""How much results scatter at each design, where that may differ across the space."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.core.arrays import Bools, Floats
from reportgen.numerics.sampling import ranks

BANDWIDTHS = (0.06, 0.2)  # of the designs, in the order of one column
SUPPORT = 3.0  # nats that a trend must add, beyond the logarithm of the number of columns
MOST_TRENDS = 2
LEAST_ROWS = 12
MOST_ROWS = 400
LEAST_POOLED = 3.0  # degrees of freedom that the other designs lend to each


@dataclass(frozen=True)
class Scatter:
    variance: Floats  # (designs,) of one test
    freedom: Floats  # (designs,) the degrees of freedom of that estimate


def _log_variances(squares: Floats, freedom: Floats) -> tuple[Floats, Floats]:
    """Unbiased logarithms, and their sampling variances. The floor is for results that agree exactly."""
    floor = 1e-3 * np.quantile(squares[squares > 0], 0.25)
    logs = np.log(np.where(squares > 0, np.maximum(squares, floor), 100 * floor))
    return logs - special.digamma(freedom / 2) + np.log(freedom / 2), special.polygamma(1, freedom / 2)


def trend(x: Floats, is_choice: Bools, squares: Floats, freedom: Floats) -> Floats:
    """(designs,) multiples of the variance, which are all 1 unless a column predicts held-out `squares`."""
    known, total = np.flatnonzero(freedom > 0), np.zeros(len(x))
    known = known[np.linspace(0, len(known) - 1, min(len(known), MOST_ROWS)).astype(np.intp)]
    if len(known) < LEAST_ROWS or not squares[known].any():
        return np.ones(len(x))
    logs, spread = _log_variances(squares[known], freedom[known])
    weights = 1 / (spread + 1)
    logs -= np.average(logs, weights=weights)
    smoothers = []
    for column, choice in zip(np.nan_to_num(x, nan=np.inf).T, is_choice, strict=True):
        places = (ranks(column) / len(x)).astype(np.float32)
        gaps = (places[:, None] - places[known]) ** 2
        kernels = [gaps == 0] if choice else [np.exp(-np.minimum(gaps / (2 * b**2), 30)) for b in BANDWIDTHS]
        for kernel in kernels:
            smoother = kernel * weights.astype(np.float32)
            smoother[known, np.arange(len(known))] = 0
            smoothers.append(smoother / (smoother.sum(axis=1, keepdims=True) + np.float32(weights.mean())))
    for _ in range(MOST_TRENDS):
        left = logs - total[known]
        fits = [smoother @ left.astype(np.float32) for smoother in smoothers]
        misfits = np.array([weights @ (left - fit[known]) ** 2 for fit in fits])
        if len(known) / 2 * np.log(weights @ left**2 / misfits.min()) < SUPPORT + np.log(x.shape[1]):
            break
        total += fits[misfits.argmin()]
    return np.exp(total)


def moderated(squares: Floats, freedom: Floats, multiples: Floats) -> Scatter:
    """Each design's own variance, drawn towards the trend as far as the designs agree (Smyth's method)."""
    known = freedom > 0
    scaled, own = (squares / multiples)[known], freedom[known]
    level, lent = float(np.average(scaled, weights=own)), float(own.sum())
    if known.sum() < LEAST_ROWS:
        return Scatter(level * multiples, np.full(len(squares), lent))
    # The level rests on the mean square: two tests that agree do not rule out a rare bad one.
    logs, spread = _log_variances(scaled, own)
    # The excess of the logarithms' variance is trigamma(lent / 2), which is near 2 / (lent - 1).
    if (excess := logs.var(ddof=1) - spread.mean()) > 2 / lent:
        lent = max(LEAST_POOLED, 1 + 2 / excess)
        level *= (lent - 1) / lent  # the long tail now carries part of it
    variance = (lent * level * multiples + freedom * squares) / (lent + freedom)
    return Scatter(variance, np.minimum(lent + freedom, own.sum()))
