"""Racing proposals on some seeds, and judging the best of them on others.

Birattari, Stützle, Paquete and Varrentrapp (2002), A racing algorithm for configuring metaheuristics.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import AlgorithmError
from reportgen.numerics.rank_tests import mann_whitney
from reportgen.numerics.sampling import places, ranks
from reportgen.optimise.space import INFEASIBLE
from reportgen.pipeline.experiments.proposals import Proposal
from reportgen.pipeline.experiments.trials import costs_of
from reportgen.topics.advice.changes.findings import Change, Outcome, Stage
from reportgen.warehouse.connection import Row

FRESH_RUNS = (6, 30)  # with fewer, no result could reach SURE
LEAST_HEAT, MOST_HEAT, FINALISTS = 3, 15, 3
SURE = 0.01
LARGE = 0.72  # the chance of beating a run without the change
PROMISING = 0.6
RESAMPLES = 2_000
UNCHANGED = "no change"


def family(proposal: Proposal) -> str:
    """The best of each is confirmed, since a better algorithm says nothing about this one's settings."""
    return proposal.move if proposal.move in ("longer", "algorithm") else "same"


@dataclass(frozen=True)
class Allotment:
    fresh: int  # runs for each side of a confirmation
    raced: tuple[Proposal, ...]
    longer: Proposal | None
    racing: int  # runs

    @classmethod
    def of(cls, proposals: Sequence[Proposal], runs: int) -> "Allotment":
        """`runs` is the budget, in runs of the study's length."""
        fresh = int(np.clip(runs // 8, *FRESH_RUNS))
        left, families = runs - fresh, set[str]()
        for name in dict.fromkeys(map(family, proposals)):
            cost = 2 * fresh if name == "longer" else fresh
            if left - cost >= LEAST_HEAT * len({name, *families} - {"longer"}):
                left -= cost
                families.add(name)
        longer = next((p for p in proposals if p.move == "longer" and "longer" in families), None)
        raced = [p for p in proposals if family(p) in families - {"longer"}]
        return cls(fresh, tuple(raced[: max(0, left) // LEAST_HEAT]), longer, left)


@dataclass
class Race:
    run: Callable[[dict[str, Any], str, int], list[Row]]  # from an entry, a purpose and a number of runs
    entry: dict[str, Any]  # the pair's own
    study: Floats  # the final costs of the study's runs
    tolerance: float
    maximise: bool
    rows: list[Row] = field(default_factory=list)

    def judge(self, proposals: Sequence[Proposal], allotment: Allotment) -> list[Change]:
        raced = self._race(allotment)
        order = _by_rank(raced, self.tolerance)
        leaders = {family(p): p for words in reversed(order) for p in proposals if p.words == words}
        finalists = [p for p in leaders.values() if self._test(self.study, raced[p.words])[0] >= PROMISING]
        changes = {
            p.words: self._change(p, "race", self.study, raced[p.words])
            for p in proposals
            if p.words in raced
        }
        if finalists := finalists + [p for p in [allotment.longer] if p]:
            before = self._costs(UNCHANGED, self.entry, "fresh", allotment.fresh)
            for p in finalists:
                after = self._costs(p.words, p.entry, "fresh", allotment.fresh)
                changes[p.words] = self._change(p, "fresh", before, after)
        return [changes.get(p.words) or Change(p.move, p.words, p.entry) for p in proposals]

    def _race(self, allotment: Allotment) -> dict[str, Floats]:
        entries, costs = {p.words: p.entry for p in allotment.raced}, dict[str, Floats]()
        heat = int(np.clip(0.6 * allotment.racing / max(1, len(entries)), LEAST_HEAT, MOST_HEAT))
        for words, entry in entries.items():
            try:
                costs[words] = self._costs(words, entry, "heat", heat)
            except AlgorithmError:  # the user's code need not allow every setting
                continue
        hopeful = [w for w in _by_rank(costs, self.tolerance) if self._test(self.study, costs[w])[0] > 0.5]
        same = [p.words for p in allotment.raced if family(p) == "same"]
        finalists = sorted(hopeful, key=lambda words: words not in same)[:FINALISTS]
        more = min(MOST_HEAT, (allotment.racing - heat * len(entries)) // max(1, len(finalists)))
        for words in finalists if more > 0 else ():
            costs[words] = np.append(costs[words], self._costs(words, entries[words], "final", more))
        return costs

    def _costs(self, words: str, entry: dict[str, Any], stage: str, runs: int) -> Floats:
        results = self.run(entry, f"{stage} {words}", runs)
        self.rows += [{"change": words, "stage": stage} | row for row in results]
        return costs_of(results, self.maximise)

    def _test(self, before: Floats, after: Floats) -> tuple[float, float]:
        return mann_whitney(after, before, self.tolerance)

    def _change(self, proposal: Proposal, stage: Stage, before: Floats, after: Floats) -> Change:
        a12, p = self._test(before, after)
        medians = float(np.median(before)), float(np.median(after))
        outcome: Outcome = "no_difference"
        if p < SURE and a12 <= 1 - LARGE and medians[1] >= medians[0]:
            outcome = "hurts"
        elif stage == "race" and a12 >= LARGE:
            outcome = "untested"  # it was picked out of many, and has no fresh runs to confirm it
        elif p < SURE and a12 >= LARGE and medians[1] < medians[0] - self.tolerance:
            outcome = "helps"
        sign = -1 if self.maximise else 1
        old, new = (sign * median if median < INFEASIBLE / 2 else None for median in medians)
        low, high = _gain_interval(before, after) if stage == "fresh" else (None, None)
        wins = float(places(before, after, self.tolerance)[0].mean() / len(after))
        return Change(
            proposal.move,
            proposal.words,
            proposal.entry,
            outcome,
            stage,
            len(after),
            old,
            new,
            low,
            high,
            wins,
            p,
        )


def _by_rank(costs: dict[str, Floats], tolerance: float) -> list[str]:
    """The best first."""
    if not costs:
        return []
    pooled = ranks(np.concatenate(list(costs.values())), tolerance)
    parts = np.split(pooled, np.cumsum([len(each) for each in costs.values()])[:-1])
    means = {
        words: (float(part.mean()), float(np.median(costs[words])))
        for words, part in zip(costs, parts, strict=True)
    }
    return sorted(costs, key=means.__getitem__)


def _gain_interval(before: Floats, after: Floats) -> tuple[float | None, float | None]:
    """A 95% bootstrap interval for the fall in the median cost."""
    generator = np.random.default_rng(0)
    old, new = (np.median(generator.choice(each, (RESAMPLES, len(each))), axis=1) for each in (before, after))
    low, high = np.quantile(old - new, [0.025, 0.975]).tolist()
    return (low, high) if max(abs(low), abs(high)) < INFEASIBLE / 1e50 else (None, None)
