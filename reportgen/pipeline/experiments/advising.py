"""From a pair's results to advice: tested where that was asked for, and else only suggested."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.runs import pair_label
from reportgen.core.words import count
from reportgen.pipeline.experiments.proposals import Proposal, propose, stopping_after, study_entry
from reportgen.pipeline.experiments.race import FRESH_RUNS, LEAST_HEAT, Allotment, Race
from reportgen.pipeline.experiments.suggesting import suggest
from reportgen.pipeline.experiments.trials import Trials, costs_of
from reportgen.pipeline.renewal import SUITES
from reportgen.store.experiments import Shelf
from reportgen.store.manifest import Manifest
from reportgen.store.results import Analysed
from reportgen.topics.advice.changes.findings import Advice, Change, Suggestions
from reportgen.topics.comparison.ranking.standing import budget_of
from reportgen.topics.convergence.diagnosis.findings import DiagnosisFinding
from reportgen.topics.finding import Finding
from reportgen.topics.registry import PAIR_TOPICS, read_findings
from reportgen.warehouse.connection import Row

METHOD = 1  # raise it when the same budget would give other advice
DEFAULT_RUNS = (90, 240)
LEAST_RUNS = 3 * FRESH_RUNS[0] + LEAST_HEAT
SPLIT_RUNS = 10
KEPT = 0.9  # of the held-out runs, which must lose no more than the tolerance by stopping early


@dataclass(frozen=True)
class Wish:
    """What is asked of a pair's advice."""

    budget: int | None = None  # in evaluations; None for the default
    is_strict: bool = False  # advice from another budget will not do

    def is_met(self, shelf: Shelf, result_key: str) -> bool:
        held = shelf.read("advice")
        is_current = held and (held["method"], held["result_key"]) == (METHOD, result_key)
        return bool(is_current and (not self.is_strict or held["asked"] == self.budget))


def stored_findings(analysed: Analysed) -> list[Finding]:
    tables = (analysed.results.get(topic.name, {}).get("findings") for topic in PAIR_TOPICS)
    rows = (row for table in tables if table is not None for row in table.to_pylist())
    found = read_findings(
        row | {"facts": json.loads(row["facts"]), "position": n} for n, row in enumerate(rows)
    ).values()
    # Results recovered from a warehouse include the advice, which is always worked out from the others.
    return [finding for finding in found if not isinstance(finding, Advice | Suggestions)]


def _rows(analysed: Analysed, topic: str, table: str) -> list[Row]:
    return list(analysed.results[topic][table].to_pylist())


def _run_budget(analysed: Analysed) -> int:
    manifest = analysed.manifest
    pair = {"kind": None, **manifest.provenance, "planned_generations": manifest.length}
    return budget_of(pair, max(row["evaluations"] for row in _rows(analysed, "progress", "runs")))


def default_runs(manifest: Manifest) -> int:
    if manifest.provenance["suite"] in SUITES:
        return DEFAULT_RUNS[1]
    return (
        max(manifest.runs, LEAST_RUNS) if manifest.is_slow else int(np.clip(4 * manifest.runs, *DEFAULT_RUNS))
    )


def try_advice(analysed: Analysed, trials: Trials, wish: Wish, say: Callable[[str], None]) -> None:
    manifest, findings, each = analysed.manifest, stored_findings(analysed), _run_budget(analysed)
    budget = default_runs(manifest) * each if wish.budget is None else wish.budget
    proposals, entry = propose(manifest, findings, each), study_entry(manifest)
    raced = [proposal for proposal in proposals if proposal.move != "shorter"]
    allotment = Allotment.of(raced, budget // each)
    if raced and not (allotment.raced or allotment.longer):
        say(
            f"{pair_label(manifest.names)}: {count(budget, 'evaluation')} are too few to test a change. "
            f"Give --budget at least {LEAST_RUNS * each} for each pair."
        )
    elif raced and manifest.is_slow:
        say(f"{pair_label(manifest.names)}: testing advice will spend at most {count(budget, 'evaluation')}.")
    tolerance = next((f.tolerance for f in findings if isinstance(f, DiagnosisFinding)), 0.0)
    study = costs_of(_rows(analysed, "progress", "runs"), manifest.maximise)
    race = Race(trials.results, entry, study, tolerance, manifest.maximise)
    changes = race.judge(raced, allotment)
    shorter = next((proposal for proposal in proposals if proposal.move == "shorter"), None)
    if any(isinstance(f, DiagnosisFinding) for f in findings):  # a design has none, and no time to save
        changes += _stopping_earlier(analysed, entry, tolerance, shorter)
    conclusion = {"method": METHOD, "result_key": manifest.provenance["result_key"], "asked": wish.budget}
    changes_made = [asdict(change) for change in changes]
    trials.shelf.write("advice", conclusion | {"budget": budget, "changes": changes_made, "runs": race.rows})


def _stopping_earlier(
    analysed: Analysed, entry: dict[str, Any], tolerance: float, proposed: Proposal | None
) -> Iterator[Change]:
    """Needs no new runs: the generation is chosen on the even runs, and the loss measured on the odd ones."""
    manifest = analysed.manifest
    sign = -1 if manifest.maximise else 1
    if "starts" in entry:  # a shorter run would not be the beginning of this one
        return
    if manifest.runs < SPLIT_RUNS or "progress" not in analysed.results["progress"]:
        yield from (Change(p.move, p.words, p.entry) for p in [proposed] if p)
        return
    table = analysed.results["progress"]["progress"]
    generations = np.unique(table["generation"].to_numpy())
    costs: Floats = sign * table["best_fitness"].to_numpy().reshape(-1, len(generations))
    costs = costs[np.isfinite(costs[:, -1])]
    if len(costs) < SPLIT_RUNS:
        return
    is_kept = costs - costs[:, -1:] <= tolerance
    at = int(is_kept[::2].all(axis=0).argmax())
    spent = table["evaluations"].to_numpy().reshape(-1, len(generations)).sum(axis=0)
    if spent[at] <= 0.75 * spent[-1]:
        proposal, held_out = (
            stopping_after(int(generations[at]) + 1, entry),
            np.nan_to_num(costs[1::2], nan=np.inf),
        )
        before, after = (sign * float(np.median(held_out[:, column])) for column in (-1, at))
        kept = float(is_kept[1::2, at].mean())
        change = Change(
            proposal.move, proposal.words, proposal.entry, "no_difference" if kept >= KEPT else "hurts"
        )
        yield replace(
            change,
            stage="held_out",
            runs=len(held_out),
            before=before,
            after=after if np.isfinite(after) else None,
            kept=kept,
            saved=float(1 - spent[at] / spent[-1]),
        )


def advice_of(
    analysed: Analysed, findings: list[Finding], shelf: Shelf
) -> tuple[Advice | Suggestions | None, list[Row]]:
    """What the page is to say, and the runs behind it."""
    held = shelf.read("advice") if analysed.manifest.experiments else None
    if held and any(change["stage"] for change in held["changes"]):
        changes = tuple(Change(**change) for change in held["changes"])
        return Advice.of(changes, held["budget"], sum(row["evaluations"] for row in held["runs"])), held[
            "runs"
        ]
    if not any(isinstance(finding, DiagnosisFinding) for finding in findings):
        return None, []
    proposals = suggest(analysed.manifest, findings, _run_budget(analysed))
    suggested = tuple(Change(proposal.move, proposal.words, proposal.entry) for proposal in proposals)
    return Suggestions(kind="untested", changes=suggested) if suggested else None, []
