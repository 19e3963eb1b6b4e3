"""Logged variables that follow from the others, as a simulator's outputs do."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.core.runs import Run
from reportgen.numerics.encoding import Encoding
from reportgen.numerics.magnitude import rescaled
from reportgen.numerics.sampling import first_of_each

MAX_VARIABLES = 40
MAX_FOR_PRODUCTS = 15
MAX_RUNS = 30
MIN_ROWS = 150
ROWS_PER_TERM = 4
UNEXPLAINED = 0.05  # of a variable's variance from one solution to the next


def dependent_variables(
    runs: Iterable[Run], count: int, encoding: Encoding, ignored: Sequence[int]
) -> tuple[int, ...]:
    """Only early solutions count: later on, the search itself ties variables together along valleys."""
    variables = len(encoding.variables)
    if np.isfinite(encoding.high - encoding.low).all() or not 1 < variables <= MAX_VARIABLES:
        return ()  # variables with declared bounds are known to be settings
    count = min(count, MAX_RUNS)
    wanted = max(MIN_ROWS, ROWS_PER_TERM * _terms(np.zeros((1, variables))).shape[1])
    early = [_first_distinct(run.x, max(10, wanted // count)) for run in itertools.islice(runs, count)]
    x = np.concatenate(early)
    numeric = np.flatnonzero(~encoding.is_discrete & (np.ptp(x, axis=0) > 0))  # a blank's NaN fails this too
    numeric = np.setdiff1d(numeric, np.array(ignored, np.intp))
    if len(numeric) < 2:
        return ()
    x, same_run = x[:, numeric], np.diff(np.repeat(np.arange(len(early)), [len(e) for e in early])) == 0
    positive = (x > 0).all(axis=0)
    logarithms = np.where(positive, np.log(np.where(positive, x, 1)), x)  # in which a power law is linear
    return tuple(
        int(variable)
        for column, variable in enumerate(numeric)
        if any(_follows(form, column, same_run) for form in (x, logarithms))
    )


def _first_distinct(x: Floats, count: int) -> Floats:
    start = x[: 20 * count].astype(np.float64)
    return start[first_of_each(start)[:count]]


def _terms(z: Floats) -> Floats:
    columns = z.shape[1]
    first, second = np.triu_indices(columns) if columns <= MAX_FOR_PRODUCTS else np.diag_indices(columns)
    return np.column_stack([np.ones(len(z)), z, z[:, first] * z[:, second]])


def _follows(x: Floats, column: int, same_run: Bools) -> bool:
    """Whether a quadratic of the other columns predicts this one, in rows that it was not fitted to."""
    x = rescaled(x)
    # On a large offset, values that differ can share one logarithm.
    z = (x - x.mean(axis=0)) / np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), np.inf)
    terms, target = _terms(np.delete(z, column, axis=1)), z[:, column]
    if same_run.sum() < 2 * terms.shape[1]:
        return False
    basis, sizes, _ = np.linalg.svd(terms, full_matrices=False)
    basis = basis[:, sizes > 1e-9 * sizes[0]]
    errors = (target - basis @ (basis.T @ target)) / np.maximum(1 - (basis**2).sum(axis=1), 1e-9)
    return bool(np.mean(errors**2) < UNEXPLAINED * np.mean(np.diff(target)[same_run] ** 2) / 2)
