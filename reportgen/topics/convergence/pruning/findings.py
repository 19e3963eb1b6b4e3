"""When the winners led, what speaks against the pruner, and the rule that would have saved most."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.numerics.pruning import STARTUP, carried_on, last_steps, told_from, wobble
from reportgen.numerics.sampling import ranks
from reportgen.topics.convergence.pruning.compute import MOST_WINNERS, Curves
from reportgen.topics.finding import Finding
from reportgen.topics.topic import Inputs

LEADING = 0.25  # of the finished trials
EARLY = 0.5  # of the steps
POOR_RANKING, LEAST_RANKED = 0.5, 10
GOOD_RANKING = 0.9
SURGE = 0.05  # of the best trial's range
WORTH_SAVING = 0.1


@dataclass(frozen=True, kw_only=True)
class EarlyLead(Finding):
    topic = "early_lead"

    kind: Literal["early", "late", "never", "too_few"]
    run: int
    winners: tuple[int, ...]
    finished: int
    leaders: int
    step: float | None  # from which the winners stayed among the leaders
    last_step: float


@dataclass(frozen=True, kw_only=True)
class PrunerCheck(Finding):
    topic = "pruner_check"

    kind: Literal["ahead", "poor_ranking", "overtaking", "speeding_up", "no_sign"]
    run: int
    pruned: int
    step: float  # at which the first suspect was pruned, or else the median trial
    suspects: tuple[int, ...] = ()  # the pruned trials that are most worth finishing
    winner: int | None = None  # that the first of them was ahead of
    correlation: float | None = (
        None  # of the finished trials' ranks at the median trial's step and at the end
    )

    @property
    def is_doubt(self) -> bool:
        return self.kind != "no_sign"


@dataclass(frozen=True, kw_only=True)
class StricterRule(Finding):
    topic = "stricter_rule"

    kind: Literal["saves"]
    run: int
    keep: float
    from_step: float
    saved: float
    winners: int


def findings(curves: Curves, inputs: Inputs) -> Iterator[Finding]:
    lead, check = _early_lead(curves), _pruner_check(curves)
    yield lead
    if check:
        yield check
    if lead.step is None or (check and check.is_doubt):
        return
    # A winner among the first trials outlasts any rule, so the rule must also wait until the winners led.
    safe = [r for r in curves.rules if r.winners_kept == len(curves.winners) and r.from_step >= lead.step]
    safe = [
        r
        for r in safe
        if (_correlation(curves, int(curves.steps.searchsorted(r.from_step))) or 0) >= GOOD_RANKING
    ]
    if (rule := max(safe, key=lambda rule: rule.saved, default=None)) and rule.saved >= WORTH_SAVING:
        yield StricterRule(
            kind="saves",
            run=curves.run,
            keep=rule.keep,
            from_step=rule.from_step,
            saved=rule.saved,
            winners=rule.winners_kept,
        )


def _early_lead(curves: Curves) -> EarlyLead:
    rows = np.flatnonzero(np.isfinite(curves.final))
    leaders = max(math.ceil(LEADING * len(rows)), 2 * len(curves.winners))
    at = told_from(curves.costs[rows], np.searchsorted(rows, curves.winners), leaders)
    lead = EarlyLead(
        kind="too_few" if len(rows) <= STARTUP else "never",
        run=curves.run,
        winners=tuple(curves.trials[curves.winners]),
        finished=len(rows),
        leaders=leaders,
        step=None,
        last_step=curves.steps[-1],
    )
    if lead.kind == "too_few" or at is None:
        return lead
    step = curves.steps[at]
    return replace(lead, kind="early" if step <= EARLY * lead.last_step else "late", step=step)


def _pruner_check(curves: Curves) -> PrunerCheck | None:
    rows = np.flatnonzero(~curves.finished)
    if not len(rows):
        return None
    known, ends = carried_on(curves.costs), last_steps(curves.costs)[rows]
    usual = int(np.sort(ends)[len(ends) // 2])
    check = PrunerCheck(
        kind="no_sign",
        run=curves.run,
        pruned=len(rows),
        step=curves.steps[usual],
        correlation=_correlation(curves, usual),
    )
    # A winner that had yet to report was behind nobody.
    winners = np.where(np.isinf(known[curves.winners]), np.nan, known[curves.winners])
    own = np.where(np.isinf(known[rows]), np.nan, known[rows])
    gaps, earlier = (own[np.arange(len(rows)), at] - winners[:, at] for at in (ends, ends // 2))
    noise = wobble(curves.costs[curves.winners])

    def suspecting(check: PrunerCheck, order: list[int]) -> PrunerCheck:
        suspects = tuple(curves.trials[rows[order[:MOST_WINNERS]]])
        return replace(check, suspects=suspects, step=curves.steps[ends[order[0]]])

    for winner, gap in zip(curves.winners, gaps, strict=True):
        if ahead := sorted(np.flatnonzero(gap < -noise).tolist(), key=lambda n: (-ends[n], gap[n])):
            return suspecting(replace(check, kind="ahead", winner=curves.trials[winner]), ahead)
    if check.correlation is not None and check.correlation < POOR_RANKING:
        return replace(check, kind="poor_ranking")
    # At the pace of its second half it would have drawn level within as many steps again, and had them left.
    is_closing = (2 * gaps[0] < earlier[0]) & (ends + (ends - ends // 2) < len(curves.steps))
    is_closing &= earlier[0] - gaps[0] > 2 * noise  # both gaps wobble
    if closing := sorted(np.flatnonzero(is_closing).tolist(), key=lambda n: gaps[0, n]):
        return suspecting(replace(check, kind="overtaking", winner=curves.trials[curves.winners[0]]), closing)
    first, middle, last = (own[np.arange(len(rows)), at] for at in (ends % 2, (ends + 1) // 2, ends))
    reported = winners[0][~np.isnan(winners[0])]
    least = SURGE * np.ptp(reported) if len(reported) else np.inf
    is_surging = middle - last > np.maximum(2 * (first - middle), max(least, noise))
    if surging := sorted(np.flatnonzero(is_surging & (ends > 1)).tolist(), key=lambda n: last[n] - middle[n]):
        return suspecting(replace(check, kind="speeding_up"), surging)
    return check


def _correlation(curves: Curves, at: int) -> float | None:
    rows = np.isfinite(curves.final)
    early, final = ranks(carried_on(curves.costs[rows])[:, at]), ranks(curves.final[rows])
    if rows.sum() < LEAST_RANKED or not np.ptp(final):
        return None
    return float(np.corrcoef(early, final)[0, 1]) if np.ptp(early) else 0.0
