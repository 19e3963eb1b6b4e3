"""Information gain and angles: how fast, and for how long, the population changed."""

import itertools
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtr

from reportgen.analyse.encoding import Encoding
from reportgen.analyse.projection import Projection
from reportgen.analyse.timeline import Timeline
from reportgen.core.arrays import Floats

FREQUENCY_CLIP = 0.001
VARIANCE_FLOOR = 1e-4  # of generation 0's variance
PLATEAU = 0.95
PEAK = 0.9
CONVERGED = 0.1  # of generation 0's spread
CONVERGED_DISCRETE = 0.5  # one odd bit in 15 leaves this much
MIN_GENERATIONS = 5  # to speak of a pace
EXACT_POINTS = 8
CURVES = ("global_gain", "local_gain", "origin_angle", "step_angle")


def learning_curves(timeline: Timeline, projection: Projection, encoding: Encoding) -> Floats:
    """(generations, 5): CURVES, then the median variable's spread as a share of generation 0's.

    An angle to a centroid at the origin is NaN.
    """
    at = timeline.population_at
    discrete = encoding.is_discrete[encoding.owner]
    centroids = projection.centroids[at]
    references = (np.zeros(len(at), np.intp), np.maximum(np.arange(len(at)) - 1, 0))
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
    return np.column_stack([*np.maximum(gains, 0), *(angles(scores, scores[r]) for r in references), spread])


def angles(first: Floats, second: Floats) -> Floats:
    """Degrees between the rows of two (rows, 3) arrays."""
    lengths = np.linalg.norm(first, axis=1), np.linalg.norm(second, axis=1)
    degrees = np.degrees(
        np.arctan2(np.linalg.norm(np.cross(first, second), axis=1), (first * second).sum(axis=1))
    )
    return np.where(np.minimum(*lengths) > 1e-12, degrees, np.nan)


@dataclass(frozen=True)
class Pace:
    kind: Literal["converged", "levelled", "learning", "none"]
    peak: tuple[int, int] | None = None  # the generations near the local gain's top, if it has one
    plateau: int | None = None  # from here on the global gain is within 5% of its highest
    spread: float | None = None  # at the end


def pace(curves: Floats, is_discrete: bool = False) -> Pace:
    overall, local = curves[:, 0], curves[:, 1]
    # Sampling noise alone puts a generation as far from its neighbour as from generation 0.
    if overall[-1] <= 1e-9 or overall[-1] < 3 * np.median(local[1:]):
        return Pace("none")
    plateau = int(np.flatnonzero(overall < PLATEAU * overall.max())[-1]) + 1
    # On the plateau a collapsed population's jitter can look like a large local gain.
    learning = local[: plateau + 1]
    top = np.flatnonzero(learning >= PEAK * learning.max())
    stands_out = learning.max() > 1.5 * np.quantile(local[1:], 0.25) and np.ptp(top) < len(curves) / 2
    peak = (int(top[0]), int(top[-1])) if stands_out else None
    if plateau > 0.8 * len(curves):
        return Pace("learning", peak)
    has_contracted = curves[plateau:, 4].min() <= (CONVERGED_DISCRETE if is_discrete else CONVERGED)
    return Pace("converged" if has_contracted else "levelled", peak, plateau, float(curves[-1, 4]))


@dataclass(frozen=True)
class Correlation:
    spearman: float
    spearman_p: float
    pearson: float
    pearson_p: float
    points: int


def ranks(values: Floats) -> Floats:
    """From 1, with ties sharing their mean rank."""
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, side="right") + 1) / 2


def correlate(first: Floats, second: Floats) -> Correlation | None:
    """None where either is constant, or there are too few points."""
    known = np.isfinite(first) & np.isfinite(second)
    first, second, points = first[known], second[known], int(known.sum())
    if points < 4 or min(np.ptp(first), np.ptp(second)) < 1e-12:
        return None

    def with_p(a: Floats, b: Floats) -> tuple[float, float]:
        r = float(np.corrcoef(a, b)[0, 1])
        return r, float(2 * stdtr(points - 2, -abs(r) * np.sqrt((points - 2) / max(1 - r * r, 1e-300))))

    spearman, spearman_p = with_p(ranks(first), ranks(second))
    if points <= EXACT_POINTS:
        spearman_p = _permutation_p(ranks(first), ranks(second))
    return Correlation(spearman, spearman_p, *with_p(first, second), points)


def _permutation_p(first: Floats, second: Floats) -> float:
    """With few points Student's approximation gives p-values that no ordering of them could."""
    products = np.abs(np.array(list(itertools.permutations(first))) @ (second - second.mean()))
    return float(np.mean(products >= products[0] - 1e-9))
