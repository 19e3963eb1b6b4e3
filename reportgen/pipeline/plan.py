"""Working out what a study still needs, given what the folder holds."""

import shlex
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol, runtime_checkable

from reportgen.core.errors import InputError
from reportgen.core.runs import Names, pair_label
from reportgen.core.shell import command_line
from reportgen.core.study import Pair, Study
from reportgen.core.words import listing
from reportgen.optimise.own import import_own
from reportgen.pipeline import identity
from reportgen.pipeline.experiments.advising import Wish
from reportgen.pipeline.experiments.bias import can_test_bias
from reportgen.pipeline.jobs import Job
from reportgen.pipeline.renewal import stale_topics
from reportgen.pipeline.revisions import Revision, find_revisions, revised
from reportgen.pipeline.stored import Stored
from reportgen.problems.build import build_objective
from reportgen.problems.supervised import Helpers
from reportgen.store.folder import Folder
from reportgen.store.manifest import is_unfinished
from reportgen.store.results import has_results, is_whole
from reportgen.store.trajectories import is_intact
from reportgen.study.algorithms import is_for_bits, lacking_in_batched


@dataclass
class Plan:
    jobs: list[Job] = field(default_factory=list)
    analysed: list[Job] = field(default_factory=list)  # by a run that stopped before it could publish them
    notices: list[str] = field(default_factory=list)


@runtime_checkable
class Isolating(Protocol):
    """An executor that can call the user's code in another process, which a hang or a crash may end."""

    def isolated(self) -> AbstractContextManager[Helpers]: ...


def make_plan(
    study: Study,
    folder: Folder,
    stored: Stored,
    wish: Wish,
    say: Callable[[str], None] = lambda _: None,
    execute: object = None,
) -> Plan:
    """Calls users' objectives at a few stored solutions. `say` is told beforehand if that will take long."""
    study = replace(study, pairs=tuple(_calling_in(folder, pair) for pair in study.pairs))
    with execute.isolated() if isinstance(execute, Isolating) else nullcontext() as helpers:
        revisions = find_revisions(study.pairs, folder, stored, helpers, say)
    plan = Plan()
    testable = [pair for pair in study.pairs if study.tests_bias and can_test_bias(pair)]
    for_bias = {pair.algorithm.name: pair.names for pair in reversed(testable)}
    changed: list[Names] = []
    for listed_pair in study.pairs:
        revision = revisions.get(listed_pair.problem.name, Revision())
        pair = revised(listed_pair, revision)
        old = stored.pairs.get(pair.names)
        if old and old.imported:
            raise InputError(
                f"{folder.root} already holds imported runs named {pair_label(pair.names)}. "
                "Give the study's algorithm another 'name', or use another --out."
            )
        is_forced = (
            pair.engine == "pymoo"
            and not lacking_in_batched(pair.algorithm)
            and not is_for_bits(pair.algorithm)
        )
        command = shlex.join(["reportgen", "run", _shown(study.source), *(["--engine", "pymoo"] * is_forced)])
        job = Job(pair, study.analysis, folder, command, study.text, unchecked=revision.unchecked)
        is_same = old is not None and old.provenance["trajectory_key"] == identity.trajectory_key(pair)
        lost = _set_aside_damage(job, old.paths(folder) if old and is_same else [])
        plan.notices += [f"{path} is damaged or missing. Its runs will be made again." for path in lost]
        if old and not is_same and not revision.has_changed and not is_unfinished(old.provenance):
            changed.append(pair.names)
        result_key = identity.result_key(pair, study.analysis)
        job = replace(
            job,
            advice=wish if pair.names in study.advised and not wish.is_met(job.shelf, result_key) else None,
            tests_bias=pair.names in for_bias.values() and job.shelf.read("bias") is None,
            is_analysed=not lost and is_whole(job.result) and not job.missing(),
        )
        is_current = False
        if not lost and old and old.provenance["result_key"] == result_key:
            is_current = not stale_topics(old) and has_results(folder, old)
            job = replace(job, outdated=old, is_analysed=job.is_analysed or is_current)
        if job.advice or job.tests_bias or job.unchecked or not job.is_analysed:
            plan.jobs.append(job)
        elif not is_current:
            plan.analysed.append(job)

    prune = f"`reportgen prune --out {command_line([str(folder.root)])}`"
    for name, revision in revisions.items():
        if revision.has_changed:
            plan.notices.append(
                f"The objective of {name} has changed: it no longer returns the values that were stored. "
                + ("Its pairs run again. " if revision.is_new else "Runs that it does match are used. ")
                + f"The old runs stay on disk, and come back if you undo the change; {prune} deletes them."
            )
    if changed:
        plan.notices.append(
            f"The study has changed {listing(map(pair_label, changed), 4)}. "
            "The old runs leave the report but stay on disk, "
            f"and come back if you undo the change; {prune} deletes them."
        )
    listed = {pair.names for pair in study.pairs}
    unlisted = [names for names, old in stored.pairs.items() if not old.imported and names not in listed]
    if unlisted:
        plan.notices.append(
            f"The study no longer lists {listing(map(pair_label, unlisted), 4)}. "
            f"Those runs stay in the warehouse and on the site; {prune} deletes them."
        )
    return plan


def _calling_in(folder: Folder, pair: Pair) -> Pair:
    if not pair.problem.command:
        return pair
    command = replace(pair.problem.command, out=str(folder.root.absolute()))
    return replace(pair, problem=replace(pair.problem, command=command))


def _shown(source: str) -> str:
    """A published site should not give away the folders of the machine that made it."""
    return Path(source).name if Path(source).is_absolute() else source


def _set_aside_damage(job: Job, expected: list[Path]) -> list[Path]:
    lost = [path for path in sorted({*job.stored(), *expected}) if not is_intact(path)]
    for path in lost:
        if path.exists():
            path.replace(path.with_suffix(".damaged"))
    return lost


def check_code(jobs: list[Job]) -> None:
    """Import the user's code now, so that a mistake in it is reported before any long work."""
    for problem in {
        job.pair.problem.name: job.pair.problem for job in jobs if job.pair.problem.code
    }.values():
        build_objective(problem)
    for pair in {job.pair.algorithm.name: job.pair for job in jobs if job.pair.algorithm.code}.values():
        if pair.engine == "own":
            import_own(pair.algorithm)
        else:
            from reportgen.optimise.reference import import_algorithm

            import_algorithm(pair.algorithm, pair.population, len(pair.problem.objectives) or 1)
