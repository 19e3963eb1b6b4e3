"""The bit-string paper's selection operators."""

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.optimise.population import pick
from reportgen.optimise.streams import Streams


def select(cost: Floats, selection: str, count: int, streams: Streams) -> Ints:
    """(runs, count) members, chosen by 'trunc<percent>' or 'tour<size>'. Ties fall at random."""
    size = cost.shape[1]
    if selection.startswith("trunc"):
        kept = max(1, round(size * float(selection.removeprefix("trunc")) / 100))
        ranked = np.lexsort((streams.uniform(size), cost), axis=1)
        return pick(ranked, (streams.uniform(count) * kept).astype(np.intp))
    # The entrants come in random order, so the first of several equals is a random one.
    entrants = (streams.uniform(count, int(float(selection.removeprefix("tour")))) * size).astype(np.intp)
    return np.take_along_axis(entrants, pick(cost, entrants).argmin(axis=2)[..., None], axis=2)[..., 0]
