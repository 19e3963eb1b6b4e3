"""The page of one algorithm on one problem."""

import functools
from dataclasses import replace

from markupsafe import Markup

from reportgen.core.runs import Names, pair_label
from reportgen.core.words import count
from reportgen.narrate import outline
from reportgen.narrate.best_settings import (
    BestSettings,
    of_order,
    of_solution,
    results_of,
    with_objectives,
    with_outputs,
    with_robust,
)
from reportgen.narrate.layout import Outline, Section
from reportgen.narrate.page import Page
from reportgen.present.axes import BBOB_SUITES
from reportgen.present.chart_context import PairContext
from reportgen.present.notation import Notation
from reportgen.present.report import Report
from reportgen.store.manifest import is_unfinished
from reportgen.topics.attribution.credit.findings import CreditFinding
from reportgen.topics.attribution.importance.findings import ImportanceFinding, LikelyResults
from reportgen.topics.convergence.diagnosis.findings import LARGE, DiagnosisFinding
from reportgen.topics.convergence.forecast.findings import Forecast
from reportgen.topics.convergence.progress.findings import AssumedDirection, End, Outcome
from reportgen.topics.convergence.trials.findings import ORDINARY, Best, Sampling
from reportgen.topics.permutations.links.findings import BestOrder
from reportgen.topics.registry import PAIR_TOPICS, read_findings
from reportgen.topics.solution import robustness
from reportgen.topics.solution.candidates.findings import Duplicates, Recommended, Ties
from reportgen.topics.solution.endings.findings import EndingFinding, Place
from reportgen.topics.solution.robustness.findings import AsBuilt
from reportgen.topics.topic import shape_of
from reportgen.topics.trajectory.windows.findings import PathFinding
from reportgen.warehouse.connection import Row, where_pair
from reportgen.warehouse.schema import literal

NEARLY_ALL = 0.95  # of the gap


