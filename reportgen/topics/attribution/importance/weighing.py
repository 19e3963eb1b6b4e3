"""Each variable's share and standing: by the objective where it can be called, and else by a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.correlation import correlate
from reportgen.numerics.design_means import DesignMeans
from reportgen.numerics.magnitude import deviation, unit_of
from reportgen.numerics.resampling import Estimate
from reportgen.topics.attribution.importance.conditions import Conditions
from reportgen.topics.attribution.importance.model import TrialModel
from reportgen.topics.attribution.importance.shares import Costs, credits
from reportgen.topics.attribution.importance.small_grid import MainEffects, is_full_grid, own_factors
from reportgen.topics.convergence.trials.contexts import context_columns
from reportgen.topics.convergence.trials.sample import Sample
from reportgen.topics.meter import Meter
from reportgen.topics.topic import Inputs

IN_STEP = 0.98  # as a rank correlation
LEAST_TRIALS = 10
TRIALS_A_VARIABLE = 1.5
LEAST_FIT = 0.05  # of the variance, in trials that the model has not seen
NOTABLE = 0.03  # of all the change
LEAST_SHARE = 0.01
RULED_OUT = 0.15  # a variable shows no effect if no larger share of the gain or the variance is left possible
MODEL_POINTS = 600
PAIRS, LEAST_PAIRS = 100, 16
MOST_POINTS = 30_000
SURE = 3.2  # standard errors, for a noisy objective
NOISY = 3e-3  # of the gain
SMALL_GRID = 40  # designs
MATCHING = 0.5  # the correlation between the objective's values and the recorded ones

Standing = Literal["named", "minor", "idle", "failing", "result", "context", "unknown"]
Reason = Literal["few_trials", "many_variables", "equal", "noise"]


@dataclass(frozen=True)
class Weights:
    """Without shares, `reason` says why."""

    reason: Reason | None = None
    method: Literal["objective", "model"] | None = None
    shares: Mapping[int, Estimate] = field(default_factory=dict)
    standings: Mapping[int, Standing] = field(default_factory=dict)
    costs: Costs | None = None
    explained: float | None = None  # the gain that was shared out, over the gain that was seen
    fit: float | None = None
    is_noisy: bool = False  # the objective is, so `costs` are a model's
    unmodelled: frozenset[int] = frozenset()  # those of the named whose effect `costs` lack
    # For those that a model neither holds nor rules out, about how many trials in all would tell.
    trials_to_tell: Mapping[int, float] = field(default_factory=dict)

    @property
    def calls_objective(self) -> bool:
        """Whether `costs` does."""
        return self.method == "objective" and not self.is_noisy

    @property
    def named(self) -> list[int]:
        """Largest first."""
        found = (j for j, standing in self.standings.items() if standing == "named")
        return sorted(found, key=lambda j: -self.shares[j].value)


def weigh(inputs: Inputs, sample: Sample, varying: Sequence[int], conditions: Conditions) -> Weights:
    """A context may shape the others' effects, so a model holds it; but no trial is compared across two."""
    contexts = [j for j in context_columns(inputs.subject) if len(np.unique(sample.x[:, j])) > 1]
    found = _weigh(inputs, sample, varying, contexts, conditions)
    return replace(
        found,
        shares={j: share for j, share in found.shares.items() if j not in contexts},
        standings={j: standing for j, standing in found.standings.items() if j not in contexts},
    )


def _weigh(
    inputs: Inputs, sample: Sample, varying: Sequence[int], contexts: Sequence[int], conditions: Conditions
) -> Weights:
    if len(sample.x) > 1 and not np.ptp(sample.cost):
        return Weights("equal")
    if len(sample.x) < LEAST_TRIALS or not varying:
        return _by_main_effects(sample, varying, contexts) or Weights("few_trials")
    if not sample.gain > 0:
        return Weights("equal" if not np.ptp(sample.tamed(sample.cost)) else "noise")
    if inputs.meter and not contexts and (found := _by_objective(inputs.meter, sample, varying, conditions)):
        return _with_modelled_effects(found, inputs, sample, conditions) if found.is_noisy else found
    if len(sample.x) < TRIALS_A_VARIABLE * len(varying):
        return Weights("many_variables")
    model = TrialModel(sample, inputs.subject.encoding, [*varying, *contexts], conditions, contexts)
    if sample.noise and len(sample.x) <= SMALL_GRID:
        # The model sees only the means, and not how well the repeats agree.
        found = _by_main_effects(sample, varying, contexts)
        if found and set(found.named) > set(model.players) - set(contexts):
            return found
    if set(model.players) <= set(contexts):
        return Weights("noise", "model", fit=model.fit)
    found = _by_model(model, sample, conditions)
    is_confounded = any(_moves_with(sample, j, other) for j in found.named for other in varying if other != j)
    return Weights("many_variables") if is_confounded and not inputs.subject.has_populations else found


def _with_modelled_effects(found: Weights, inputs: Inputs, sample: Sample, conditions: Conditions) -> Weights:
    """A share is a mean of many calls, but each point of a curve would rest on a few."""
    parents = {c.parent for j, c in conditions.items() if j in found.named}
    if not found.named or parents & set(conditions):
        return replace(found, costs=None)
    model = TrialModel(sample, inputs.subject.encoding, sorted({*found.named, *parents}), conditions)
    costs = model.draw if model.players and model.fit >= LEAST_FIT else None
    return replace(found, costs=costs, unmodelled=frozenset(found.named) - set(model.players))


