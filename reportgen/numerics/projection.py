"""One principal component analysis a run, and the measures that rest on it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Bools, Floats
from reportgen.numerics.encoding import Encoding
from reportgen.numerics.magnitude import rescaled, units_of
from reportgen.numerics.timeline import Timeline

COMPONENTS = 3
TOP_VARIABLES = 4


@dataclass(frozen=True)
class Projection:
    z: Floats  # (columns, rows) standardised; 0 for constants and blanks
    mean: Floats  # (columns,)
    sd: Floats  # (columns,) 0 for constants
    ratios: Floats  # (columns,) of explained variance
    components: Floats  # (3, columns); a row of zeros where the run has no such direction
    centroids: Floats  # (populations, columns) of z

    @property
    def varies(self) -> Bools:
        return self.sd > 0

    @property
    def exists(self) -> Bools:
        return np.asarray(self.components.any(axis=1))


def project(timeline: Timeline, encoding: Encoding) -> Projection:
    """Equal to StandardScaler and PCA on the run as extended to the pair's length."""
    z = encoding.columns(timeline.x)
    extremes = np.stack([np.fmin.reduce(z, axis=1), np.fmax.reduce(z, axis=1)], axis=1)
    units = units_of(extremes, axis=1)
    z /= units
    total = len(timeline.cost) + timeline.repeats * timeline.sizes[-1]
    # Measured from one of its own values, a constant is exactly zero and a large offset loses no digits.
    origin = np.nan_to_num(extremes[:, 0] / units[:, 0])
    z -= origin[:, None]
    sums, count = timeline.extended_sum(z), np.full(len(z), total)
    blank = np.isnan(z) if np.isnan(sums).any() else None
    if blank is not None:
        z[blank] = 0
        sums, count = timeline.extended_sum(z), np.maximum(timeline.extended_sum(~blank), 1)
    offset = sums / count
    z -= offset[:, None]
    if blank is not None:
        z[blank] = 0
    last = z[:, timeline.starts[-1] :]
    scatter = z @ z.T + timeline.repeats * (last @ last.T)
    sd = np.sqrt(np.diag(scatter) / count)
    scale = np.divide(1, sd, out=np.zeros_like(sd), where=sd > 0)
    z *= scale[:, None]
    variances, vectors = np.linalg.eigh(scatter * scale[:, None] * scale / total)
    variances = np.maximum(variances[::-1], 0)
    rank = min(COMPONENTS, int((variances > 1e-10 * variances[0]).sum()))
    components = np.zeros((COMPONENTS, len(z)))
    components[:rank] = vectors.T[::-1][:rank] * (sd > 0)
    centroids = timeline.means(z).T
    components[components @ (centroids[0] - centroids[-1]) < 0] *= -1
    ratios = variances / variances.sum() if rank else variances
    return Projection(z, (origin + offset) * units[:, 0], sd * units[:, 0], ratios, components, centroids)


def contributions(components: Floats, centroids: Floats, encoding: Encoding) -> Floats:
    """(3, variables): |coefficient × mean z|, averaged over the generations in `centroids`."""
    if not encoding.is_choice.any():
        return np.asarray(np.abs(components) * np.abs(centroids).mean(axis=0))
    return np.asarray(encoding.magnitude(components[:, None] * centroids).mean(axis=1))


@dataclass(frozen=True)
class Alignment:
    """Aligned proportions. NaN marks a constant variable, or a component that the run lacks."""

    by_variable: Floats  # (generations, 3, variables)
    overall: Floats  # (generations, 3, 2) over all variables, and over the component's top four
    chance: Floats  # (3, 2) the same two for independent normal noise


def _signs(values: Floats) -> NDArray[np.int8]:
    return (values > 0).view(np.int8) - (values < 0).view(np.int8)


def align(timeline: Timeline, projection: Projection, encoding: Encoding) -> Alignment:
    z, components = projection.z, projection.components
    z_sign, score_sign, coefficient_sign = map(_signs, (z, components @ z, components))
    opposed = np.stack(
        [timeline.means(z_sign * coefficient_sign[i, :, None] * score_sign[i] < 0) for i in range(COMPONENTS)]
    )
    live_columns = encoding.total(projection.varies.astype(np.float64))
    live = (live_columns > 0) & projection.exists[:, None]

    def per_variable(by_column: Floats) -> Floats:
        return encoding.total(by_column * projection.varies) / np.maximum(live_columns, 1)

    aligned = per_variable(1 - opposed.transpose(2, 0, 1))[timeline.population_at]
    # For noise, z_j and the score are jointly normal with correlation p_j, which gives this closed form.
    chance = per_variable(0.5 + np.arcsin(np.minimum(np.abs(components), 1)) / np.pi)
    rank = np.argsort(-encoding.magnitude(components), axis=1, kind="stable").argsort(axis=1)
    members = np.stack([live, live & (rank < TOP_VARIABLES)], axis=2)
    with np.errstate(invalid="ignore"):
        weights = members / members.sum(axis=1, keepdims=True)
    overall = (aligned.transpose(1, 0, 2) @ weights).transpose(1, 0, 2)
    return Alignment(np.where(live, aligned, np.nan), overall, np.einsum("cv,cvk->ck", chance, weights))


def shared_projection(positions: Floats) -> Floats:
    """(rows, 2) scores on the first two components of the standardised (rows, columns) positions."""
    positions = rescaled(positions)
    varies = np.ptp(positions, axis=0) > 0
    z = (positions - positions.mean(axis=0))[:, varies] / positions.std(axis=0)[varies]
    scores = np.zeros((len(z), 2))
    if varies.any():
        leading = z @ np.linalg.eigh(z.T @ z)[1][:, ::-1][:, :2]
        scores[:, : leading.shape[1]] = leading * np.where(leading[0] < 0, -1, 1)
    return scores
