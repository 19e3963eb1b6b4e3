"""The effect of removing each component of a grid of on and off settings."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.rank_tests import SIGNIFICANT, holm, mann_whitney
from reportgen.topics.comparison.settings.findings import Removal

_STATES = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def removals(
    cells: Sequence[Mapping[str, Any]], costs: Sequence[Floats], precision: float, sign: float | None
) -> Iterator[Removal]:
    """Other settings' values are pooled. `sign` turns a cost into a fitness, where each is one."""
    states = {key: [_STATES.get(str(cell[key]).lower()) for cell in cells] for key in cells[0]}
    switches = [key for key, own in states.items() if set(own) == {True, False}]
    if not switches:
        return

    def without(removed: str | None) -> Floats:
        chosen = (n for n in range(len(cells)) if all(states[key][n] == (key != removed) for key in switches))
        return np.concatenate([costs[n] for n in chosen])

    def median(own: Floats) -> float | None:
        return None if sign is None else sign * float(np.median(own))

    whole = without(None)
    tests = [mann_whitney(whole, without(key), precision) for key in switches]
    for key, (a12, _), p in zip(switches, tests, holm([p for _, p in tests]), strict=True):
        yield Removal(
            key,
            "same" if p >= SIGNIFICANT else "worse" if a12 > 0.5 else "better",
            a12,
            p,
            median(whole),
            median(without(key)),
        )
