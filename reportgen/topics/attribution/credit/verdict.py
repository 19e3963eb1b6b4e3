"""From the moves that the runs made in one span, to what may be said about it."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.numerics.resampling import Estimate, clear_set, estimates, in_tiers, leaders
from reportgen.numerics.shapley import Move

FEW_VARIABLES = 0.4
FEW_RECOVERED = 0.75
JOINT = 0.8
LARGE_SHARE = 0.1  # a variable with this much joins the drivers, while they are still few
NOTABLE_SHARE = 0.05
NEAR_TIE = 0.8
MAX_NOISE = 0.25  # of the gain
MAX_FAILED = 0.1
OUTSIZED = 1000  # times the median run's credits, as at a penalty: one such run would drown all the others
MIN_RUNS_TO_SPLIT = 10
ABOVE_LOSSES = 1.5  # times the largest loss, for each of a set that is measured on the runs that chose it
PAIRED_VARIABLES = 10
MAX_CONTRIBUTORS = 5

Kind = Literal["few", "joint", "spread", "unclear"]
Reason = Literal["no_gain", "noise", "mismatch", "failures", "dependent", "untrusted", "too_little_data"]


@dataclass(frozen=True)
class Interplay:
    first: int
    second: int
    strength: Estimate  # as a share of the gain
    named: bool


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    runs: int  # those that the verdict rests on
    reason: Reason | None = None
    shares: list[Estimate] = field(default_factory=list)
    drivers: tuple[int, ...] = ()
    contributors: tuple[int, ...] = ()  # beside any drivers, those with a share worth naming
    tested: int = 0  # how many variables `recovered` moved
    recovered: Estimate | None = None
    held_out: bool = False
    outsized: int = 0  # runs left out
    interaction: float | None = None
    path_recovered: Estimate | None = None  # by the variables that shaped the path most
    exact: bool = False
    interplay: list[Interplay] = field(default_factory=list)
    path_mixtures: Sequence[Floats] = ()  # the solutions behind `path_recovered`


def most_drivers(variables: int) -> int:
    return max(1, int(FEW_VARIABLES * variables))


def halves(runs: int) -> tuple[bool, slice, slice]:
    """Whether some runs can be held out; those that choose; and those that measure."""
    step = 1 + (runs >= MIN_RUNS_TO_SPLIT)
    return step == 2, slice(0, None, step), slice(step - 1, None, step)


def follow_up_evaluations(variables: int) -> int:
    """What `judge` may ask of each sampled move, pairs of variables aside."""
    return max(1, variables // 2) + 2


def pairing_evaluations(variables: int) -> int:
    count = min(variables, PAIRED_VARIABLES)
    return count * count


def judge(moves: Sequence[Move], recorded: Floats, path_leaders: Sequence[int], with_pairs: bool) -> Verdict:
    """`recorded` is (moves, 2): the costs that each run had recorded for its a and b."""
    runs = len(moves)
    gains = np.array([move.gain for move in moves])
    if np.isnan(gains).any() or sum(m.failed for m in moves) > MAX_FAILED * sum(m.mixtures for m in moves):
        return Verdict("unclear", runs, "failures")
    noise = np.abs(np.array([[move.start, move.end] for move in moves]) - recorded).sum()
    if noise > MAX_NOISE * (recorded[:, 0] - recorded[:, 1]).sum():
        return Verdict("unclear", runs, "noise")
    return weigh([move for move in moves if move.gain > 0], path_leaders, with_pairs)


def weigh(moves: Sequence[Move], path_leaders: Sequence[int], with_pairs: bool) -> Verdict:
    """The verdict on moves that all gained."""
    sizes = np.array([np.abs(move.credit).sum() for move in moves])
    is_typical = sizes <= OUTSIZED * np.median(sizes)
    moves = list(itertools.compress(moves, is_typical))
    gains = np.array([move.gain for move in moves])
    credit, alone = np.array([move.credit for move in moves]), np.array([move.alone for move in moves])
    runs, variables = credit.shape
    shares, interaction = estimates(credit, gains), _interaction(alone, credit)
    drivers, recovered = _find_drivers(moves, credit, shares)
    kind: Kind = "few" if recovered else "joint" if interaction >= JOINT else "spread"
    best = np.argsort(-credit.sum(axis=0), kind="stable")[: most_drivers(variables)]
    sets = np.array([np.isin(np.arange(variables), members) for members in (best, path_leaders)])
    by_best, by_path = estimates(np.array([move.values(sets) for move in moves]), gains)
    measured = moves
    if recovered and set(drivers.tolist()) == set(path_leaders):
        by_path, measured = recovered, moves[halves(runs)[2]]  # one set gets one figure
    return Verdict(
        kind,
        runs,
        shares=shares,
        drivers=in_tiers(credit, drivers),
        contributors=() if interaction >= JOINT else in_tiers(credit, _contributors(shares, drivers)),
        tested=len(drivers) or len(best),
        recovered=recovered or by_best,
        held_out=runs >= MIN_RUNS_TO_SPLIT,
        outsized=len(is_typical) - runs,
        interaction=interaction,
        path_recovered=by_path if len(path_leaders) else None,
        exact=all(move.is_exact for move in moves),
        interplay=_interplay(moves, credit, gains) if kind == "joint" and with_pairs else [],
        path_mixtures=[move.mixture(sets[1]) for move in measured],
    )


def _find_drivers(
    moves: Sequence[Move], credit: Floats, shares: list[Estimate]
) -> tuple[Ints, Estimate | None]:
    """The drivers, if any, and what they recover."""
    gains, (runs, variables) = np.array([move.gain for move in moves]), credit.shape
    held_out, choosing, measuring = halves(runs)
    order = np.argsort(-credit[choosing].sum(axis=0), kind="stable")
    prefixes = order.argsort() < np.arange(1, max(1, variables // 2) + 1)[:, None]
    values = np.array([move.values(prefixes) for move in moves])
    measured = estimates(values[measuring], gains[measuring])
    enough = values[choosing].sum(axis=0) / gains[choosing].sum() >= FEW_RECOVERED
    enough &= [found.value >= FEW_RECOVERED and _is_positive(found) for found in measured]
    if not held_out:
        # Among gains and losses that cancel, picking the gains recovers much and means nothing.
        totals = credit.sum(axis=0)
        enough &= totals[order[: len(enough)]] >= -ABOVE_LOSSES * totals.min()
    size = _driver_count(enough, [shares[j] for j in order], variables)
    return order[:size], measured[size - 1] if size else None


def _interaction(alone: Floats, credit: Floats) -> float:
    return float(np.abs(alone - credit).sum() / np.abs(credit).sum())


def _is_positive(share: Estimate) -> bool:
    return (share.value if share.low is None else share.low) > 0


def _driver_count(enough: Bools, ranked: list[Estimate], variables: int) -> int:
    """The smallest set that recovers enough, and any next variable that it would be unfair to leave out."""
    limit = most_drivers(variables)
    if not enough[:limit].any():
        return 0
    size = int(enough.argmax()) + 1
    if min(share.value for share in ranked[:size]) <= 0:
        return 0
    last = ranked[size - 1].value
    while size < len(enough) and enough[size] and _is_positive(ranked[size]):
        is_tie = ranked[size].value >= NEAR_TIE * last and last >= NOTABLE_SHARE
        if not is_tie and not (size < limit and ranked[size].value >= LARGE_SHARE):
            break
        size += 1
    return size


def _contributors(shares: list[Estimate], drivers: Ints) -> Ints:
    values = np.array([share.value for share in shares])
    others = [j for j in np.argsort(-values, kind="stable").tolist() if j not in drivers]
    apart = clear_set(values)

    def stands_out(j: int) -> bool:
        if values[j] < NOTABLE_SHARE or not _is_positive(shares[j]):
            return False
        # In a shared gain, a variable must belong to a small set apart, or clearly exceed an equal share.
        is_apart = j in apart and len(apart) <= MAX_CONTRIBUTORS
        # The interval is stretched, since of many equal variables one will often look larger by luck.
        low = shares[j].low
        at_least = NEAR_TIE * values[j] if low is None else values[j] - 1.5 * (values[j] - low)
        return bool(len(drivers) or is_apart or at_least > 1.1 / len(shares))

    # They are called the largest, so none is named after a larger one that is not.
    return np.array(list(itertools.takewhile(stands_out, others))[:MAX_CONTRIBUTORS], np.intp)


def _interplay(moves: Sequence[Move], credit: Floats, gains: Floats) -> list[Interplay]:
    """How far two variables' joint effect is from the sum of their own, at both ends of a move."""
    variables = credit.shape[1]
    top = np.sort(np.argsort(-np.abs(credit).sum(axis=0), kind="stable")[:PAIRED_VARIABLES])
    one, other = np.array(list(itertools.combinations(range(len(top)), 2))).T
    singles = np.eye(variables, dtype=bool)[top]
    pairs = singles[one] | singles[other]
    sets = np.vstack([pairs, ~pairs, ~singles])
    values, alone = np.array([move.values(sets) for move in moves]), np.array([move.alone for move in moves])
    both, all_but_both, all_but_one = np.split(values, [len(pairs), 2 * len(pairs)], axis=1)
    at_start = both - alone[:, top[one]] - alone[:, top[other]]
    at_end = gains[:, None] - all_but_one[:, one] - all_but_one[:, other] + all_but_both
    strengths = (np.abs(at_start) + np.abs(at_end)) / 2
    named = leaders(strengths, most=3).members
    return [
        Interplay(int(top[one[n]]), int(top[other[n]]), strength, n in named)
        for n, strength in enumerate(estimates(strengths, gains))
    ]
