"""Bringing an output folder up to date: with a study, or with recorded runs."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from reportgen.core.runs import Names, Recording
from reportgen.core.study import Study
from reportgen.core.threads import one_thread
from reportgen.pipeline.damage import damage, lost_experiments, note_damage
from reportgen.pipeline.experiments.advising import Wish
from reportgen.pipeline.importing import Import, import_recordings
from reportgen.pipeline.jobs import Job
from reportgen.pipeline.plan import check_code, make_plan
from reportgen.pipeline.publishing import Say, publish
from reportgen.pipeline.recorded import import_sources
from reportgen.pipeline.stored import Stored
from reportgen.pipeline.unfinished import is_finished, keep_unfinished
from reportgen.pipeline.upgrade import upgraded
from reportgen.site.build import build_site
from reportgen.store.experiments import Shelf
from reportgen.store.folder import Folder
from reportgen.store.heading import Failure, Heading, write_heading
from reportgen.store.manifest import read_manifests, write_manifest
from reportgen.store.results import keep_pending
from reportgen.warehouse.connection import fetch, open_warehouse

Execute = Callable[[list[Job]], list[Failure]]
Tell = Callable[[Sequence[Names]], None]  # is given the computed pairs, once the warehouse holds them


class Interrupted(Exception):
    """An `Execute` was stopped, and its processes have ended. What they finished is to be published."""


@dataclass(frozen=True)
class Outcome:
    computed: tuple[Names, ...] = ()
    failures: tuple[Failure, ...] = ()
    site_built: bool = False
    unfinished: tuple[Failure, ...] = ()  # after an interrupt


WriteWarehouse = Callable[[list[Failure]], Outcome]  # is given the jobs' failures
BuildSite = Callable[[Outcome], Outcome]


@runtime_checkable
class Orchestrator(Protocol):
    def orchestrate(self, jobs: list[Job], write_warehouse: WriteWarehouse, build_site: BuildSite) -> Outcome:
        """Does the jobs as an `Execute` would, and then the other two steps."""


def update_study(
    study: Study,
    folder: Folder,
    execute: Execute | Orchestrator,
    say: Say,
    wish: Wish | None = None,
    tell: Tell | None = None,
) -> Outcome:
    """`execute` is called only if a pair needs optimising, analysing or testing."""
    listed = {pair.names for pair in study.pairs}
    with upgraded(folder, say, deferred=listed) as found:
        stored = Stored.of(folder)
        plan = make_plan(study, folder, stored, wish or Wish(), say, execute)
        check_code(plan.jobs)
        for notice in (*study.notices, *plan.notices):
            say(notice)
        computed, unread = import_sources(study, folder, stored, say)

        def write_warehouse(failures: list[Failure], is_interrupted: bool = False) -> Outcome:
            failures = [*unread, *failures]
            left = [job for job in plan.jobs if is_interrupted and not is_finished(job)]
            failed = {(failure.algorithm, failure.problem) for failure in failures}
            failed |= {job.pair.names for job in left}
            done = [job for job in (*plan.analysed, *plan.jobs) if job.pair.names not in failed]
            manifests = read_manifests(folder)
            for job in done:
                if job.result.exists():
                    computed.append(keep_pending(folder, job.result, manifests.get(job.pair.names)).names)
                    job.result.unlink()
            in_part, unfinished = keep_unfinished(folder, left) if left else ([], [])
            computed.extend(in_part)
            computed.extend([names for names in _note_experiments(folder) if names not in computed])
            failures = [*failures, *damage(folder, found, remade=computed)]
            heading = Heading(
                study.title,
                frozenset(names for names, old in stored.pairs.items() if not old.imported) - listed,
                frozenset(failure.for_publishing() for failure in (*failures, *unfinished)),
                study.against,
            )
            if computed or (stored.pairs and heading != stored.heading):
                say("Writing the warehouse.")
                write_heading(folder, heading)
                publish(folder, say)
            if tell:
                tell(computed)
            return Outcome(tuple(computed), tuple(failures), unfinished=tuple(unfinished))

        def with_site(outcome: Outcome) -> Outcome:
            return dataclasses.replace(outcome, site_built=refresh_site(folder, say))

        try:
            if not plan.jobs:
                return with_site(write_warehouse([]))
            if isinstance(execute, Orchestrator):
                return execute.orchestrate(plan.jobs, write_warehouse, with_site)
            return with_site(write_warehouse(execute(plan.jobs)))
        except Interrupted:
            say("reportgen: interrupted. Writing a report of what was finished; Ctrl-C again ends at once.")
        outcome = with_site(write_warehouse([], is_interrupted=True))
        if not outcome.unfinished and any(job.advice or job.tests_bias for job in plan.jobs):
            tests = Failure(None, None, "The tests of advice were interrupted")
            return dataclasses.replace(outcome, unfinished=(tests,))
        return outcome


def _note_experiments(folder: Folder) -> list[Names]:
    """The pairs with new conclusions. Changing their manifests has those published."""
    changed = []
    for manifest in read_manifests(folder).values() if folder.experiments.exists() else ():
        if (
            manifest.files
            and (now := Shelf.beside(folder, manifest.directory).digest) != manifest.experiments
            and not lost_experiments(folder, manifest)
        ):
            write_manifest(folder, dataclasses.replace(manifest, experiments=now))
            changed.append(manifest.names)
    return changed


def add_recordings(
    recordings: Sequence[Recording],
    folder: Folder,
    how: Import,
    say: Say,
    with_site: bool = True,
    tell: Tell | None = None,
) -> Outcome:
    with upgraded(folder, say) as found, one_thread():
        computed = import_recordings(folder, Stored.of(folder), recordings, how)
        failures = damage(folder, found, remade=computed)
        if note_damage(folder, failures) or computed:
            publish(folder, say, is_upgrade=not computed)
        if tell:
            tell(computed)
        return Outcome(tuple(computed), tuple(failures), with_site and refresh_site(folder, say))


def refresh_site(folder: Folder, say: Say) -> bool:
    """Build the site unless it already shows the warehouse as it is."""
    if not folder.warehouse.exists():
        return False
    with open_warehouse(folder.warehouse) as connection:
        if fetch(connection, "SELECT revision FROM meta")[0]["revision"] == folder.site_revision():
            return False
    say("Building the site.")
    build_site(folder, say=say)
    return True


def remake_site(folder: Folder, say: Say) -> list[Failure]:
    """Render every page again. Returns the damage that was found."""
    with upgraded(folder, say) as found:
        failures = damage(folder, found)
        if note_damage(folder, failures):
            publish(folder, say, is_upgrade=True)
        build_site(folder, afresh=True, say=say)
    return failures
