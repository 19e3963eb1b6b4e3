"""The bit-string paper's selection operators."""

import re

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.fields import Fields
from reportgen.optimise.options import option
from reportgen.optimise.population import pick
from reportgen.optimise.streams import Streams


def selection_option() -> str:
    return option("trunc20", _read_selection, in_entry=True)


def _read_selection(entry: Fields, key: str) -> str:
    selection = entry.text(key).lower()
    match = re.fullmatch(r"(trunc|tour)([0-9]+(?:\.[0-9]+)?)", selection)
    size = float(match[2]) if match else 0
    if not match or not 0 < size <= 100 or (match[1] == "tour" and size != int(size)):
        raise entry.error(
            f"unknown selection {selection!r}. Write 'trunc' with a percentage up to 100, or 'tour' with a "
            "tournament size from 1 to 100, as in 'trunc20' or 'tour5'."
        )
    return selection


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
