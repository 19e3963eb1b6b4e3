"""A design as built, without the functions: from a model of the recorded rows, if that earns trust."""

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.numerics.quadratic import Regression, regressed, stencil_size
from reportgen.numerics.reliability import SEARCH_DRAWS, STILL, Reliability
from reportgen.numerics.resampling import Estimate
from reportgen.topics.solution.robustness.bench import MOST_CROSSED, summary
from reportgen.topics.solution.robustness.findings import Built
from reportgen.topics.solution.robustness.space import DesignSpace
from reportgen.topics.topic import Inputs

ROWS = (2, 3, 5)  # for each term of the model
KEPT = 2000  # of each run's rows, the nearest
TRUSTED = 0.15  # a model's error, as a share of an output's standard deviation as built
DOUBT = 3  # errors, by which the interval moves every limit
NEAR = 5  # standard deviations, within which a limit matters


def _thinned(u: Floats) -> Ints:
    """The nearest rows first, one for each cell: a search's near copies would vouch for each other."""
    cells = np.unique(np.round(2 * u), axis=0, return_index=True)[1]
    return cells[np.argsort(np.linalg.norm(u[cells], axis=1), kind="stable")[:KEPT]]


def _nearest(inputs: Inputs, space: DesignSpace, x: Floats) -> tuple[Floats, Floats] | None:
    """Rows with the same whole values, the nearest first, and their cost and constraints."""
    steps, parts = space.steps(x), []
    others = np.setdiff1d(np.arange(len(x)), space.axes)
    for run in inputs.subject.runs:
        if run.constraints is None and inputs.summaries.is_constrained:
            return None
        limits = () if run.constraints is None else run.constraints.T
        values = np.column_stack([inputs.subject.sign * run.fitness, *limits]).astype(np.float64)
        is_like = np.isclose(run.x[:, others], x[others], rtol=0, atol=0, equal_nan=True).all(axis=1)
        rows = np.flatnonzero(is_like & np.isfinite(run.x[:, space.axes]).all(axis=1))
        rows = rows[_thinned((run.x[rows] - x)[:, space.axes] / steps)]
        parts.append((run.x[rows].astype(np.float64), values[rows]))
    if len({values.shape[1] for _, values in parts}) > 1:
        return None
    near, values = (np.concatenate(column) for column in zip(*parts, strict=True))
    order = _thinned((near - x)[:, space.axes] / steps)
    return near[order], values[order]


def _errors(fit: Regression, local: Reliability, x: Floats) -> Floats:
    """Of predictions for a design's builds, which grow where the rows do not surround them."""
    variation = local.variation
    rows = variation.built(x, np.random.default_rng(0).standard_normal((200, len(variation.varied))))
    return np.asarray(fit.error * np.sqrt(1 + fit.leverage(rows)))


def doubt(fit: Regression, local: Reliability, x: Floats) -> float:
    """The largest error among the outputs that decide, as a share of their spread."""
    outputs, errors = local.outputs(x, SEARCH_DRAWS), _errors(fit, local, x)
    spread = np.maximum(outputs.std(axis=0), STILL * np.abs(fit.model.linear).max(axis=0))
    decides = outputs.mean(axis=0) > -NEAR * (spread + errors)
    decides[0] = len(spread) == 1
    return float((errors / np.where(spread > 0, spread, np.inf))[decides].max(initial=0))


def trusted(inputs: Inputs, space: DesignSpace, x: Floats) -> tuple[Regression, Reliability] | None:
    if len(space.axes) > MOST_CROSSED or (rows := _nearest(inputs, space, x)) is None:
        return None
    terms, fits = stencil_size(len(space.axes), True), []
    for count in (each * terms + 4 for each in ROWS):
        near, values = rows[0][:count], rows[1][:count]
        if len(near) == count and np.isfinite(values).all():  # no model tells where evaluations fail
            fits.append(regressed(near, values, x, space.axes, space.steps(x)))
    models = [(fit, space.reliability(fit.model, np.zeros(1))) for fit in fits if fit]
    doubts = [doubt(fit, local, x) for fit, local in models]
    return models[int(np.argmin(doubts))] if models and min(doubts) <= TRUSTED else None


def modelled(fit: Regression, local: Reliability, x: Floats, sign: float) -> Built:
    outputs, errors = local.outputs(x), _errors(fit, local, x)
    rate, low, high = (
        float((outputs[:, 1:] + DOUBT * side * errors[1:] <= 0).all(axis=1).mean()) for side in (0, 1, -1)
    )
    chance = 2 * np.sqrt(max(rate * (1 - rate), 1 / len(outputs)) / len(outputs))
    estimate = Estimate(rate, max(0.0, low - chance), min(1.0, high + chance))
    return summary(x, local.model(x[None])[0], outputs, estimate, sign, "log", outputs[:0])