def _moves_with(sample: Sample, j: int, other: int) -> bool:
    """Along one path of improvements two variables can keep step, and no model can then tell them apart."""
    together = correlate(sample.x[:, j], sample.x[:, other])
    return together is not None and abs(together.spearman) >= IN_STEP


def _by_objective(
    meter: Meter, sample: Sample, varying: Sequence[int], conditions: Conditions
) -> Weights | None:
    """None if the budget is too small, or the objective does not give what was recorded."""
    each = 2 * len(varying)
    pairs = int(min(PAIRS, 0.7 * meter.left / each, max(LEAST_PAIRS, MOST_POINTS / each)))
    if pairs < LEAST_PAIRS:
        return None

    def costs(x: Floats) -> Floats:
        return sample.tamed(meter.cost(x))[None]

    found = credits(costs, sample, varying, conditions, pairs)
    recorded = sample.tamed(sample.cost[found.rows])
    unit = unit_of(sample.gain)
    match = correlate(found.ends.ravel() / unit, recorded.ravel() / unit)
    if found.credit.shape[1] < pairs / 2 or not match or match.pearson < MATCHING:
        return None
    if not MATCHING < found.gain / sample.gain < 1 / MATCHING:
        return None
    shares, least = dict(zip(varying, found.shares(), strict=True)), min(NOTABLE, 0.5 / len(varying))
    is_noisy = np.nanmean(np.abs(found.ends - recorded)) > 1e-3 * found.gain
    errors = deviation(found.credit[0] / found.gain, ddof=1) / found.credit.shape[1] ** 0.5
    known = np.isfinite(found.ends)  # the same solutions end many of the pairs
    again = DesignMeans(1.0 * found.rows[known][:, None], found.ends[known][:, None])
    noise = again.noise()[0] / found.gain if is_noisy else 0.0
    # Credits that cancel out, and vary by more than the noise, come from an interaction.
    is_even = np.mean((found.credit[0] / found.gain) ** 2, axis=0) < noise**2 + RULED_OUT**2
    standings: dict[int, Standing] = {}
    for j, share, size, error, even in zip(
        varying, shares.values(), found.sizes(), errors, is_even, strict=True
    ):
        if share.value >= least and share.value > SURE * error:
            standings[j] = "named"
        elif size < 1e-6 or (is_noisy and even and abs(share.value) < 2 * error < RULED_OUT / 2):
            standings[j] = "idle"
        else:
            standings[j] = "minor" if size < least else "unknown"
    if noise > NOISY:
        # What fresh calls do not bear out of the recorded gain was luck, and needs no explaining.
        return Weights(None, "objective", shares, standings, is_noisy=True)
    return Weights(None, "objective", shares, standings, costs, found.gain / sample.gain)


def _by_main_effects(sample: Sample, varying: Sequence[int], contexts: Sequence[int]) -> Weights | None:
    """None unless the trials make a full grid, in which something is clear."""
    factors = own_factors(sample, varying)
    if not factors or not is_full_grid(sample, [*factors, *contexts]):
        return None
    model = MainEffects(sample, [*factors, *contexts])
    shares, gain = model.shares(factors)
    standings: dict[int, Standing] = {
        j: "unknown" if j not in model.clear else "named" if share.value >= NOTABLE else "minor"
        for j, share in shares.items()
    }
    if "named" not in standings.values() or model.fit < LEAST_FIT:
        return None
    seen = np.average(sample.cost, weights=sample.repeats) - sample.cost.min()
    return Weights(None, "model", shares, standings, model.draw, gain / seen, model.fit)


def _by_model(model: TrialModel, sample: Sample, conditions: Conditions) -> Weights:
    if model.fit < LEAST_FIT:
        return Weights("noise", "model", fit=model.fit)
    points = MOST_POINTS // 3 if model.dense else MODEL_POINTS
    pairs = max(LEAST_PAIRS, min(PAIRS, points // (2 * len(model.players))))
    found = credits(model.draw, sample, model.players, conditions, int(pairs))
    if found.gain <= 0:
        return Weights("noise", "model", fit=model.fit)
    shares = dict(zip(model.players, found.shares(), strict=True))
    standings: dict[int, Standing] = {}
    for j, size in zip(model.players, found.sizes(), strict=True):
        # The dense model holds every variable, so being in it is no evidence of an effect.
        is_sure = shares[j].value >= LEAST_SHARE and (not model.dense or (shares[j].low or 0) > LEAST_SHARE)
        standings[j] = (
            "minor" if size < min(NOTABLE, 0.5 / len(shares)) else "named" if is_sure else "unknown"
        )
    to_tell = {}
    for j, possible in model.possible_shares(sample).items():
        reach = model.possible_change(j, sample) / found.gain
        shares[j] = Estimate(0, -reach, reach)
        excess = max(reach, possible) / RULED_OUT
        shortfall = 2 * LEAST_TRIALS / np.isfinite(sample.x[:, j]).sum()  # only trials that set it can tell
        is_ruled_out = excess < 1 and j not in model.doubtful and shortfall <= 1
        standings[j] = "idle" if is_ruled_out else "unknown"
        if not is_ruled_out:  # a bound narrows with the root of the trials
            to_tell[j] = len(sample.x) * max(2, excess**2, shortfall)
    explained = found.gain / sample.gain
    return Weights(None, "model", shares, standings, model.draw, explained, model.fit, trials_to_tell=to_tell)
