"""The regression models that may stand in for an objective."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import scipy
from scipy.linalg import cho_factor, cho_solve

from reportgen.core.arrays import Floats, Ints

MAX_QUADRATIC_TERMS = 900
RIDGES = (1e-9, 1e-3)
MAX_PROCESS_FEATURES = 30
PROCESS_TUNING_ROWS = 150
PROCESS_TUNING_WORK = 27_000_000  # steps times parameters times rows squared
FEW_TUNING_ROWS = 75  # with fewer, a step is hardly quicker
PROCESS_ROWS = 700

Predict = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Data:
    features: Floats  # (rows, features)
    cost: Floats
    weight: Floats
    fold: Ints


@dataclass(frozen=True)
class Model:
    name: str
    held_out: Floats  # (rows,) each row predicted without its fold
    fit: Callable[[], Predict]  # on all rows


def _standardiser(data: Data) -> Predict:
    mean = np.average(data.features, axis=0, weights=data.weight)
    sd = np.sqrt(np.average((data.features - mean) ** 2, axis=0, weights=data.weight))
    sd = np.maximum(sd, 1e-9 * data.features.std(axis=0))
    varies = np.ptp(data.features, axis=0) > 0
    return lambda features: (features - mean)[:, varies] / sd[varies]


def quadratics(data: Data) -> Iterator[Model]:
    """Weighted ridge regressions: without products of variables and, given enough rows, with them."""
    standardise = _standardiser(data)
    count = standardise(data.features[:1]).shape[1]
    each = np.arange(count)
    term_sets = [(each, each)]
    if count > 1 and (count + 1) * (count + 2) / 2 <= min(MAX_QUADRATIC_TERMS, len(data.cost) / 2):
        left, right = np.triu_indices(count)
        term_sets.append((left, right))
    for left, right in term_sets:
        yield from _ridge_models(data, standardise, left, right)


def _ridge_models(data: Data, standardise: Predict, left: Ints, right: Ints) -> Iterator[Model]:
    def terms(features: Floats) -> Floats:
        z = standardise(features)
        products = z * z if left is right else z[:, left] * z[:, right]
        return np.hstack([np.ones((len(z), 1)), z, products])

    design, centre = terms(data.features), np.average(data.cost, weights=data.weight)
    root = np.sqrt(data.weight)
    folds = [data.fold == fold for fold in np.unique(data.fold)]
    grams, moments = [], []
    for rows in folds:
        part = design[rows] * root[rows, None]
        grams.append(part.T @ part)
        moments.append(part.T @ ((data.cost - centre) * root)[rows])
    gram, moment = np.asarray(sum(grams)), np.asarray(sum(moments))

    def model(ridge: float) -> Model:
        penalty = ridge * np.maximum(np.diag(gram) / 3, data.weight.sum())
        held_out = np.empty(len(design))
        for index, rows in enumerate(folds):
            held_out[rows] = design[rows] @ _solved(gram - grams[index], penalty, moment - moments[index])

        def fit() -> Predict:
            coefficients = _solved(gram.copy(), penalty, moment)
            return lambda x: terms(x) @ coefficients + centre

        return Model("quadratic", held_out + centre, fit)

    return map(model, RIDGES)


def _solved(gram: Floats, penalty: Floats, moment: Floats) -> Floats:
    """Overwrites `gram`."""
    gram[np.diag_indices_from(gram)] += penalty
    factor = cho_factor(gram.T, overwrite_a=True, check_finite=False)
    return np.asarray(cho_solve(factor, moment, check_finite=False))


def _cross_validated(name: str, data: Data, fit: Callable[[Ints], Predict]) -> Model:
    held_out = np.empty(len(data.cost))
    for fold in np.unique(data.fold):
        held_out[data.fold == fold] = fit(np.flatnonzero(data.fold != fold))(data.features[data.fold == fold])
    fitted: list[Predict] = []

    def fit_once() -> Predict:
        fitted[:] = fitted or [fit(np.arange(len(data.cost)))]
        return fitted[0]

    return Model(name, held_out, fit_once)


def boosted_trees(data: Data) -> Model:
    from sklearn.ensemble import HistGradientBoostingRegressor

    centre, scale = data.cost.mean(), data.cost.std() or 1.0

    def fit(rows: Ints) -> Predict:
        trees = HistGradientBoostingRegressor(
            max_iter=150,
            learning_rate=0.2,
            max_leaf_nodes=8,
            min_samples_leaf=5,
            early_stopping=False,
            random_state=0,
        )
        # Given weights, scikit-learn takes far longer to bin than to fit; leave out the lightest rows
        # instead.
        rows = rows[data.weight[rows] >= min(0.01, float(np.median(data.weight[rows])))]
        trees.fit(data.features[rows], (data.cost[rows] - centre) / scale)
        return lambda features: np.asarray(trees.predict(features) * scale + centre)

    return _cross_validated("gradient boosting", data, fit)


def _tune(rows: int, loss: Callable[[Floats], Any], start: Floats, bounds: Floats) -> tuple[Floats, float]:
    """scikit-learn's own choice of method, but with an end: among many lengths it creeps on and on."""
    options = {"maxfun": PROCESS_TUNING_WORK // (len(start) * max(rows, FEW_TUNING_ROWS) ** 2)}
    found = scipy.optimize.minimize(loss, start, method="L-BFGS-B", jac=True, bounds=bounds, options=options)
    return found.x, found.fun


def gaussian_process(data: Data) -> Model | None:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

    standardise = _standardiser(data)
    z = standardise(data.features)
    if not 0 < z.shape[1] <= MAX_PROCESS_FEATURES:
        return None
    # Far-out solutions say most about the shape, and a converged run holds few of them.
    priority = data.weight * (np.abs(z - z[data.cost.argmin()]).mean(axis=1) + 1e-3)
    ranked = np.argsort(np.random.default_rng(0).exponential(size=len(z)) / priority)
    kernel = ConstantKernel(1.0, (1e-2, 1e4)) * Matern(np.full(z.shape[1], 3.0), (0.1, 1e3), nu=2.5)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        tuning = ranked[:PROCESS_TUNING_ROWS]
        tuned = GaussianProcessRegressor(
            kernel + WhiteKernel(1e-2, (1e-6, 1)), optimizer=partial(_tune, len(tuning)), normalize_y=True
        )
        tuned.fit(z[tuning], data.cost[tuning])

    def fit(rows: Ints) -> Predict:
        chosen = ranked[np.isin(ranked, rows)][:PROCESS_ROWS]
        process = GaussianProcessRegressor(tuned.kernel_, optimizer=None, normalize_y=True)
        process.fit(z[chosen], data.cost[chosen])
        return lambda features: np.asarray(process.predict(standardise(features)))

    return _cross_validated("Gaussian process", data, fit)
