"""The Prefect flow that optimises and analyses a study's pairs."""

import errno
import queue
from collections import Counter
from contextlib import suppress
from typing import Any

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.events.worker import EventsWorker
from prefect.futures import PrefectFuture
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from reportgen.core.errors import InputError
from reportgen.core.runs import pair_label
from reportgen.core.words import count
from reportgen.pipeline.jobs import Job, do_step
from reportgen.store.heading import Failure

from .pool import Pool, Stopped
from .progress import progress

RETRIES = 2
ANALYSIS_COST = 0.3  # of a run's optimisation, for the estimate of time left
DRAIN_SECONDS = 5


class Step:
    """One task's work. It is no dataclass, so that Prefect does not walk through all its contents."""

    def __init__(self, job: Job, piece: range | None, pool: Pool | None) -> None:
        self.job, self.piece, self.pool = job, piece, pool
        self.label = pair_label(job.pair.names) + (f", runs {piece.start}-{piece.stop - 1}" if piece else "")


def _is_fatal(error: object) -> bool:
    """Whether every other step would fail in the same way."""
    is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return is_full or isinstance(error, Stopped)


def _worth_retrying(task: Any, task_run: Any, state: Any) -> bool:
    return not _is_fatal(state.data)


@task(
    name="optimise and analyse",
    task_run_name="{step.label}",
    retries=RETRIES,
    retry_condition_fn=_worth_retrying,
    cache_policy=NO_CACHE,
    persist_result=False,
)
def work(step: Step) -> None:
    (step.pool.do_step if step.pool else do_step)(step.job, step.piece)


def run_jobs(
    title: str, jobs: list[Job], size: int, pool: Pool | None, runner: TaskRunner[Any] | None
) -> list[Failure]:
    """Tasks hand their steps to `pool`, or do them where `runner` puts them."""

    @flow(
        name="reportgen", task_runner=runner or ThreadPoolTaskRunner(max_workers=size), persist_result=False
    )
    def study_flow(study: str) -> list[Failure]:
        try:
            return _submit_all(jobs, size, pool)
        finally:
            if pool:
                pool.close()  # first, so that after Ctrl-C no task thread is left waiting for a worker

    failures = study_flow(title)
    with suppress(Exception):  # a slow server may miss the last task states, which changes no result
        EventsWorker.drain_all(timeout=DRAIN_SECONDS)
    return failures


def _submit_all(jobs: list[Job], size: int, pool: Pool | None) -> list[Failure]:
    finished: queue.Queue[tuple[Step, float, PrefectFuture[None]]] = queue.Queue()
    open_steps: Counter[tuple[str, str]] = Counter()
    failures: dict[tuple[str, str], Failure] = {}

    def submit(job: Job, piece: range | None, runs: float) -> float:
        step, cost = Step(job, piece, pool), runs * job.pair.generations * job.pair.population
        work.submit(step).add_done_callback(lambda future: finished.put((step, cost, future)))
        open_steps[job.pair.names] += 1
        return cost

    total = 0.0
    for job in jobs:
        missing, analysis = job.missing(), ANALYSIS_COST * job.pair.runs
        # With pairs enough to keep every worker busy, a short pair is one task and its data stays at hand.
        if len(missing) <= (2 if len(jobs) >= 2 * size else 1):
            total += submit(job, None, sum(map(len, missing)) + analysis)
        else:
            total += sum(submit(job, piece, len(piece)) for piece in missing)
            total += analysis * job.pair.generations * job.pair.population

    done = 0
    with progress(total * (1 - 1e-9)) as advance:
        while open_steps.total():
            step, cost, future = finished.get()
            names = step.job.pair.names
            open_steps[names] -= 1
            if error := _error_of(future):
                if _is_fatal(error):
                    raise error
                failures[names] = Failure(*names, str(error) or repr(error), isinstance(error, InputError))
            if not open_steps[names] and step.piece and names not in failures:
                submit(step.job, None, ANALYSIS_COST * step.job.pair.runs)
            done += not open_steps[names]
            advance(cost, f"{done} of {count(len(jobs), 'pair')}")
    return [failures[names] for names in sorted(failures)]


def _error_of(future: PrefectFuture[None]) -> Exception | None:
    try:
        future.result()
    except Exception as error:
        return error
    return None
