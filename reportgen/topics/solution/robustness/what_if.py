"""What other pass rates would cost, and tighter variation would buy, by the local model."""

from dataclasses import replace

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.reliability import CLOSE, Reliability, score
from reportgen.topics.solution.robustness.findings import Blame
from reportgen.topics.solution.robustness.space import SAFETY, DesignSpace

RATES = (0.5, 0.8, 0.9, 0.95, 0.99, 0.999)
FACTORS = (0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05)


def blames(space: DesignSpace, shares: Floats | None = None) -> tuple[Blame, ...]:
    """`shares` are (varied, outputs)."""
    varied = [space.variables[j] for j in space.variation.varied]
    rows = [()] * len(varied) if shares is None else map(tuple, shares)
    stated = (v.variation if isinstance(v.variation, str) else v.deviation[0] for v in varied)
    return tuple(Blame(v.name, sd, row) for v, sd, row in zip(varied, stated, rows, strict=True))


def _scaled(local: Reliability, factors: Floats | float) -> Reliability:
    return replace(local, variation=local.variation.scaled(factors))


def halved(
    listed: tuple[Blame, ...], space: DesignSpace, local: Reliability, x: Floats, is_reached: bool
) -> tuple[Blame, ...]:
    box, found = space.around(x, 1), []
    aim = min(local.smoothed(x).score(x), space.aim + 0.5)
    cost = local.cost(local.smoothed(x).cheapest(aim, box))
    for blame, j in zip(listed, space.variation.varied, strict=True):
        tighter = _scaled(local, np.where(np.arange(len(x)) == j, 0.5, 1))
        if is_reached:
            saving = cost - local.cost(tighter.smoothed(x).cheapest(aim, box))
            found.append(replace(blame, saving=max(0.0, saving)))
        else:
            found.append(replace(blame, pass_rate=tighter.rate(tighter.cheapest(x, space.aim, box))))
    return tuple(found)


def tightening(space: DesignSpace, local: Reliability, x: Floats) -> float | None:
    for factor in FACTORS:
        tighter = _scaled(local, factor)
        if tighter.rate(tighter.cheapest(x, space.aim, space.around(x, 1))) >= space.wanted:
            return factor
    return None


def trade(space: DesignSpace, local: Reliability, x: Floats, sign: float) -> tuple[tuple[float, float], ...]:
    """Through the design itself. Rates that are out of reach are left out."""
    own, smoothed, box = local.rate(x), local.smoothed(x), space.around(x, 1)
    points = {own: sign * local.cost(x)}
    for rate in RATES:
        if abs(score(rate) - score(own)) > 5 * SAFETY:
            found = local.cheapest(x, score(rate), box)
            if smoothed.holds(found) and abs(score(local.rate(found)) - score(rate)) < 10 * CLOSE:
                points[rate] = sign * local.cost(found)
    return tuple(sorted(points.items())) if len(points) > 1 else ()
