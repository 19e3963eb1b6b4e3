"""Logged variables that follow from the others, as a simulator's outputs do."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.core.runs import Run
from reportgen.numerics.additive import Additive
from reportgen.numerics.anova_process import Fitter, Space
from reportgen.numerics.encoding import Encoding
from reportgen.numerics.magnitude import rescaled
from reportgen.numerics.sampling import first_of_each, ranks

MAX_VARIABLES = 40
MAX_FOR_PRODUCTS = 15
MAX_RUNS = 30
MIN_ROWS = 150
ROWS_PER_TERM = 4
UNEXPLAINED = 0.05  # of a variable's variance from one solution to the next
EARLY_ROWS, LEAST_ROWS = 80, 20  # later on, the search itself ties variables together
MOST_COLUMNS = 16


def unexplained(values: Floats, x: Floats, is_choice: Bools) -> float:
    """The share of the early values' variance that x does not predict, by ranks; NaN if they are too few."""
    kept = first_of_each(np.column_stack([values, x])[: 20 * EARLY_ROWS])[:EARLY_ROWS]
    target, features = ranks(values[kept]), x[kept].astype(np.float64)
    if len(target) < LEAST_ROWS or not np.ptp(target):
        return np.nan
    for column in np.flatnonzero(~is_choice):
        known = ~np.isnan(features[:, column])
        features[known, column] = ranks(features[known, column]) / max(1, known.sum())
    target = (target - target.mean()) / target.std()
    if len(is_choice) > MOST_COLUMNS:
        errors = Additive(features, target, is_choice, []).errors
    else:
        fitter = Fitter(Space(is_choice, np.zeros(len(is_choice), bool)), features)
        errors = fitter.fit(target, range(len(is_choice)), steps=20).held_out()[0]
    # Along a search, a value is also predicted by the one before it.
    return float(np.mean(errors**2) / min(1, np.mean(np.diff(target) ** 2) / 2))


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
