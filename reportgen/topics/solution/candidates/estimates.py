"""What each design would give on a fresh run, and how likely it is to beat another."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from reportgen.core.arrays import Floats, Ints
from reportgen.numerics.posterior import MOST_COLUMNS, SOME_SUPPORT, Posterior
from reportgen.topics.designs import Designs, fold_factor
from reportgen.topics.sampling import is_small
from reportgen.topics.topic import Shared

DRAWS = 2000
TAIL = 0.025
# The nats by which a nugget must be supported, and its size among the leaders, as a share of the range.
# The larger it is, the more it costs to overlook.
SIGNS_OF_NOISE = ((0.5, 0.07), (SOME_SUPPORT, 0.02), (25, 0.002))
LEADERS = 10
NEIGHBOURS = 10

Source = Literal["repeats", "folds", "calls", "model"]


@dataclass(frozen=True)
class Estimates:
    """Costs, with a column for each of `designs`."""

    source: Source | None  # None where the log shows no noise, and these allow for what it could hide
    designs: Ints  # their numbers, rising
    draws: Floats  # (DRAWS, designs) of the true means
    sd: Floats  # of one test
    expected: Floats
    low: Floats  # for a fresh repeat
    high: Floats
    effect_support: float  # in nats, for any effect of the settings

    def place(self, design: int) -> int:
        return int(np.searchsorted(self.designs, design))


def estimate(shared: Shared) -> Estimates | None:
    designs, generator = shared.designs, np.random.default_rng(0)
    posterior = shared.posterior if designs.measured or _is_left_to_the_model(shared) else None
    if measured := designs.measured:
        rows = posterior.rows if posterior else np.arange(len(designs.cost))
        sd: Floats = np.sqrt(measured.scatter.variance[rows])
        freedom = measured.scatter.freedom[rows]
        draws = _measured_draws(designs, posterior, rows, freedom, generator)
        noise: Floats = generator.standard_t(freedom, draws.shape)
        is_repeats = measured.source == "repeats"
        noise *= _fresh_sd(sd, designs, posterior, generator) if posterior and is_repeats else sd
        source: Source | None = measured.source
    elif posterior:
        rows, sd, source = (
            posterior.rows,
            posterior.nugget,
            "model" if _shows_noise(posterior, designs) else None,
        )
        draws, noise = posterior.draw_tried(DRAWS, generator)
        noise = noise * generator.standard_t(posterior.freedom, draws.shape)
    else:
        return None
    expected = np.median(draws, axis=0)
    low, high = np.quantile(draws + noise, [TAIL, 1 - TAIL], axis=0)
    if source == "folds":
        sd, reach = _across_folds(designs, rows)
        low, high = np.fmin(low, expected - reach), np.fmax(high, expected + reach)
        sd = np.where(np.isnan(sd), np.nanmean(sd), sd)
    if designs.by_seed:
        reach = designs.by_seed.fresh_reach(sd)
        low, high = np.fmin(low, expected - reach), np.fmax(high, expected + reach)
    support = posterior.effect_support if posterior else 0.0
    return Estimates(source, rows, draws, sd, expected, *_within_limits(designs, low, high), support)


def _is_left_to_the_model(shared: Shared) -> bool:
    """A thin log holds only the lucky, and with many variables a nugget is mostly what the model lacks."""
    subject = shared.subject
    can_ask = subject.objective or subject.misses_objective
    is_full_log = is_small(subject) and subject.has_populations and not can_ask
    varying = int(np.count_nonzero(shared.summaries.width))
    return is_full_log and varying <= MOST_COLUMNS and not shared.designs.is_exact


def _measured_draws(
    designs: Designs, posterior: Posterior | None, rows: Ints, freedom: Floats, generator: np.random.Generator
) -> Floats:
    if posterior is None:  # too few designs to lend each other anything
        return designs.cost + np.sqrt(designs.variance_of_mean) * generator.standard_t(
            freedom, (DRAWS, len(rows))
        )
    draws = posterior.draw_tried(DRAWS, generator)[0]
    centre = np.median(draws, axis=0)
    return np.asarray(
        centre + (draws - centre) / np.sqrt(generator.chisquare(freedom, draws.shape) / freedom)
    )


def _fresh_sd(sd: Floats, designs: Designs, posterior: Posterior, generator: np.random.Generator) -> Floats:
    """(DRAWS, designs) A design that leads has had no bad test yet, so its own scatter is too low.

    After n tests, the next has a chance of 1 in n + 2 (Laplace's rule) to scatter as a neighbour's did.
    """
    near = posterior.neighbours(NEIGHBOURS)
    theirs = designs.spread[posterior.rows][near][:, generator.integers(near.shape[1], size=DRAWS)].T
    is_unlike = generator.random(theirs.shape) < 1 / (designs.count[posterior.rows] + 2)
    return np.where(is_unlike, np.maximum(sd, theirs), sd)


def _shows_noise(posterior: Posterior, designs: Designs) -> bool:
    size = np.median(posterior.nugget[:LEADERS])
    is_scattered = any(
        posterior.nugget_support >= nats and size >= share * designs.range for nats, share in SIGNS_OF_NOISE
    )
    return is_scattered and posterior.roughness.support < SOME_SUPPORT


def _across_folds(designs: Designs, rows: Ints) -> tuple[Floats, Floats]:
    """The standard error of each mean, with the part that all designs share, and half its interval."""
    assert designs.folds is not None
    size = designs.folds.shape[1]
    sd = designs.folds[rows].std(axis=1, ddof=1) * fold_factor(size) ** 0.5
    return sd, sd * special.stdtrit(size - 1, 1 - TAIL)


def _within_limits(designs: Designs, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """No interval crosses 0 if no result did, or passes 1 for a score that always lay between 0 and 1."""
    least, most = designs.tests.cost.min(), designs.tests.cost.max()
    if len(designs.tests.cost) < 2 * LEADERS:
        return low, high
    floor = 0 if least >= 0 else -1 if -1 <= least < most <= 0 else -np.inf
    return np.maximum(low, floor), np.minimum(high, 0 if most <= 0 else np.inf)
