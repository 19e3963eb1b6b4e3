"""Who won, and what the selection pressure did."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from reportgen.numerics.resampling import MIN_RUNS
from reportgen.topics.comparison.ranking.basis import Basis
from reportgen.topics.comparison.ranking.standing import Entrant, Standing, are_unequal
from reportgen.topics.comparison.ranking.tests import Comparison
from reportgen.topics.finding import Finding
from reportgen.topics.topic import ProblemInputs

Kind = Literal["alone", "no_results", "winner", "shared", "too_few_runs", "level"]


@dataclass(frozen=True, kw_only=True)
class Ranking(Finding):
    topic = "ranking"
    order = 10

    kind: Kind
    best: str | None = None
    level: tuple[str, ...] = ()
    beaten: tuple[str, ...] = ()
    closest: str | None = None
    p: float | None = None
    unequal_budgets: bool = False
    wins: float | None = None  # against the closest
    precision: float | None = None
    stopped: tuple[str, ...] = ()  # those of the beaten that ended by themselves
    by_violation: bool = False  # no run was feasible, so the contest is over who came nearest
    infeasible_runs: int = 0  # that were ranked by their violation
    basis: Basis = "seen"


@dataclass(frozen=True, kw_only=True)
class Selection(Ranking):
    topic = "selection"
    order = 50

    family: str
    quickest: tuple[str, ...] | None = None
    slowest: str | None = None
    quick: tuple[float, ...] = ()
    slow: float | None = None


def findings(standing: Standing, inputs: ProblemInputs) -> Iterator[Finding]:
    entrants = standing.entrants
    if len(entrants) == 1:
        yield Ranking(kind="alone", best=entrants[0].name)
    elif not any(entrant.has_results for entrant in entrants):
        # Equal violations tell nothing: a log may hold only a flag.
        is_contest = len({violation for entrant in entrants for violation in entrant.violations}) > 1
        found = _ranking(entrants, standing.comparisons) if is_contest else Ranking(kind="no_results")
        yield dataclasses.replace(found, basis=standing.basis)
    else:
        yield dataclasses.replace(
            _ranking(entrants, standing.comparisons), precision=standing.precision, basis=standing.basis
        )
        for family in sorted({entrant.family for entrant in entrants if entrant.family}):
            members = [entrant for entrant in entrants if entrant.family == family]
            if len(members) > 1:
                yield _selection(family, members, standing.comparisons)


def _ranking(entrants: Sequence[Entrant], comparisons: Sequence[Comparison]) -> Ranking:
    best, names = entrants[0].name, [entrant.name for entrant in entrants]
    duels = [c for c in comparisons if c.algorithm == best and c.other in names]
    level = tuple(c.other for c in duels if c.winner != best)
    medians = {entrant.name: entrant.median_cost for entrant in entrants}
    closest = min(duels, key=lambda c: (c.a12, medians[c.other]))
    kind: Kind
    if len(level) < len(duels):
        kind = "shared" if level else "winner"
    else:
        kind = "too_few_runs" if min(entrant.runs for entrant in entrants) < MIN_RUNS else "level"
    return Ranking(
        kind=kind,
        best=best,
        level=level,
        beaten=tuple(c.other for c in duels if c.winner == best),
        closest=closest.other,
        p=max(c.adjusted_p for c in duels),
        unequal_budgets=are_unequal([entrant.budget for entrant in entrants]),
        wins=closest.wins,
        stopped=tuple(e.name for e in entrants[1:] if e.stopped_early and e.name not in level),
        by_violation=not any(entrant.has_results for entrant in entrants),
        infeasible_runs=sum(len(entrant.violations) for entrant in entrants),
    )


def _selection(family: str, members: Sequence[Entrant], comparisons: Sequence[Comparison]) -> Selection:
    found = Selection(family=family, **vars(_ranking(members, comparisons)))
    timed = sorted(((e.last_window, e.name) for e in members if e.last_window), key=lambda t: t[0].value)
    if len(timed) < 2 or (timed[0][0].high or float("inf")) >= (timed[-1][0].low or 0):
        return found
    (quick, _), (slow, slowest) = timed[0], timed[-1]
    quickest = {name: time.value for time, name in timed if (time.low or 0) <= (quick.high or 0)}
    return dataclasses.replace(
        found, quickest=tuple(quickest), slowest=slowest, quick=tuple(quickest.values()), slow=slow.value
    )
