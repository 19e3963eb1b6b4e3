"""Information gain and angles: how fast, and for how long, the population changed."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.encoding import Encoding
from reportgen.numerics.projection import Projection
from reportgen.numerics.timeline import Timeline

FREQUENCY_CLIP = 0.001
VARIANCE_FLOOR = 1e-4  # of generation 0's variance
PLATEAU = 0.95
PEAK = 0.9
SPIKE = 2  # times both of its neighbours
CONVERGED = 0.1  # of generation 0's spread
CONVERGED_DISCRETE = 0.5  # one odd bit in 15 leaves this much
MIN_GENERATIONS = 5  # to speak of a pace


class Curves(NamedTuple):
    """Each is (generations,). An angle to a centroid at the origin is NaN."""

    global_gain: Floats
    local_gain: Floats
    origin_angle: Floats
    step_angle: Floats
    spread: Floats  # the median variable's, as a share of generation 0's


def learning_curves(timeline: Timeline, projection: Projection, encoding: Encoding) -> Curves:
    at = timeline.population_at
    discrete = encoding.is_discrete[encoding.owner]
    centroids = projection.centroids[at]
    references = np.stack([np.zeros(len(at), np.intp), np.maximum(np.arange(len(at)) - 1, 0)])
    gains = np.zeros((2, len(at)))
    variances = np.maximum(timeline.means(np.square(projection.z)).T[at] - centroids**2, 0)
    if discrete.any():
        frequencies = (centroids * projection.sd + projection.mean)[:, discrete]
        p = np.clip(frequencies, FREQUENCY_CLIP, 1 - FREQUENCY_CLIP)
        # A choice has a column for every value; a bit's column stands for its other value too.
        two_sided = encoding.is_binary[encoding.owner][discrete]
        for gain, reference in zip(gains, references, strict=True):
            q = p[reference]
            gain += (p * np.log(p / q) + two_sided * (1 - p) * np.log((1 - p) / (1 - q))).sum(axis=1)
    numeric = ~discrete & projection.varies
    if numeric.any():
        mean, variance = centroids[:, numeric], variances[:, numeric]
        # Where generation 0 has no spread, the run's own variance, which is 1, sets the floor.
        variance = np.maximum(variance, VARIANCE_FLOOR * np.where(variance[0] > 1e-12, variance[0], 1))
        for gain, reference in zip(gains, references, strict=True):
            ratio = variance / variance[reference]
            gain += 0.5 * (
                ratio - 1 - np.log(ratio) + (mean - mean[reference]) ** 2 / variance[reference]
            ).sum(axis=1)
    scores = centroids @ projection.components.T
    started = variances[0] > 1e-12
    spread = (
        np.median(variances[:, started] / variances[0, started], axis=1) ** 0.5 if started.any() else 0 * at
    )
    overall, local = np.maximum(gains, 0)
    origin, step = angles(scores, scores[references])
    return Curves(overall, local, origin, step, np.asarray(spread, np.float64))


def angles(first: Floats, second: Floats) -> Floats:
    """Degrees between the rows of two (..., 3) arrays, which broadcast."""
    lengths = np.linalg.norm(first, axis=-1), np.linalg.norm(second, axis=-1)
    degrees = np.degrees(
        np.arctan2(np.linalg.norm(np.cross(first, second), axis=-1), (first * second).sum(axis=-1))
    )
    return np.where(np.minimum(*lengths) > 1e-12, degrees, np.nan)


@dataclass(frozen=True)
class Pace:
    kind: Literal["converged", "levelled", "learning", "none"]
    peak: tuple[int, int] | None = None  # the generations near the local gain's top, if it has one
    plateau: int | None = None  # from here on the global gain is within 5% of its highest
    spread: float | None = None  # at the end


def pace(curves: Curves, is_discrete: bool = False) -> Pace:
    overall, local = curves.global_gain, curves.local_gain
    # Sampling noise alone puts a generation as far from its neighbour as from generation 0.
    if overall[-1] <= 1e-9 or overall[-1] < 3 * np.median(local[1:]):
        return Pace("none")
    plateau = int(np.flatnonzero(overall < PLATEAU * overall.max())[-1]) + 1
    # On the plateau a collapsed population's jitter can look like a large local gain.
    learning = local[: plateau + 1]
    top = np.flatnonzero(learning >= PEAK * learning.max())
    stands_out = learning.max() > 1.5 * np.quantile(local[1:], 0.25) and np.ptp(top) < len(overall) / 2
    stands_out &= not any(_is_spike(local, generation) for generation in top.tolist())
    peak = (int(top[0]), int(top[-1])) if stands_out else None
    if plateau > 0.8 * len(overall):
        return Pace("learning", peak)
    has_contracted = curves.spread[plateau:].min() <= (CONVERGED_DISCRETE if is_discrete else CONVERGED)
    return Pace("converged" if has_contracted else "levelled", peak, plateau, float(curves.spread[-1]))


def _is_spike(local: Floats, generation: int) -> bool:
    """A lone high generation is one run's accident, except for the first step, which often is the largest."""
    neighbours = local[generation - 1 : generation + 2 : 2]
    return bool(generation > 1 and local[generation] > SPIKE * neighbours.max())
