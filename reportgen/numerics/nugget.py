"""What a process leaves unexplained: how much is real roughness, and how heavy its tails are."""

import itertools
from dataclasses import dataclass

import numpy as np
import scipy
from scipy import special

from reportgen.core.arrays import Floats
from reportgen.numerics.anova_process import Process

# The share of a nugget that a repeat would show again.
SHARES = np.array([0, 0.25, 0.5, 0.75, 0.95, 0.9999])
# Its priors. Even, normal scatter is what noise gives. Heavy tails or uneven scatter are as likely
# to be peaks and cliffs that the model missed.
IF_PLAIN = np.array([0.7, 0.14, 0.07, 0.04, 0.03, 0.02])
IF_ODD = np.array([0.15, 0.15, 0.2, 0.2, 0.2, 0.1])
REACHES = (0.001, 0.003, 0.01, 0.03, 0.1)  # of roughness, as shares of a variable's range
SIZES = (1, 3)  # times the fitted nugget, which is too small if neighbours share it
MOST_ROWS = 120
FREEDOMS = np.array([3.0, 5.0, 10.0, 30.0, 100.0])
HEAVY = 5  # degrees of freedom


@dataclass(frozen=True)
class Roughness:
    evidence: Floats  # in nats, for each of SHARES
    support: float  # in nats, for roughness alone against any share of noise


def roughness(process: Process) -> Roughness:
    """Close designs share their roughness, and not their noise. With none close, nothing is learnt."""
    gaps = np.array([process.space.apart(j, column, column) ** 2 for j, column in enumerate(process.x.T)])
    nearest = np.partition(gaps.sum(axis=0), 1, axis=1)[:, 1]
    rows = np.argsort(nearest, kind="stable")[:MOST_ROWS]
    gaps, x, y = gaps[:, rows[:, None], rows], process.x[rows], process.y[rows]
    kernel, white = process.kernel(x, x), np.eye(len(rows))
    root = np.sqrt(process.errors.variance(process.parameters[0, 0])[rows])
    kernel += 1e-9 * kernel.max() * white

    def evidence(correlation: Floats) -> float:
        nugget, logs = root[:, None] * correlation * root, []
        for size in SIZES:
            factor = np.linalg.cholesky(kernel + size * nugget)
            z = scipy.linalg.solve_triangular(factor, y, lower=True, check_finite=False)
            logs.append(-z @ z / 2 - np.log(factor.diagonal()).sum())
        return float(np.logaddexp.reduce(logs))

    # Bumps in the whole space, or ripples along each variable.
    shapes = [
        np.exp(-np.minimum(squares / (2 * reach**2), 30)).mean(axis=0)
        for squares, reach in itertools.product((gaps.sum(axis=0, keepdims=True), gaps), REACHES)
    ]
    logs = np.array([[evidence(s * shape + (1 - s) * white) for shape in shapes] for s in SHARES[1:]])
    resolved = np.r_[0, special.logsumexp(logs - evidence(white), axis=1, b=1 / len(shapes))]
    # As likely, the roughness is finer than any gap between designs.
    return Roughness(np.logaddexp(resolved, 0), float(resolved[-1] - resolved[:-1].max()))


def split(
    process: Process, found: Roughness, count: int, generator: np.random.Generator
) -> tuple[Floats, Floats]:
    """Draws of the nugget's real share (count, 1), and of each row's multiple of its variance (count, rows).

    Errors that are Student's are normal with such multiples, and a row's own error tells of its multiple.
    """
    misses, deviations = process.held_out()
    z = misses / deviations
    freedom, scale = (grid.reshape(-1, 1) for grid in np.meshgrid(FREEDOMS, np.geomspace(0.2, 2, 12)))
    densities = scipy.stats.t.logpdf(z, freedom, scale=np.sqrt(scale)).sum(axis=1)
    drawn = generator.choice(len(scale), count, p=special.softmax(densities))
    freedom, scale = freedom[drawn], scale[drawn]
    multiples = (freedom * scale + z**2) / generator.chisquare(freedom + 1, (count, len(z)))
    plain, odd = (
        generator.choice(SHARES, (count, 1), p=special.softmax(np.log(prior) + found.evidence))
        for prior in (IF_PLAIN, IF_ODD)
    )
    is_odd = (freedom <= HEAVY) | (np.ptp(process.errors.multiple) > 0)
    return np.where(is_odd, odd, plain), multiples
