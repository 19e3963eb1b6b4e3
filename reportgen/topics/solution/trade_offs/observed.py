"""Lines along which equally good runs ended, for when the objective cannot be asked."""

import itertools
from collections.abc import Iterator

import numpy as np

from reportgen.numerics.combinations import normalised, simple
from reportgen.numerics.magnitude import deviation, rescaled
from reportgen.topics.solution.trade_offs.valleys import LEAST_REACH, Valley
from reportgen.topics.topic import Inputs

LEAST_PLACES = 6
APART = 0.02  # of the line's length; two clusters always lie on a line
ON_LINE = 0.9995
MOST_VARIABLES = 50


def lines(inputs: Inputs, tolerance: float) -> Iterator[Valley]:
    best, (low, high) = inputs.summaries.best.best_cost[-1], inputs.shared.range
    ends = np.array(
        [run.best_x for run in inputs.summaries.feasible if run.best_cost[-1] <= best + tolerance]
    )
    spans = np.ptp(ends, axis=0)
    places = 1 + (np.diff(np.sort(ends, axis=0), axis=0) > APART * spans).sum(axis=0)
    is_real = [variable.kind == "real" for variable in inputs.subject.variables]
    strung = np.flatnonzero(is_real & (places >= LEAST_PLACES) & (spans >= LEAST_REACH * (high - low)))
    found = []
    for members in itertools.combinations(strung[:MOST_VARIABLES].tolist(), 2):
        values = ends[:, members]
        scales = [(False, values), *([(True, np.log(values))] if (values > 0).all() else [])]
        fits = [(float(np.corrcoef(*rescaled(scaled).T)[0, 1]), is_log, scaled) for is_log, scaled in scales]
        # Equal values are a difference of 0 as much as a ratio of 1; the plainer reading wins.
        correlation, is_log, scaled = max(fits, key=lambda fit: round(abs(fit[0]), 7))
        if abs(correlation) >= ON_LINE:
            weights = normalised(np.array([1, -np.sign(correlation)]) / deviation(scaled))
            whole = simple(weights)
            first = float(values[:, 0].min()), float(values[:, 0].max())
            found.append(
                Valley(
                    members,
                    (weights if whole is None else whole)[None],
                    is_log,
                    members[0],
                    *first,
                    len(ends),
                )
            )
    # Three variables on one line are no trade-off of any two.
    counts = np.bincount([j for valley in found for j in valley.members])
    yield from (valley for valley in found if (counts[list(valley.members)] == 1).all())
