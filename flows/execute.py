"""Setting up what a study's jobs run on, and reporting how they went."""

from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass
from functools import partial
from importlib import import_module

from reportgen.core.cores import usable_cores
from reportgen.core.words import count, listing
from reportgen.pipeline.jobs import Job
from reportgen.pipeline.update import BuildSite, Interrupted, Outcome, WriteWarehouse
from reportgen.problems.supervised import Helpers
from reportgen.store.folder import Folder
from reportgen.store.heading import Failure

from . import interrupts
from .evaluators import isolated
from .outcome import report_failures
from .pool import Pool
from .progress import say
from .server import prefect_server, quieten_prefect
from .temporary_server import TemporaryServer


@dataclass(frozen=True)
class Resources:
    workers: int | None = None
    dask: str | None = None


@dataclass(frozen=True)
class Executor:
    """Runs an update as a Prefect flow. With `reports_unfinished`, a first Ctrl-C ends only its jobs."""

    title: str
    resources: Resources
    server: TemporaryServer | None = None
    reports_unfinished: bool = False

    def isolated(self) -> AbstractContextManager[Helpers]:
        return isolated()

    def orchestrate(self, jobs: list[Job], write_warehouse: WriteWarehouse, build_site: BuildSite) -> Outcome:
        with ExitStack() as during_jobs:
            if self.reports_unfinished:
                during_jobs.enter_context(interrupts.first_becomes(Interrupted))

            def after_jobs(failures: list[Failure]) -> Outcome:
                during_jobs.close()
                return write_warehouse(failures)

            return self._run_flow(jobs, after_jobs, build_site)

    def _run_flow(self, jobs: list[Job], write_warehouse: WriteWarehouse, build_site: BuildSite) -> Outcome:
        quieten_prefect()
        missing, resources = [job.missing() for job in jobs], self.resources
        say(f"To do: {_work(jobs, missing)}. Starting Prefect.")
        with ExitStack() as stack:
            if resources.dask:
                from .cluster import check_api_reachable, check_cluster, dask_runner

                size = check_cluster(resources.dask, jobs[0].folder)
                stack.enter_context(prefect_server(meanwhile=_get_ready, started=self.server))
                check_api_reachable(resources.dask)
                runner, pool = dask_runner(resources.dask), None
            else:
                cores = resources.workers or usable_cores()
                size = min(cores, sum(len(pieces) or 1 for pieces in missing))
                runner, pool = None, stack.enter_context(closing(Pool(size, cores)))
                stack.enter_context(prefect_server(meanwhile=partial(_get_ready, pool), started=self.server))

            from .study import run_flow

            return run_flow(self.title, jobs, size, pool, runner, write_warehouse, build_site)


def _get_ready(pool: Pool | None = None) -> None:
    """One after the other, which leaves a core to the server: it is the last to be ready."""
    import_module(".study", __package__)
    if pool:
        pool.start()


def _work(jobs: list[Job], missing: list[list[range]]) -> str:
    runs = sum(len(piece) for pieces in missing for piece in pieces)
    work = []
    if analysed := sum(not job.is_analysed for job in jobs):
        work += [f"optimise {count(runs, 'run')}", f"analyse {count(analysed, 'pair')}"]
    if advised := sum(job.advice is not None for job in jobs):
        work.append(f"test advice for {count(advised, 'pair')}")
    if biased := sum(job.tests_bias for job in jobs):
        work.append(f"test {count(biased, 'algorithm')} for bias")
    if unchecked := sum(job.unchecked is not None for job in jobs):
        work.append(f"check the objective of {count(unchecked, 'pair')} again")
    return listing(work)


def report_outcome(outcome: Outcome, folder: Folder) -> int:
    """Returns the exit status."""
    status = report_failures(outcome.failures, folder)
    if outcome.unfinished:
        status = 1
        for failure in outcome.unfinished:
            subject = f"{failure.algorithm} on {failure.problem} " if failure.algorithm else ""
            say(f"{subject}{failure.message}.")
        say("Finished work is kept; run the same command to carry on.")
    elif outcome.computed:
        print(f"Computed {count(len(outcome.computed), 'pair')}.")
    elif not outcome.failures:
        print(
            "Nothing to compute: the warehouse is up to date."
            if folder.warehouse.exists()
            else "Nothing to compute yet."
        )
    if folder.site_revision():
        print(f"The site is at {folder.site / 'index.html'}")
    return status
