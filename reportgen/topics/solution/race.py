"""Which of the leaders is best, by calling a noisy objective again.

Karnin, Koren and Somekh (2013), Almost optimal exploration in multi-armed bandits: successive halving.
"""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.topics.meter import Averages, Meter

LEAST_BUDGET = 16
LEAST_CALLS = 4  # of each leader in a round
KEPT_BACK = 0.25  # of the budget, to measure the winner
LEAST_KEPT = 8
FALSE_ALARM = 0.05


@dataclass(frozen=True)
class Raced:
    """In costs. Arrays have an entry for each leader that the budget let in, in the order given.

    The winner's come from calls made after it was chosen, so they hold no luck; the others' from the race.
    """

    winner: int
    calls: Ints  # that succeeded
    mean: Floats
    sd: Floats  # of one call
    is_feasible: Bools  # each constraint holds on average
    tied: Bools  # the race cannot rule out that it is the best
    passes: float  # the share of the winner's calls that met every constraint
    spent: int


def reach(sd: Floats, calls: Ints, of_one_call: bool = False) -> Floats:
    """Half a 95% interval round a mean of `calls`: for the true mean, or for one more call."""
    calls = np.maximum(calls, 2)
    return np.asarray(scipy.special.stdtrit(calls - 1, 0.975) * sd * np.sqrt(of_one_call + 1 / calls))


def entrants(budget: float) -> int:
    """The most leaders that the budget can race."""
    count = 1
    while 2 * count * LEAST_CALLS * count.bit_length() <= budget - _kept_back(budget):
        count *= 2
    return count


def _kept_back(budget: float) -> int:
    return max(LEAST_KEPT, int(KEPT_BACK * budget))


def race(meter: Meter, x: Floats, budget: float) -> Raced | None:
    """`x` holds the leaders, best first. None if the budget is too small, or the winner's calls fail."""
    budget, before = int(min(budget, meter.left)), meter.spent
    if budget < LEAST_BUDGET:
        return None
    x = x[: entrants(budget)]
    field, blocks = np.arange(len(x)), list[Floats]()
    for rounds in range(max(1, math.ceil(math.log2(len(x)))), 0, -1):
        left = budget - _kept_back(budget) - (meter.spent - before)
        fresh = meter.repeated(x[field], left // rounds // len(field))
        blocks.append(np.full((len(fresh), len(x), fresh.shape[2]), np.nan))
        blocks[-1][:, field] = fresh
        calls = np.concatenate(blocks)
        field = field[_ranking(calls[:, field])[: math.ceil(len(field) / 2)]]
    winner, so_far = int(field[0]), Averages.of(calls)
    counts = np.isfinite(calls).all(axis=2).sum(axis=0)
    tied = _tied(so_far, counts, winner)
    fresh = meter.repeated(x[[winner]], budget - (meter.spent - before))
    final, succeeded = Averages.of(fresh), np.isfinite(fresh).all(axis=(1, 2))
    if np.isnan(final.mean).any():
        return None
    mean, sd = so_far.mean, so_far.sd
    mean[winner], sd[winner], counts[winner] = final.mean[0], final.sd[0], succeeded.sum()
    is_feasible = (mean[:, 1:] <= 0).all(axis=1) & ~np.isnan(mean[:, 0])
    passes = float((fresh[succeeded, 0, 1:] <= 0).all(axis=1).mean())
    return Raced(winner, counts, mean[:, 0], sd[:, 0], is_feasible, tied, passes, meter.spent - before)


def _ranking(calls: Floats) -> Ints:
    """Failures come last. A constraint must hold by a standard error, since the cheapest is often lucky."""
    found = Averages.of(calls)
    fails = np.isnan(found.mean[:, 0]) | (np.isfinite(calls).all(axis=2).mean(axis=0) < 0.5)
    violation = np.maximum(found.mean + found.error, 0)[:, 1:].sum(axis=1)
    return np.lexsort((found.mean[:, 0], violation, fails))


def _tied(found: Averages, counts: Ints, winner: int) -> Bools:
    """Student's test against the winner, and of each constraint."""
    sure = scipy.special.stdtrit(np.maximum(counts - 1, 1), 1 - FALSE_ALARM / 2)
    is_worse = found.mean[:, 0] - found.mean[winner, 0] > sure * np.hypot(
        found.error[:, 0], found.error[winner, 0]
    )
    is_broken = (found.mean > sure[:, None] * found.error)[:, 1:].any(axis=1)
    return np.asarray(
        ~(is_worse | is_broken | np.isnan(found.mean[:, 0])) | (np.arange(len(counts)) == winner)
    )
