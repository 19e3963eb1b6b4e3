"""The bit-string paper's surrogate probe, and its counterpart for real variables."""

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.encoding import Encoding
from reportgen.numerics.magnitude import rescaled, unit_of, units_of
from reportgen.numerics.timeline import Timeline

MIN_POPULATION = 5
MAX_POPULATION = 1000
FARTHEST = 1e6  # from the median cost. No row weighs more than 1, so a cost beyond this pulls no harder


def probe(timeline: Timeline, encoding: Encoding) -> Floats | None:
    """(variables,) the change that an SVR of the last population predicts when one variable is undone.

    A bit of the best solution is flipped; a number moves one standard deviation back towards generation 0.
    The sign is negative where the bit is 1, or the number rose. None where the probe does not apply.
    """
    last = slice(timeline.starts[-1], timeline.starts[-1] + MAX_POPULATION)
    x, cost = encoding.scaled(timeline.x[last]), timeline.cost[last]
    if len(x) < MIN_POPULATION or encoding.is_choice.any() or np.isnan(x).any():
        return None
    if np.ptp(cost) == 0:
        return np.zeros(x.shape[1])
    best = cost.argmin()
    if encoding.is_binary.all():
        direction = 1 - 2 * x[best]
    else:
        first = encoding.scaled(timeline.x[: timeline.sizes[0]])
        start = rescaled(first).mean(axis=0) * units_of(first)[0]
        varies = np.ptp(x, axis=0) > 0
        direction = np.nan_to_num(np.sign(start - x[best])) * varies
        x = rescaled(x)
        x = (x - x.mean(axis=0)) / np.where(varies, x.std(axis=0), 1)
        cost = cost / unit_of(float(np.ptp(cost)))
        cost = (cost - cost.mean()) / cost.std()
    from sklearn.svm import SVR  # slow to import, and most commands have no use for it

    middle = float(np.median(cost))
    if abs(middle) > FARTHEST:  # the solver's tolerance is absolute, and such an offset would swallow it
        cost, middle = cost - middle, 0
    model = SVR().fit(x, np.clip(cost, middle - FARTHEST, middle + FARTHEST))
    predicted = model.predict(np.vstack([x[best], x[best] + np.diag(direction)]))
    return np.asarray(np.abs(predicted[1:] - predicted[0]) * direction)
