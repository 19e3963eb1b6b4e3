"""Setting up what a study's jobs run on, and reporting how they went."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import dataclass
from importlib import import_module

from reportgen.core.cores import usable_cores
from reportgen.core.words import count, listing
from reportgen.pipeline.jobs import Job
from reportgen.pipeline.update import Execute, Interrupted, Outcome
from reportgen.problems.supervised import Helpers
from reportgen.store.folder import Folder
from reportgen.store.heading import Failure

from . import interrupts
from .channel import Children
from .evaluators import isolated
from .head_start import HeadStart, divide
from .outcome import report_failures
from .pool import Pool
from .progress import say
from .server import prefect_server, quieten_prefect


@dataclass(frozen=True)
class Resources:
    workers: int | None = None
    dask: str | None = None


@dataclass(frozen=True)
class _Executor:
    title: str
    resources: Resources
    workers: Children | None
    reports_unfinished: bool

    def __call__(self, jobs: list[Job]) -> list[Failure]:
        return self.overlapped(jobs, lambda: None)

    def isolated(self) -> AbstractContextManager[Helpers]:
        return isolated()

    def overlapped(self, jobs: list[Job], conclude: Callable[[], None]) -> list[Failure]:
        with interrupts.first_becomes(Interrupted) if self.reports_unfinished else nullcontext():
            return self._execute(jobs, conclude)

    def _execute(self, jobs: list[Job], conclude: Callable[[], None]) -> list[Failure]:
        quieten_prefect()
        missing, resources = [job.missing() for job in jobs], self.resources
        say(f"To do: {_work(jobs, missing)}. Starting Prefect.")
        with ExitStack() as stack:
            if resources.dask:
                from .cluster import check_api_reachable, check_cluster, dask_runner

                size = check_cluster(resources.dask, jobs[0].folder)
                server = stack.enter_context(prefect_server())
                check_api_reachable(resources.dask)
                runner, pool, head_start = dask_runner(resources.dask), None, None
                divisions = divide(jobs, size)
            else:
                cores = resources.workers or usable_cores()
                size = min(cores, sum(len(pieces) or 1 for pieces in missing))
                runner, divisions = None, divide(jobs, size)
                pool = stack.enter_context(closing(Pool(size, cores, self.workers)))
                head_start = stack.enter_context(closing(HeadStart(divisions, pool, conclude)))
                server = stack.enter_context(prefect_server(meanwhile=_import_flow))

            from .study import run_jobs, send_last_states

            failures = run_jobs(self.title, divisions, size, pool, runner, head_start)
            if head_start and not failures:
                head_start.conclude()  # while the server catches up
            if not server.credentials:  # ours forgets them anyway
                send_last_states()
            return failures


def _import_flow() -> None:
    import_module(".study", __package__)


def executor(
    title: str, resources: Resources, workers: Children | None = None, reports_unfinished: bool = False
) -> Execute:
    return _Executor(title, resources, workers, reports_unfinished)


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
