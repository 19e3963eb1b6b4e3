"""The choice of what to say about a pair. The wording is in the templates."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from reportgen.analyse.credit import SpanCredit
from reportgen.analyse.pair import Analysis
from reportgen.analyse.path import WindowShape
from reportgen.analyse.resampling import MIN_RUNS
from reportgen.analyse.summary import SETTLED
from reportgen.analyse.verdict import NOTABLE_SHARE
from reportgen.core.arrays import Floats

DROVE = 0.5  # the path's leaders "drove" a window only if moving them alone gives this much of its gain
EARNED = 0.01
MOST_GROUPED = 0.75  # with fewer variables in groups, these may be fragments of larger ones
SHOWN_ENDINGS = 4
SHOWN_STRETCHES = 4

Topic = Literal[
    "outcome",
    "feasibility",
    "path",
    "credit",
    "influence",
    "overtaking",
    "pace",
    "structure",
    "probe",
    "ending",
]


@dataclass(frozen=True)
class Finding:
    topic: Topic
    kind: str
    variables: tuple[str, ...] = ()
    facts: dict[str, Any] = field(default_factory=dict)
    from_threshold: float = 0.0
    threshold: float = 1.0


def choose_findings(analysis: Analysis) -> list[Finding]:
    return list(_Chooser(analysis).findings())


class _Chooser:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.runs = analysis.summaries.runs
        self.sign = -1 if analysis.subject.maximise else 1

    def findings(self) -> Iterator[Finding]:
        analysis = self.analysis
        yield self._outcome()
        yield from self._feasibility()
        for index, shape in enumerate(analysis.shapes):
            yield self._path(
                shape, analysis.shapes[index - 1] if index else None, analysis.credits[index + 1]
            )
        if analysis.shapes:
            yield from map(self._credit, analysis.credits)
        yield from self._influence()
        yield from self._overtakings()
        if pace := analysis.pace:
            yield Finding(
                "pace", pace.kind, facts={"peak": pace.peak, "plateau": pace.plateau, "spread": pace.spread}
            )
        yield from self._structure()
        yield from self._probe()
        yield from self._ending()

    @property
    def _is_aimless(self) -> bool:
        """With too few runs to resample, a population that only jitters would still get leaders."""
        pace = self.analysis.pace
        return len(self.runs) < MIN_RUNS and pace is not None and pace.kind == "none"

    def _names(self, indices: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.analysis.subject.variables[index].name for index in indices)

    def _outcome(self) -> Finding:
        curves = [run.best_cost[np.isfinite(run.best_cost)] for run in self.runs if run.best_x is not None]
        if not curves:
            return Finding("outcome", "infeasible" if self.runs else "failed")
        starts, ends = np.array([(curve[0], curve[-1]) for curve in curves]).T
        facts = {
            "runs": len(ends),
            "stalled": int((starts == ends).sum()),
            "generations": max(run.facts.generations for run in self.runs),
            "start": self.sign * float(np.median(starts)),
            "median": self.sign * float(np.median(ends)),
            "best": self.sign * float(ends.min()),
            "worst": self.sign * float(ends.max()),
            "spread": float(np.subtract(*np.quantile(ends, [0.75, 0.25]))),
        }
        return Finding("outcome", "gained" if (ends < starts).any() else "no_gain", facts=facts)

    def _feasibility(self) -> Iterator[Finding]:
        firsts = [int(np.isfinite(run.best_cost).argmax()) for run in self.runs if run.best_x is not None]
        if firsts and any(run.constrained for run in self.analysis.summaries.facts):
            never = self.analysis.subject.count - len(firsts)
            facts = {"median": float(np.median(firsts)), "latest": max(firsts), "never": never}
            yield Finding("feasibility", "later" if max(firsts) else "at_start", facts=facts)

    def _path(self, shape: WindowShape, before: WindowShape | None, credit: SpanCredit) -> Finding:
        window, verdict = shape.window, credit.verdict
        members = shape.leaders[0].members if shape.leaders else ()
        earlier = before.leaders[0].members if before and before.leaders else ()
        kind: str = shape.leaders[0].kind if shape.leaders else "still"
        idle = [j for j in members if verdict.shares and verdict.shares[j].value < EARNED]
        if len(self.analysis.subject.variables) == 1:
            kind = "only"
        elif self._is_aimless:
            kind, members, earlier = "still", (), ()
        elif members and verdict.path_recovered is None:
            kind = "unchecked"
        elif members and (recovered := verdict.path_recovered):
            is_borne_out = recovered.value >= DROVE and (recovered.low is None or recovered.low > 0)
            kind = "drove" if is_borne_out and not idle else "shaped"
        facts = {
            "first": window.first,
            "last": window.last,
            "contenders": self._names(shape.leaders[0].contenders if members else ()),
            "recovered": verdict.path_recovered,
            "idle": self._names(idle),
            "arrived": self._names(j for j in members if j not in earlier),
            "departed": self._names(j for j in earlier if j not in members),
            "follows_named": bool(earlier),
            "component": shape.best_component,
            # In a few runs, leaders that the check does not bear out are often mere drift.
            "is_headline": kind == "drove"
            or (kind in ("shaped", "unchecked") and len(self.runs) >= MIN_RUNS),
        }
        return Finding("path", kind, self._names(members), facts, window.from_threshold, window.threshold)

    def _credit(self, credit: SpanCredit) -> Finding:
        verdict, settling = credit.verdict, self.analysis.settling
        shares = [share.value for share in verdict.shares]
        is_whole = credit is self.analysis.credits[0]
        facts = {
            "reason": verdict.reason,
            "runs": verdict.runs,
            "gaining_runs": credit.gaining_runs,
            "gain": credit.gain,
            "recovered": verdict.recovered,
            "tested": verdict.tested,
            "held_out": verdict.held_out,
            "together": verdict.together,
            "interaction": verdict.interaction,
            "contributors": self._names(verdict.contributors),
            "contributor_shares": [shares[j] for j in verdict.contributors],
            "foremost": self._names(j for j in verdict.drivers if shares[j] >= NOTABLE_SHARE),
            "largest_share": max(shares, default=None),
            "pairs": [self._names((p.first, p.second)) for p in verdict.interplay if p.named],
            "rose": self._names(j for j, s in enumerate(settling) if is_whole and s.direction == "up"),
            "fell": self._names(j for j, s in enumerate(settling) if is_whole and s.direction == "down"),
            "infeasible": credit.infeasible,
            "unseen_constraints": self.analysis.unseen_constraints,
            "dependent": self._names(credit.dependent),
            "outsized": verdict.outsized,
            "method": credit.method,
            "model": credit.model,
            "model_error": credit.model_error,
        }
        drivers = self._names(verdict.drivers)
        return Finding("credit", verdict.kind, drivers, facts, credit.from_threshold, credit.threshold)

    def _influence(self) -> Iterator[Finding]:
        found = self.analysis.influence
        if found and (found.named or found.inert):
            facts = {"share": float(found.shares[list(found.named)].sum()), "inert": self._names(found.inert)}
            yield Finding("influence", "named" if found.named else "inert", self._names(found.named), facts)

    def _overtakings(self) -> Iterator[Finding]:
        longest = sorted(self.analysis.overtakings, key=lambda stretch: stretch.first - stretch.last)
        for stretch in sorted(longest[:SHOWN_STRETCHES], key=lambda stretch: stretch.first):
            facts = {"component": stretch.component, "first": stretch.first, "last": stretch.last}
            yield Finding("overtaking", stretch.leaders.kind, self._names(stretch.leaders.members), facts)

    def _structure(self) -> Iterator[Finding]:
        structure = self.analysis.structure
        if structure and len(self.analysis.subject.variables) > 1:
            groups = [
                {"members": self._names(g.members), "opposed": self._names(g.opposed)}
                for g in structure.groups
            ]
            grouped = self._names(j for group in structure.groups for j in group.members)
            is_partial = 0 < len(grouped) < MOST_GROUPED * len(self.analysis.subject.variables)
            yield Finding(
                "structure",
                structure.kind,
                grouped,
                {"groups": groups, "correlation": structure.correlation, "is_partial": is_partial},
            )

    def _probe(self) -> Iterator[Finding]:
        if self.analysis.probe is None:
            return
        found = self.analysis.correlations.get("loadings_vs_surrogate")
        if found is None:
            yield Finding("probe", "flat" if np.ptp(self.analysis.probe) < 1e-12 else "too_few")
        else:
            kind = "unrelated" if found.spearman_p >= 0.05 else "agree" if found.spearman > 0 else "oppose"
            yield Finding("probe", kind, facts={"spearman": found.spearman, "p": found.spearman_p})

    def _spread_of_ends(self) -> Floats:
        """For each variable, the furthest that any run ended from the best, as a share of its range."""
        analysis = self.analysis
        assert analysis.best and analysis.best.best_x is not None
        ends = np.array([run.best_x for run in self.runs if run.best_x is not None])
        return np.asarray(
            analysis.encoding.distance(ends, analysis.best.best_x, analysis.summaries.width).max(axis=0)
        )

    def _ending(self) -> Iterator[Finding]:
        groups, settling = self.analysis.endings, self.analysis.settling
        total = sum(len(group.runs) for group in groups)
        if not total:
            return
        matters = self.analysis.matters
        assert matters is not None
        uneven = [j for j, spread in enumerate(self._spread_of_ends()) if spread > SETTLED]
        shown = [g for g in sorted(groups, key=lambda g: -len(g.runs))[:SHOWN_ENDINGS] if len(g.runs) > 1]
        if total == 1:
            kind = "single"
        elif len(groups) == 1:
            kind = "one_place"
        elif sum(len(group.runs) for group in shown) < total / 2:
            kind = "scattered"
        else:
            points = [group for group in groups if group.is_tight and group.behind_barrier is not False]
            kind = "optima" if len(points) > 1 else "places"
        facts = {
            "runs": total,
            "count": len(groups),
            "groups": [
                {"runs": len(g.runs), "median": self.sign * g.median_cost} for g in groups if g in shown
            ],
            "on_bounds": self._names(j for j, s in enumerate(settling) if s.bound and s.agreement >= 0.5),
            "differing": self._names(j for j in uneven if matters[j]),
            "drifting": self._names(j for j in uneven if not matters[j]),
            "no_leeway": self.analysis.no_leeway,
        }
        yield Finding("ending", kind, facts=facts)
