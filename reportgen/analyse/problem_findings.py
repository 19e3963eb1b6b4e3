"""The choice of what to say about several algorithms on one problem."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from reportgen.analyse.compare import Comparison
from reportgen.analyse.resampling import MIN_RUNS, Estimate

UNEQUAL_BUDGETS = 1.2
UNUSED = 1 / 3  # of the best algorithm's share
EXPLOITED = 0.05


@dataclass(frozen=True)
class Entrant:
    name: str
    runs: int
    budget: int  # evaluations a run
    has_results: bool  # any feasible solution
    family: str | None  # the kind, for algorithms that differ by their selection
    verdict: str
    earners: tuple[str, ...]
    leaders: tuple[str, ...]  # of the first window's path
    shares: dict[str, Estimate]
    last_window: Estimate | None


@dataclass(frozen=True)
class ProblemFinding:
    topic: Literal["ranking", "earners", "leaders", "unused", "selection"]
    kind: str
    facts: dict[str, Any] = field(default_factory=dict)


def choose_problem_findings(
    entrants: Sequence[Entrant], comparisons: Sequence[Comparison]
) -> list[ProblemFinding]:
    """`entrants` are in the order of their mean rank."""
    if len(entrants) == 1:
        return [ProblemFinding("ranking", "alone", {"best": entrants[0].name})]
    if not any(entrant.has_results for entrant in entrants):
        return [ProblemFinding("ranking", "no_results")]
    return [
        ProblemFinding("ranking", *_ranking(entrants, comparisons)),
        ProblemFinding("earners", *_in_common({e.name: e.earners for e in entrants})),
        ProblemFinding("leaders", *_in_common({e.name: e.leaders for e in entrants})),
        *_unused(entrants, comparisons),
        *_selection(entrants, comparisons),
    ]


def _ranking(entrants: Sequence[Entrant], comparisons: Sequence[Comparison]) -> tuple[str, dict[str, Any]]:
    best, names = entrants[0].name, [entrant.name for entrant in entrants]
    duels = [c for c in comparisons if c.algorithm == best and c.other in names]
    level = [c.other for c in duels if c.winner != best]
    closest = min(duels, key=lambda c: c.a12)
    budgets = [entrant.budget for entrant in entrants]
    facts = {
        "best": best,
        "level": level,
        "beaten": [c.other for c in duels if c.winner == best],
        "closest": closest.other,
        "a12": closest.a12,
        "p": max(c.adjusted_p for c in duels),
        "unequal_budgets": max(budgets) > UNEQUAL_BUDGETS * min(budgets),
    }
    if not level:
        return "winner", facts
    if len(level) < len(duels):
        return "shared", facts
    return "too_few_runs" if min(entrant.runs for entrant in entrants) < MIN_RUNS else "level", facts


def _in_common(named: dict[str, tuple[str, ...]]) -> tuple[str, dict[str, Any]]:
    naming = {algorithm: variables for algorithm, variables in named.items() if variables}
    if len(naming) < 2:
        return "none", {}
    common = [v for v in next(iter(naming.values())) if all(v in variables for variables in naming.values())]
    facts = {"algorithms": list(naming), "everyone": len(naming) == len(named), "variables": common}
    return "agree" if common else "differ", facts


def _unused(entrants: Sequence[Entrant], comparisons: Sequence[Comparison]) -> Iterator[ProblemFinding]:
    """Shares can be compared only where the variables act largely on their own."""
    best, separable = entrants[0], ("few", "spread")
    beaten = {c.other for c in comparisons if c.algorithm == best.name and c.winner == best.name}
    weaker = [
        e for e in entrants if e.name in beaten and e.verdict in separable and best.verdict in separable
    ]
    cases = []
    for entrant in weaker:
        unused = [
            variable
            for variable, used in best.shares.items()
            if (own := entrant.shares.get(variable))
            and used.low is not None
            and own.high is not None
            and used.value >= EXPLOITED
            and own.value < UNUSED * used.value
            and own.high < used.low
        ]
        if unused:
            totals = [sum(e.shares[variable].value for variable in unused) for e in (best, entrant)]
            cases.append(
                {"algorithm": entrant.name, "variables": unused, "best_share": totals[0], "share": totals[1]}
            )
    if weaker:
        yield ProblemFinding("unused", "found" if cases else "none", {"best": best.name, "cases": cases})


def _selection(entrants: Sequence[Entrant], comparisons: Sequence[Comparison]) -> Iterator[ProblemFinding]:
    for family in sorted({entrant.family for entrant in entrants if entrant.family}):
        members = [entrant for entrant in entrants if entrant.family == family]
        if len(members) < 2:
            continue
        kind, facts = _ranking(members, comparisons)
        timed = sorted(((e.last_window, e.name) for e in members if e.last_window), key=lambda t: t[0].value)
        facts |= {"family": family, "quickest": None, "slowest": None}
        if len(timed) > 1 and (timed[0][0].high or float("inf")) < (timed[-1][0].low or 0):
            (quick, _), (slow, slowest) = timed[0], timed[-1]
            quickest = {name: time.value for time, name in timed if (time.low or 0) <= (quick.high or 0)}
            facts |= {
                "quickest": list(quickest),
                "slowest": slowest,
                "quick": list(quickest.values()),
                "slow": slow.value,
            }
        yield ProblemFinding("selection", kind, facts)