class PairPage(Page):
    template = "pair.md.j2"
    notation: Notation

    def __init__(self, report: Report, names: Names, in_full: bool = False) -> None:
        """`in_full` adds the sections that such a pair's page leaves out, for their charts."""
        super().__init__(report, report.pair_path(*names), pair_label(names))
        self.names, self.pair, self.notation = names, report.pairs[names], report.notation(*names)
        self.all_findings = read_findings(self.rows("findings", "position"))
        self.in_full, self.shape, self.unit = in_full, shape_of(self.pair), self.notation.unit
        self.sampling = self.first(Sampling) or ORDINARY
        self.is_benchmark = self.pair["suite"] in (*BBOB_SUITES, "bits")
        # A folder that has not been upgraded tells it only in the finding.
        self.is_search = self.pair["data"] not in ("design", "final_set") and self.sampling.kind == "search"
        self.is_unfinished = is_unfinished(self.pair)
        self.has_only_results = self.pair["data"] == "final_results"
        self.is_directed = self.pair["direction_known"] is not False
        self.contexts: list[str] = self.pair.get("contexts") or []
        self._versions = {row["topic"]: row for row in self.rows("topic_versions")}
        self.missing |= {name for name, row in self._versions.items() if row["state"] == "failed"}
        self.failures = self.say_failures(
            f
            for f in report.failures
            if (f["algorithm"], f["problem"]) == names or f", of {self.title}. " in f["message"]
        )

    @functools.cached_property
    def context(self) -> PairContext:
        return PairContext(self.report, self.notation)

    @property
    def outline(self) -> Outline:
        own = outline.as_built(self._outline) if self.first(AsBuilt) else self._outline
        own = replace(own, next=outline.UNFINISHED.next) if self.is_unfinished else own
        if not self.in_full:
            return own
        whole = self._outline_by_shape or outline.EVERY_CHART
        others = (s for s in (*whole.chart, *whole.sections, *whole.detail) if s not in own.sections)
        return replace(own, detail=[*own.detail, *(s for s in others if s not in own.detail)])

    @property
    def _outline_by_shape(self) -> Outline | None:
        """None for plain variables with one objective."""
        if self.shape == "front":
            return outline.AGREEING if self.objectives_agree else outline.FRONT
        if self.has_only_results:
            return outline.FINAL_RESULTS
        if self.shape != "plain":
            return outline.CURVE if self.shape == "curve" else outline.PERMUTATION
        return None

    @property
    def _outline(self) -> Outline:
        if not self.is_directed:
            return outline.UNDIRECTED_FRONT if self.shape == "front" else outline.UNDIRECTED
        if by_shape := self._outline_by_shape:
            return by_shape
        if self.is_benchmark:
            return outline.PAPER
        if self.pair["data"] == "final_set":
            return outline.FINAL_SET
        if not self.is_search or self.contexts:
            return outline.DESIGN
        return outline.LOG if self.sampling.is_small else outline.STUDY

    def holds(self, section: Section) -> bool:
        """Only topics that have results here: a folder that has not been upgraded lacks the newer ones."""
        stamp = {} if isinstance(section.source, str) else self._versions.get(section.source.name, {})
        has_results = stamp.get("version") and (self._finals or section.source in outline.WITHOUT_A_SOLUTION)
        is_suited = super().holds(section) or (self.objectives_agree and section.when(self))
        return bool(has_results and is_suited)

    @property
    def objectives_agree(self) -> bool:
        """Only then are several objectives analysed as one."""
        return self.shape == "front" and self.first(ImportanceFinding) is not None

    @property
    def ends(self) -> tuple[End, ...]:
        """The lowest solution and the highest, where the direction is not known."""
        return next((finding.ends for finding in self.of_type(AssumedDirection)), ())

    def rows(self, table: str, order: str = "ALL") -> list[Row]:
        return self.report.rows(f"FROM {table} WHERE {where_pair(*self.names)} ORDER BY {order}")

    def topics_in_state(self, state: str) -> list[str]:
        idle = () if self.first(AsBuilt) else (robustness.TOPIC,)
        suited = (topic for topic in PAIR_TOPICS if self.shape in topic.shapes and topic not in idle)
        return [t.name for t in suited if self._versions.get(t.name, {}).get("state") == state]

    @property
    def facts(self) -> list[str]:
        pair, notation = self.pair, self.notation
        if self.has_only_results:
            return [count(pair["runs"], "result")]
        if self.shape == "curve":
            steps = [] if pair.get("benchmark") else [count(pair["planned_generations"], "step")]
            return [count(pair["runs"], "run"), *steps]
        size = count(
            len(notation.varying or notation.variables), "item" if pair["permutation"] else notation.noun
        )
        row = "member" if pair["data"] == "final_set" else "trial"
        tried = getattr(self.finding("best"), "among", 0) or pair["evaluations"] or 0  # pruned trials too
        facts = [count(tried, row)] * bool(pair["by_trial"])
        if distinct := getattr(
            self.finding("members"), "count", getattr(self.finding("front"), "members", 0)
        ):
            facts = [count(distinct, "distinct " + "feasible " * self.is_constrained + "member")]
        facts += [count(pair["runs"], "run")] * (pair["runs"] > 1 or not pair["by_trial"])
        return [*facts, size, *([count(len(pair["objectives"]), "objective")] if pair["objectives"] else [])]

    def said(self, line: str, index: int = 0) -> Markup:
        """One sentence of its answer; nothing if the line has fewer."""
        own = [sentence.markdown for sentence in self.answer.sentences if sentence.line == line]
        return own[index] if index < len(own) else Markup("")

    @property
    def names_variables(self) -> bool:
        spans = (*self.of_type(CreditFinding), *self.of_type(PathFinding))
        return any(finding.variables for finding in spans if not finding.from_threshold)

    @staticmethod
    def states_share(found: ImportanceFinding) -> bool:
        """To give the leaders the whole gap would deny it to variables that could not be judged."""
        return not found.untold or sum(share.value for share in found.shares[: found.leaders]) < NEARLY_ALL

    def states_interval(self, found: ImportanceFinding) -> bool:
        """Of a lone leader's share, where that is a part of the whole."""
        if found.kind != "ranked" or found.leaders != 1 or found.method != "model":
            return False
        share = found.shares[0]
        return 0 < (share.low or 0) < 0.99 and share.value <= 1 and self.states_share(found)

    @property
    def verdict(self) -> str | None:
        """Whether to go on: stop, continue or unknown."""
        return next((finding.kind for finding in self.of_type(Forecast)), None)

    def stops_for(self, *reasons: str) -> bool:
        return any(f.kind == "stop" and f.reason in reasons for f in self.of_type(Forecast))

    @property
    def is_constrained(self) -> bool:
        return any(run["least_violation"] is not None for run in self._runs)

    @property
    def has_credit(self) -> bool:
        whole = (f for f in self.of_type(CreditFinding) if (f.from_threshold, f.threshold) == (0, 1))
        return any(finding.kind != "unclear" for finding in whole)

    @property
    def is_doubtful(self) -> bool:
        """Something must be put right before its result is used."""
        outcome = self.first(Outcome)
        found_nothing = outcome is not None and outcome.kind in ("failed", "infeasible")
        return found_nothing or not self.is_directed or bool(self.first(LikelyResults))

    @functools.cached_property
    def _runs(self) -> list[Row]:
        return self.rows("runs")

    @functools.cached_property
    def _finals(self) -> list[float]:
        return [run["best_fitness"] for run in self._runs if run["best_fitness"] is not None]

    @property
    def extremes(self) -> tuple[float, float]:
        return min(self._finals), max(self._finals)

    @property
    def solved(self) -> int:
        """The runs that reached the known optimum."""
        sign, optimum = -1 if self.pair["maximise"] else 1, self.pair["optimum"]
        finals = [] if optimum is None else self._finals
        return sum(sign * (final - optimum) <= self.notation.least_gap for final in finals)

    @property
    def tolerance(self) -> float:
        """The difference in fitness that counts as none."""
        return max((finding.tolerance for finding in self.of_type(DiagnosisFinding)), default=0)

    @property
    def runs_near_best(self) -> int:
        best = (max if self.pair["maximise"] else min)(self._finals)
        return sum(abs(final - best) <= self.tolerance for final in self._finals)

    def split(self, ending: EndingFinding) -> list[Place]:
        """The two places where most runs ended, if both are large and their results differ."""
        largest = sorted(ending.groups, key=lambda place: -place.runs)[:2]
        if ending.strung or len(largest) < 2 or largest[1].runs < LARGE * ending.runs:
            return []
        return largest if abs(largest[0].median - largest[1].median) > self.tolerance else []

    @functools.cached_property
    def standing(self) -> Row | None:
        """Its rank, how many algorithms have that rank, and how many were ranked."""
        rows = self.report.rows(f"FROM rankings WHERE problem = {literal(self.names[1])}")
        ranks = {row["algorithm"]: row["rank"] for row in rows}
        if len(ranks) < 2 or (rank := ranks.get(self.names[0])) is None:
            return None
        return {"rank": rank, "level": list(ranks.values()).count(rank), "rivals": len(ranks)}

    def stopped_early(self) -> int:
        return sum(run["generations"] < self.pair["planned_generations"] for run in self._runs)

    def chosen_design(self) -> Row | None:
        """The front's knee, or the solution that is best in every objective."""
        designs = self.rows("front_designs", "position")
        if len({tuple(design["objectives"]) for design in designs}) == 1:
            return designs[0]
        return next((design for design in designs if design["role"] == "knee"), None)

    @property
    def recommended(self) -> Recommended | None:
        """None where the data show no noise."""
        return self.first(Recommended)

    @property
    def goes_by_designs(self) -> bool:
        """The recommendation is not simply the best single result."""
        return bool(self.recommended and self.recommended.replaces_best)

    @property
    def is_confirmed(self) -> bool:
        """Repeating the best settings would tell nothing new."""
        is_exact = any(finding.kind == "exact" for finding in self.of_type(Duplicates))
        if is_exact or not (best := self.recommended):
            return is_exact
        return best.kind == "raced" or any(
            not f.others and best.repeats >= f.times for f in self.of_type(Ties)
        )

    @property
    def best_settings(self) -> BestSettings | None:
        best, built = self._best_settings, self.first(AsBuilt)
        if best and built and built.kind == "robust" and built.robust:
            return with_robust(best, self.notation, built.robust.x)
        return best

    @property
    def _best_settings(self) -> BestSettings | None:
        if not self.is_directed:
            return None
        if order := self.first(BestOrder):
            return of_order("Best order", order.items)
        if best := self.first(Best):
            named = [name for finding in self.of_type(ImportanceFinding) for name in finding.variables]
            if self.recommended and self.recommended.x != best.x:
                return of_solution("Recommended settings", self.notation, self.recommended.x, named)
            printed = [variable["printed_value"] for variable in self.notation.variables]
            x = [own if safe is None else safe for own, safe in zip(best.x, printed, strict=True)]
            results = results_of(self.context, best.run, best.fitness, best.trial)
            return with_outputs(of_solution("Best settings", self.notation, x, named), self.notation, results)
        if design := self.chosen_design() or next(iter(self.rows("front_designs", "position")), None):
            caption = {"knee": "The knee", "end": f"Best {design['objective']}"}.get(design["role"])
            shown = of_solution(caption or "Best settings", self.notation, design["printed_x"] or design["x"])
            results = results_of(self.context, design["run"], design["objectives"][0])
            return with_outputs(
                with_objectives(shown, self.notation, design["objectives"]), self.notation, results
            )
        return None
