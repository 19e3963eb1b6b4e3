"""Which proposals a page may suggest without testing them.

Each rule names the states in which its change beat doing nothing in `benchmarks/suggestions.py`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.pipeline.experiments.proposals import Proposal, propose
from reportgen.store.manifest import Manifest
from reportgen.study.algorithms import default_options
from reportgen.topics.advice.changes.findings import Move
from reportgen.topics.convergence.diagnosis.findings import LARGE, DiagnosisFinding
from reportgen.topics.convergence.diagnosis.structure import is_separable
from reportgen.topics.finding import Finding
from reportgen.topics.solution.limits.findings import LimitsFinding

IDLE = 2 / 3  # of the evaluations: then each of three starts has the time that a run needed
AMPLE_POPULATION = 3  # for each variable
MOST_F = 0.8
CMA_VARIABLES = range(2, 21)


def suggest(manifest: Manifest, findings: Sequence[Finding], evaluations: int) -> list[Proposal]:
    """The likeliest to help first. `evaluations` is a run's budget."""
    found = next((finding for finding in findings if isinstance(finding, DiagnosisFinding)), None)
    if found is None:
        return []
    proposals = propose(manifest, findings, evaluations)
    moves = list(_fitting_moves(manifest, found, findings))
    fitting = (p for move in moves for p in proposals if p.move == move and _was_measured(p, manifest))
    return [_with_length(proposal) for proposal in fitting]


def _with_length(proposal: Proposal) -> Proposal:
    """A suggestion has no lines to paste, so its words must say how the budget is kept."""
    if proposal.move in ("larger", "smaller") and "generations" in proposal.entry:
        return replace(proposal, words=f"{proposal.words} for {proposal.entry['generations']:,} generations")
    return proposal


def _fitting_moves(
    manifest: Manifest, found: DiagnosisFinding, findings: Sequence[Finding]
) -> Iterator[Move]:
    """Judged by the runs that fell short, since those that finished need no change."""
    yield "longer"  # which is proposed only for runs that lacked time
    short = [g.state for g in found.groups if g.state != "finished" and g.runs >= LARGE * found.runs]
    if not short:
        return
    kind, size = manifest.provenance.get("kind"), len(manifest.variables)
    suits_cma = (
        size in CMA_VARIABLES
        and all(variable.kind == "real" for variable in manifest.variables)
        and not any(isinstance(finding, LimitsFinding) for finding in findings)
    )
    if found.kind == "improving":
        if kind in ("de", "pso", "cma-es") and manifest.provenance["population"] >= AMPLE_POPULATION * size:
            yield "smaller"
        if suits_cma and kind in ("ga", "de", "pso") and is_separable(findings) is False:
            yield "algorithm"
    elif short[0] == "stalled" and suits_cma and kind in ("de", "pso"):
        yield "algorithm"
    elif short[0] == "collapsed":
        # Restarts and a larger population both take generations from runs that still need them.
        has_time = found.kind == "collapsed" and "improving" not in short
        if has_time and found.wasted >= IDLE * found.evaluations:
            yield "starts"
        if found.kind == "collapsed" and kind == "de":
            yield "setting"
        if suits_cma and kind == "ga":
            yield "algorithm"
        if has_time:
            yield "larger"


def _was_measured(proposal: Proposal, manifest: Manifest) -> bool:
    """Of the algorithms only CMA-ES did better, and of the settings only a larger F."""
    if proposal.move == "algorithm":
        return bool(proposal.entry["kind"] == "cma-es")
    if proposal.move == "setting":
        now = manifest.provenance["settings"]["algorithm"].get("F", default_options("de")["F"])
        return bool(now < proposal.entry["options"].get("F", now) <= MOST_F)
    return True
