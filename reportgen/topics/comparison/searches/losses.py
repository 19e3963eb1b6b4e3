"""What sets a beaten algorithm's runs apart from the winner's."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

import numpy as np
import scipy

from reportgen.numerics.rank_tests import SIGNIFICANT, mann_whitney
from reportgen.topics.convergence.diagnosis.findings import DiagnosisFinding
from reportgen.topics.convergence.diagnosis.structure import is_separable
from reportgen.topics.finding import Finding
from reportgen.topics.topic import ProblemInputs

APART = 0.25  # between two shares of the variables that are changed at once
FEW_AT_ONCE = 0.6
_LEVEL = ("finished", "collapsed", "stalled", "unknown")
# For each reason, the endings of the winner's runs of which it is, or may be, just as true.
ALIKE = {
    "infeasible": ("infeasible",),
    "improving": ("improving", "untold"),
    "unknown": (*_LEVEL, "solved", "untold"),
} | {state: (state, "unknown", "untold") for state in _LEVEL[:-1]}


@dataclass(frozen=True, kw_only=True)
class Loss(Finding):
    """Most of the loser's runs ended in this way, and significantly fewer of the winner's can have.

    For the kind "moves", only the mismatch sets them apart.
    """

    topic = "loss"
    order = 15

    kind: Literal["infeasible", "improving", "finished", "collapsed", "stalled", "unknown", "moves"]
    algorithm: str
    winner: str
    runs: int
    ended: int = 0  # of its runs, in this way
    winners_runs: int = 0
    winners_ended: int = 0  # at most
    # Where its way of moving does not suit the problem, and the winner's does.
    mismatch: Literal["separable", "joint"] | None = None
    changed_at_once: float | None = None
    winners_at_once: float | None = None


def reason(loser: Sequence[str], winner: Sequence[str]) -> tuple[str, int, int] | None:
    """From each run's ending: the one that separates them, and how many runs of each it may be true of."""
    ((ending, own),) = Counter(loser).most_common(1)
    theirs = sum(each in ALIKE.get(ending, ()) for each in winner)
    if ending not in ALIKE or 2 * own <= len(loser) or 2 * theirs >= len(winner):
        return None
    counts = [[own, len(loser) - own], [theirs, len(winner) - theirs]]
    return (ending, own, theirs) if scipy.stats.fisher_exact(counts).pvalue < SIGNIFICANT else None


def losses(inputs: ProblemInputs) -> Iterator[Loss]:
    duels = inputs.rows(
        f"""SELECT algorithm AS winner, other FROM comparisons JOIN rankings USING (algorithm, problem)
        JOIN (SELECT algorithm AS other, problem, position AS place FROM rankings) USING (other, problem)
        WHERE {inputs.where} AND position = 1 AND effect != 'not significant' AND a12 > 0.5 ORDER BY place"""
    )
    runs = inputs.by_algorithm(
        f"""SELECT algorithm, CASE WHEN best_fitness IS NULL THEN 'infeasible'
          WHEN evidence = 'optimum' THEN 'solved'
          WHEN data = 'design' OR state IS NULL OR trend = 'too_short' THEN 'untold' ELSE state END AS ending
        FROM runs JOIN (SELECT algorithm, problem, data FROM pairs) USING (algorithm, problem)
        LEFT JOIN diagnoses USING (algorithm, problem, run) WHERE {inputs.where} ORDER BY run"""
    )
    endings = {name: [run["ending"] for run in own] for name, own in runs.items()}
    for name, winner in ((duel["other"], duel["winner"]) for duel in duels):
        at_once, winners = (_changed_at_once(each, inputs) for each in (name, winner))
        structures = {is_separable(inputs.findings[each].values()) for each in (name, winner)} - {None}
        mismatch = mismatch_of(at_once, winners, structures)
        if found := reason(endings[name], endings[winner]) or (mismatch and ("moves", 0, 0)):
            yield Loss(
                kind=found[0],  # type: ignore[arg-type]
                algorithm=name,
                winner=winner,
                runs=len(endings[name]),
                ended=found[1],
                winners_runs=len(endings[winner]),
                winners_ended=found[2],
                mismatch=mismatch,
                changed_at_once=fmean(at_once) if at_once else None,
                winners_at_once=fmean(winners) if winners else None,
            )


def _changed_at_once(algorithm: str, inputs: ProblemInputs) -> tuple[float, ...]:
    own = inputs.findings[algorithm].values()
    return next((f.changed_by_run for f in own if isinstance(f, DiagnosisFinding)), ())


def mismatch_of(
    losers: Sequence[float], winners: Sequence[float], are_separable: set[bool | None]
) -> Literal["separable", "joint"] | None:
    """From the share of the variables that each run changes at once."""
    if not losers or not winners or mann_whitney(np.array(losers), np.array(winners))[1] >= SIGNIFICANT:
        return None
    loser, winner = fmean(losers), fmean(winners)
    if are_separable == {True} and loser >= winner + APART:
        return "separable"
    return "joint" if are_separable == {False} and loser <= min(FEW_AT_ONCE, winner - APART) else None
