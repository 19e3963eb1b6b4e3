"""A pass rate and its 95% interval, from real draws and a model's verdicts on the same draws.

Clopper and Pearson (1934) for each count. The model serves as a control variate.
"""

import math

import scipy

from reportgen.core.arrays import Bools
from reportgen.numerics.resampling import Estimate


def counted(hits: int, draws: int) -> tuple[float, float, float]:
    """The share, and the ends of its exact interval."""
    low, high = scipy.stats.binomtest(hits, draws).proportion_ci()
    return hits / draws, float(low), float(high)


def pass_rate(passed: Bools, predicted: Bools, modelled: float, model_draws: int) -> Estimate:
    """The model's rate, corrected by the draws that it got wrong; or the plain count, if that is surer.

    The interval assumes nothing of the model: it allows for as many wrong verdicts as the draws could hide.
    """
    draws = len(passed)
    plain = counted(int(passed.sum()), draws)
    lost, lost_low, lost_high = counted(int((predicted & ~passed).sum()), draws)
    won, won_low, won_high = counted(int((passed & ~predicted).sum()), draws)
    _, own_low, own_high = counted(round(modelled * model_draws), model_draws)
    rate = modelled + won - lost
    low = rate - math.hypot(lost_high - lost, won - won_low, modelled - own_low)
    high = rate + math.hypot(won_high - won, lost - lost_low, own_high - modelled)
    # Where every verdict was right, a count's interval is narrower only by the luck of its draws.
    is_refuted = (lost or won) and plain[2] - plain[1] < high - low
    if is_refuted or not 0 <= rate <= 1:
        return Estimate(*plain)
    return Estimate(rate, max(0.0, low), min(1.0, high))
