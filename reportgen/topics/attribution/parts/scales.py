"""How much of the gain is left when the objective is blurred, and whether the way to it was all downhill."""

import functools
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.resampling import Estimate, estimates
from reportgen.numerics.sampling import batches
from reportgen.numerics.shapley import Move, least_evaluations
from reportgen.topics.attribution.credit.verdict import weigh
from reportgen.topics.attribution.parts.ground import MOST_VARIABLES, Ground
from reportgen.topics.meter import REPEATS

BLUR = 0.03  # of the range
BLURS = (BLUR, 0.003, 0.01, 0.1)  # in the order of their use
JITTERS, ALL_JITTERS = 16, 1_024  # for each run, and at the least for all together
CROSSING = np.linspace(0.1, 0.9, 9)
LEADING_RUNS, LEADING_ORDERS = 20, 4
MORE = 16
ABOVE_NOISE = 5  # standard deviations, for a ridge
NONE, SURELY_LITTLE, ALL = 0.15, 0.3, 0.9


@dataclass(frozen=True)
class Scales:
    survives: dict[float, Estimate]  # by the blur
    crossed: int | None  # the runs whose straight way passes ground worse than its start
    runs: int
    leaders: tuple[int, ...]  # of the blurred gain

    @property
    def coarse(self) -> Estimate:
        return self.survives[BLUR]


def _jitters(run: int, count: int, size: int) -> Floats:
    """In mirrored pairs."""
    half = np.random.default_rng(run).normal(size=(count // 2, size))
    return np.vstack([half, -half])


def _blurred(x: Floats, jitters: Floats, ground: Ground) -> Floats:
    """From (..., variables), and (..., jitters, real variables)."""
    x = x[..., None, :]
    return np.asarray(ground.costs(ground.placed(x, ground.shares(x) + jitters)).mean(axis=-1))


def _surviving(ends: Floats, blur: float, count: int, ground: Ground) -> Estimate | None:
    size, costs = int(ground.is_real.sum()), np.empty(ends.shape[:2])
    for runs in batches(len(ends), count * ends[0].size):
        jitters = np.array([_jitters(run, count, size) for run in range(len(ends))[runs]])
        costs[runs] = _blurred(ends[runs], blur * jitters[:, None], ground)
    if (is_known := np.isfinite(costs).all(axis=1)).mean() < 0.5:
        return None
    return estimates((costs[:, 0] - costs[:, 1])[is_known, None], ground.gains[: len(ends)][is_known])[0]


def find_scales(ground: Ground) -> Scales | None:
    size, meter = int(ground.is_real.sum()), ground.meter
    count = max(JITTERS, 2 * (ALL_JITTERS // len(ground.ends) // 2))
    runs = int(min(len(ground.ends), meter.left / (2 * count)))
    if not size or runs * count < ALL_JITTERS / 2:
        return None
    ends, survives = ground.ends[:runs], {}
    for blur in BLURS:
        if meter.left >= 2 * runs * count and (share := _surviving(ends, blur, count, ground)):
            survives[blur] = share
    # On rough ground a few jitters cannot tell little from none.
    first = survives.get(BLUR)
    if first and (first.low or 1) <= NONE < SURELY_LITTLE < (first.high or 0):
        more = int(min(MORE * count, meter.left / 4 / runs) // 2 * 2)
        survives[BLUR] = (more > count and _surviving(ends, BLUR, more, ground)) or first
    if BLUR not in survives:
        return None
    crossed = None
    if meter.left >= runs * (len(CROSSING) + 1) + REPEATS * bool(ground.noise) and ground.is_real.all():
        shares = ground.shares(ends)
        way = shares[:, :1] + np.append(0, CROSSING)[:, None] * np.diff(shares, axis=1)
        costs = ground.costs(ground.placed(ends[:, :1], way))
        noise = ground.noise and max(ground.noise, meter.noise(ends[0, 0]) or 0)
        margins = np.maximum(0.01 * ground.gains[:runs], ABOVE_NOISE * noise)
        crossed = int((costs[:, 1:].max(axis=1) > costs[:, 0] + margins).sum())
    leaders = _leaders(ends[:LEADING_RUNS], ground) if NONE < survives[BLUR].value < ALL else ()
    return Scales(survives, crossed, runs, leaders)


def _leaders(ends: Floats, ground: Ground) -> tuple[int, ...]:
    """The variables with a clear share of the blurred gain."""
    size, moves = ends.shape[2], []
    allowance = min(2**size, LEADING_ORDERS * least_evaluations(size))
    if size > MOST_VARIABLES or ground.meter.left < len(ends) * JITTERS * (allowance + size + 4):
        return ()
    for run, (a, b) in enumerate(ends):
        jitters = BLUR * _jitters(run, JITTERS, int(ground.is_real.sum()))
        cost = functools.partial(_blurred, jitters=jitters, ground=ground)
        moves.append(Move(cost, a, b, allowance, np.random.default_rng(run)))
    if not (gaining := [move for move in moves if move.gain > 0]):
        return ()
    verdict = weigh(gaining, (), with_pairs=False)
    return verdict.drivers or verdict.contributors
