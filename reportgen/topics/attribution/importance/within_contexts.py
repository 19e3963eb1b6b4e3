"""The trials with each context's own level taken out, so that only trials of one context are compared."""

from dataclasses import replace

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.numerics.blocked import block_means, effect_terms
from reportgen.numerics.magnitude import deviation, unit_of
from reportgen.topics.convergence.trials.contexts import context_columns, context_of
from reportgen.topics.convergence.trials.sample import Sample, early_and_good, fences
from reportgen.topics.subject import Subject

RIDGES = (0.01, 0.1, 1, 10, 100, np.inf)
WORTH_IT = 0.8  # of the error that is left without the settings
UNLIKE = 3  # times another context's spread
LEAST_FOR_SPREAD = 8  # trials


def within_contexts(sample: Sample, subject: Subject) -> Sample:
    """Each context stands as a run of its own, with its own typical and good trials."""
    context = context_of(sample.x, subject)
    rows = np.flatnonzero(np.bincount(context, sample.is_feasible)[context] > 1)  # else nothing compares
    if not len(rows):
        return sample
    x, is_feasible = sample.x[rows], sample.is_feasible[rows]
    context = context_of(x, subject)
    cost = _levelled(sample.cost[rows], _terms(x, subject), context)
    is_early, is_good = np.zeros((2, len(rows)), bool)
    for own in (context == each for each in np.unique(context)):
        is_early[own], is_good[own] = early_and_good(cost[own], is_feasible[own], subject.data == "search")
    good = np.flatnonzero(is_good)
    good = good[np.argsort(cost[good], kind="stable")]
    cap, floor = fences(cost, is_early)
    early = np.flatnonzero(is_early)
    return replace(
        sample,
        x=x,
        cost=cost,
        run=context,
        is_feasible=is_feasible,
        early=early,
        good=good,
        cap=cap,
        floor=floor,
        repeats=sample.repeats[rows],
    )


def is_comparable(j: int, sample: Sample, subject: Subject) -> bool:
    """Whether the variable changes within some context."""
    context = context_of(sample.x, subject)
    both = np.column_stack([context, np.nan_to_num(sample.x[:, j], nan=np.inf)])
    return len(np.unique(both, axis=0)) > len(np.unique(context))


def _terms(x: Floats, subject: Subject) -> Floats:
    """(rows, terms) a rough sum of the settings' effects."""
    settings = np.setdiff1d(np.arange(x.shape[1]), context_columns(subject))
    terms = (effect_terms(x[:, j], bool(subject.variables[j].choices)) for j in settings)
    return np.hstack([np.zeros((len(x), 1)), *terms])


def _levelled(cost: Floats, terms: Floats, context: Ints) -> Floats:
    """As if every trial had been made in a typical context."""
    level = block_means(cost[:, None], context)[:, 0]
    apart, sizes = cost - level, np.bincount(context)
    spreads = np.array([deviation(apart[context == each]) for each in range(len(sizes))])
    telling = (sizes >= LEAST_FOR_SPREAD) & (spreads > 0)
    if telling.any() and spreads[telling].max() > UNLIKE * spreads[telling].min():
        apart *= np.where(telling, np.median(spreads[telling]) / np.where(telling, spreads, 1), 1)[context]
    # A context that was tried with better settings has a better mean, which is no part of its level.
    usual, unit = block_means(terms, context), unit_of(apart)
    due = (usual - terms.mean(axis=0)) @ _slopes(terms - usual, apart / unit, len(cost) - len(sizes))
    return np.asarray(apart + unit * due + np.median(level))


def _slopes(terms: Floats, cost: Floats, freedom: int) -> Floats:
    """Ridge regression, by generalised cross-validation; zeros unless the settings clearly explain it."""
    left, sizes, right = np.linalg.svd(terms, full_matrices=False)
    along, found = left.T @ cost, []
    for ridge in RIDGES:
        kept = sizes**2 / (sizes**2 + ridge)
        if freedom - kept.sum() >= min(2, freedom):
            error = np.sum((cost - left @ (kept * along)) ** 2) / (freedom - kept.sum()) ** 2
            found.append((error * (WORTH_IT if ridge == np.inf else 1), ridge))
    return np.asarray(right.T @ (sizes / (sizes**2 + min(found)[1]) * along))
