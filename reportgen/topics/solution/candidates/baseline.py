"""Whether tuning really beat the baseline."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import special

from reportgen.topics.finding import Finding
from reportgen.topics.solution.candidates.compute import Candidates, paired
from reportgen.topics.solution.candidates.estimates import TAIL
from reportgen.topics.solution.candidates.pairs import gain_by_seed
from reportgen.topics.solution.candidates.ties import named

EFFECT = 3.0  # nats for any effect of the settings, without which the best of many proves nothing


@dataclass(frozen=True, kw_only=True)
class Baseline(Finding):
    topic = "baseline"

    # "ahead": the data show no noise, and do not rule it out either.
    kind: Literal["beaten", "not_shown", "ahead", "best", "infeasible"]
    run: int
    trial: int
    fitness: float  # the mean of its tests
    gain: float  # to expect on fresh runs
    low: float | None = None  # of a 95% interval for that
    high: float | None = None


def against_baseline(found: Candidates, sign: float) -> Baseline | None:
    designs, noisy, base, best = found.designs, found.noisy, found.baseline, found.recommended
    if base is None:
        return None
    (run, trial), seen = named(found, base), float(designs.cost[base] - designs.cost[best])
    facts = Baseline(kind="best", run=run, trial=trial, fitness=sign * designs.cost[base], gain=seen)
    if not designs.is_feasible[base]:
        return replace(facts, kind="infeasible")
    if base == best or (not noisy and seen <= 0):
        return facts
    if not noisy:
        return replace(facts, kind="beaten" if designs.is_exact else "ahead")
    gains = noisy.draws[:, noisy.place(base)] - noisy.draws[:, noisy.place(best)]
    low, gain, high = np.quantile(gains, [TAIL, 0.5, 1 - TAIL]).tolist()
    is_effect = noisy.effect_support >= EFFECT
    if measured := designs.measured:
        error = np.sqrt(designs.variance_of_mean[[base, best]].sum())
        freedom = measured.scatter.freedom[[base, best]].min()
        is_effect |= special.stdtr(freedom, -seen / error) * (len(designs.cost) - 1) <= TAIL
    if noisy.source == "folds":
        _, errors, freedom = paired(designs, np.array([base]), best)
        reach = float(np.nan_to_num(errors[0]) * special.stdtrit(freedom, 1 - TAIL))
        low, high = min(low, gain - reach), max(high, gain + reach)
    if designs.by_seed and not found.race and (by_seed := gain_by_seed(designs.by_seed, base, best, gain)):
        (low, gain, high), is_effect = by_seed, True
    is_beaten = is_effect and low > 0
    low = low if is_beaten else min(low, 0)
    return replace(facts, kind="beaten" if is_beaten else "not_shown", gain=gain, low=low, high=high)
