"""The few combinations of variables along which the gain was made.

Constantine (2015), Active subspaces; here of gradients with length 1, so that no steep place decides alone.
"""

from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.magnitude import rescaled
from reportgen.numerics.resampling import Estimate, estimates
from reportgen.topics.attribution.credit.verdict import FEW_RECOVERED, halves, most_drivers
from reportgen.topics.attribution.parts.ground import MOST_VARIABLES, Ground

MOST_DIRECTIONS = 3
GRADIENTS, LEAST_GRADIENTS = 600, 40
RADIUS, DIFFERENCE = 0.15, 2e-3  # of the range
APART = 1.3  # a named direction's eigenvalue, over the next
FAINT = 5e-3  # of the first eigenvalue
SAME = 0.93  # the cosine between what two halves of the gradients find
ONE_VARIABLE = 0.97  # a weight this large makes no combination
PROFILE = np.linspace(-0.5, 0.5, 41)
SLIDES = 50
BUDGET = 0.6


@dataclass(frozen=True)
class Directions:
    axes: Floats  # (directions, real variables), in shares of the range; the steepest first
    recovered: list[Estimate]  # by the first, the first two, ...
    named: int  # how many make the account; 0 for none
    held_out: bool
    profile: Floats | None = None  # the cost along the first, through the best solution


def find_directions(ground: Ground) -> Directions | None:
    size, runs, left = int(ground.is_real.sum()), len(ground.ends), ground.meter.left
    most = min(MOST_DIRECTIONS, most_drivers(size))
    count = int(min(GRADIENTS, max(0, BUDGET * left - runs * (most + 2)) / (size + 1)))
    if not 2 <= size <= MOST_VARIABLES or count < LEAST_GRADIENTS:
        return None
    held_out, choosing, measuring = halves(runs)
    gradients = _gradients(ground.ends[choosing, 1], count, ground)
    if len(gradients) < LEAST_GRADIENTS:
        return None
    values, axes = _principal(gradients)
    start, end = ground.shares(ground.ends).swapaxes(0, 1)
    moved = np.stack([_moved(start, end, axes[: n + 1]) for n in range(most)], axis=1)
    costs = ground.costs(np.concatenate([ground.ends, ground.placed(ground.ends[:, :1], moved)], axis=1))
    gained = np.nan_to_num(costs[:, :1] - costs[:, 1:])
    if not (gained[:, 0] > 0).all():
        return None
    recovered = estimates(gained[measuring, 1:], gained[measuring, 0])
    in_choosing = gained[choosing, 1:].sum(axis=0) / gained[choosing, 0].sum()
    twice = [_principal(gradients[half::2])[1] for half in (0, 1)]
    for named in range(1, most + 1):
        if values[named - 1] < FAINT * values[0]:
            break
        share = recovered[named - 1]
        is_enough = min(share.value, in_choosing[named - 1]) >= FEW_RECOVERED and (share.low or 1) > 0
        is_steady = np.linalg.svd(twice[0][:named] @ twice[1][:named].T, compute_uv=False).min() >= SAME
        if is_enough and is_steady and values[named - 1] >= APART * values[named]:
            # A span that holds whole variables only says again what their credit does.
            if (np.linalg.norm(axes[:named], axis=0) >= ONE_VARIABLE).sum() >= named:
                break
            return Directions(axes[:named], recovered[:named], named, held_out, _profile(axes[0], ground))
    return Directions(axes[:most], recovered, 0, held_out)


def _moved(start: Floats, end: Floats, axes: Floats) -> Floats:
    """Along the axes until they have the end's values, sliding along any bound that is in the way."""
    for _ in range(SLIDES):
        start = np.clip(start + (end - start) @ axes.T @ axes, 0, 1)
    return start


def _gradients(finals: Floats, count: int, ground: Ground) -> Floats:
    """All round the final solutions: along the path they would only show the way that the runs came."""
    generator, size = np.random.default_rng(0), int(ground.is_real.sum())
    centres = finals[np.arange(count) % len(finals)]
    points = ground.shares(centres) + RADIUS * generator.normal(size=(count, size))
    points = DIFFERENCE + (1 - 2 * DIFFERENCE) * (1 - np.abs(points % 2 - 1))  # mirrored at the bounds
    steps = DIFFERENCE * np.vstack([np.zeros(size), np.eye(size)])
    costs = ground.costs(ground.placed(centres[:, None], points[:, None] + steps))
    gradients = rescaled(costs[:, 1:] - costs[:, :1], axis=1)
    lengths = np.linalg.norm(gradients, axis=1)
    return np.asarray(gradients[lengths > 0] / lengths[lengths > 0, None])


def _principal(gradients: Floats) -> tuple[Floats, Floats]:
    """Each axis is turned so that its largest weight is positive."""
    values, vectors = np.linalg.eigh(gradients.T @ gradients / len(gradients))
    axes = vectors.T[::-1]
    return values[::-1], axes * np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]


def _profile(axis: Floats, ground: Ground) -> Floats | None:
    best = ground.inputs.summaries.best.best_x
    if best is None or ground.meter.left < len(PROFILE):
        return None
    points = ground.shares(best) + PROFILE[:, None] * axis
    is_inside = ((points >= -1e-9) & (points <= 1 + 1e-9)).all(axis=1)
    return np.where(is_inside, ground.costs(ground.placed(best, points)), np.nan)
