"""The Prefect flow that optimises and analyses a study's pairs, and publishes them."""

import errno
import queue
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

from prefect import State, flow, task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture
from prefect.states import Cancelled
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from reportgen.core.errors import InputError
from reportgen.core.runs import Names, pair_label
from reportgen.core.words import count
from reportgen.pipeline.experiments.advising import DEFAULT_RUNS
from reportgen.pipeline.experiments.bias import RUNS as BIAS_RUNS
from reportgen.pipeline.jobs import Job, do_step
from reportgen.pipeline.status import Status, best_of, best_stored, read_status
from reportgen.pipeline.update import BuildSite, Outcome, WriteWarehouse
from reportgen.present.text import no_better
from reportgen.problems.supervised import Helpers
from reportgen.store.heading import Failure

from . import interrupts
from .channel import Stopped
from .evaluators import Evaluators
from .pool import Pool
from .progress import progress, say

RETRIES = 2
ANALYSIS_COST = 0.3  # of a run's optimisation, for the estimate of time left
POLL_SECONDS = 0.25
WATCHED_STEPS = 16  # of built-in problems; the rest are still in the queue
BEST_DIGITS = 6


@dataclass(frozen=True)
class Division:
    """A job's steps: one for each of `pieces`, then a last one, which also optimises `left` runs."""

    job: Job
    pieces: list[range]
    left: int


def divide(jobs: list[Job], size: int) -> list[Division]:
    """With pairs enough to keep every worker busy, a short pair is one step and its data stays at hand."""
    most = 2 if len(jobs) >= 2 * size else 1
    return [
        Division(job, [], sum(map(len, missing))) if len(missing) <= most else Division(job, missing, 0)
        for job, missing in ((job, job.missing()) for job in jobs)
    ]


class Step:
    """One task's work. It is no dataclass, so that Prefect does not walk through all its contents."""

    def __init__(self, job: Job, piece: range | None, pool: Pool | None) -> None:
        self.job, self.piece, self.pool = job, piece, pool
        self.label = pair_label(job.pair.names) + (f", runs {piece.start}-{piece.stop - 1}" if piece else "")


def _is_fatal(error: object) -> bool:
    """Whether every other step would fail in the same way."""
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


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
def work(step: Step) -> State[None] | None:
    try:
        _do(step)
    except Stopped:
        return Cancelled(message="The study was stopped.")
    return None


def _do(step: Step) -> None:
    problem = step.job.pair.problem
    if step.pool:
        step.pool.do_step(step.job, step.piece)
    elif problem.time_limit or problem.on_error == "skip" or problem.command:
        # A hang or a crash must spare the Dask worker, and a program must not outlive it.
        with closing(Evaluators(1)) as evaluators:
            do_step(step.job, step.piece, Helpers(evaluators.spread, 1, isolate=True))
    else:
        do_step(step.job, step.piece)


class Publication:
    """What the last two tasks work on, in the process that holds the folder's lock."""

    def __init__(self, write_warehouse: WriteWarehouse, build_site: BuildSite) -> None:
        self.write_warehouse, self.build_site, self.outcome = write_warehouse, build_site, Outcome()

    def __getstate__(self) -> None:
        """Dask's workers are sent the whole flow, and get none of this."""


@task(
    name="write the warehouse",
    task_run_name="write the warehouse",
    cache_policy=NO_CACHE,
    persist_result=False,
)
def write(publication: Publication, failures: list[Failure]) -> None:
    publication.outcome = publication.write_warehouse(failures)


@task(name="build the site", task_run_name="build the site", cache_policy=NO_CACHE, persist_result=False)
def build(publication: Publication) -> None:
    publication.outcome = publication.build_site(publication.outcome)


class Incomplete(Exception):
    """Fails the flow run, once all that did succeed is published."""


def run_flow(
    title: str,
    jobs: list[Job],
    size: int,
    pool: Pool | None,
    runner: TaskRunner[Any] | None,
    write_warehouse: WriteWarehouse,
    build_site: BuildSite,
) -> Outcome:
    """Tasks hand their steps to `pool`, or do them where `runner` puts them. The last two run here."""
    publication = Publication(write_warehouse, build_site)

    @flow(
        name="reportgen", task_runner=runner or ThreadPoolTaskRunner(max_workers=size), persist_result=False
    )
    def study_flow(study: str) -> None:
        interrupts.take_back_sigterm()
        try:
            failures = _submit_all(divide(jobs, size), pool)
        finally:
            if pool:
                pool.close()  # first, so that after Ctrl-C no task thread is left waiting for a worker
        write(publication, failures)
        build(publication)
        if failed := publication.outcome.failures:  # a shared server gets only what a page may show
            raise Incomplete("; ".join(failure.for_publishing().message for failure in failed))

    with suppress(Incomplete):
        study_flow(title)
    return publication.outcome


class _Bests:
    """Each pair's best so far. The one shown leads on the problem that last improved."""

    def __init__(self) -> None:
        self._by_problem: dict[str, dict[Names, float]] = {}
        self.words = ""

    def note(self, job: Job, found: float) -> None:
        problem, names = job.pair.problem, job.pair.names
        bests = self._by_problem.setdefault(problem.name, {})
        before = bests[names] if names in bests else best_stored(job.files(), problem.maximise)
        if (best := best_of([before, found], problem.maximise)) is not None and best != bests.get(names):
            bests[names] = best
            leader = (max if problem.maximise else min)(bests, key=bests.__getitem__)
            value = no_better(bests[leader], problem.maximise, None, BEST_DIGITS)
            self.words = f"best so far of {pair_label(leader)}: {problem.fitness_name} {value}"


class _Tally:
    """The work done so far, in evaluations: of finished steps, and as those under way report it."""

    def __init__(self) -> None:
        self.open: dict[Step, float] = {}  # with their costs
        self._statuses: dict[Step, Status] = {}
        self._finished = 0.0
        self._said: set[str] = set()
        self.bests = _Bests()

    def _read(self, step: Step) -> None:
        if status := read_status(step.job.status(step.piece)):
            self._statuses[step] = status
            if status.best is not None:
                self.bests.note(step.job, status.best)
            for notice in status.notices:
                if notice not in self._said:
                    self._said.add(notice)
                    say(notice)

    def finish(self, step: Step) -> None:
        self._read(step)
        self._finished += self.open.pop(step)

    @property
    def is_overdue(self) -> bool:
        """An analysis may spend several times the search's evaluations, and how many is not known before."""
        last = (step for step in self._statuses if step.piece is None and step in self.open)
        return any(self._statuses[step].evaluations > self.open[step] for step in last)

    def now(self) -> tuple[float, int, int]:
        """The work done, the evaluations of users' objectives, and how many of those were replayed."""
        for place, step in enumerate(self.open):
            if step.job.pair.problem.code or place < WATCHED_STEPS:
                self._read(step)
        statuses = self._statuses
        under_way = (
            min(statuses[s].evaluations, 0.99 * cost) for s, cost in self.open.items() if s in statuses
        )
        return (
            self._finished + sum(under_way),
            sum(status.evaluations for status in statuses.values()),
            sum(status.replayed for status in statuses.values()),
        )


def _last_step_cost(job: Job) -> float:
    """In runs, roughly."""
    cost = 0.0 if job.is_analysed else ANALYSIS_COST * job.pair.runs
    if job.advice:
        budget = job.advice.budget
        cost += DEFAULT_RUNS[1] if budget is None else budget / job.pair.generations / job.pair.population
    return cost + BIAS_RUNS * job.tests_bias


def _submit_all(divisions: list[Division], pool: Pool | None) -> list[Failure]:
    finished: queue.Queue[tuple[Step, PrefectFuture[Any]]] = queue.Queue()
    tally = _Tally()
    open_steps: Counter[tuple[str, str]] = Counter()
    failures: dict[tuple[str, str], Failure] = {}

    def submit(job: Job, piece: range | None, runs: float) -> float:
        interrupts.heed()
        step, cost = Step(job, piece, pool), runs * job.pair.generations * job.pair.population
        work.submit(step).add_done_callback(lambda future: finished.put((step, future)))
        tally.open[step] = cost
        open_steps[job.pair.names] += 1
        return cost

    total = 0.0
    for division in divisions:
        job, analysis = division.job, _last_step_cost(division.job)
        if not division.pieces:
            total += submit(job, None, division.left + analysis)
        else:
            total += sum(submit(job, piece, len(piece)) for piece in division.pieces)
            total += analysis * job.pair.generations * job.pair.population

    done = 0
    with progress(total * (1 - 1e-9)) as advance:

        def show() -> None:
            work_done, evaluations, replayed = tally.now()
            state = f"{done} of {count(len(divisions), 'pair')}"
            state += f", {count(evaluations, 'evaluation')}" if evaluations else ""
            state += f" ({replayed:,} kept from before)" if replayed else ""
            state += ", still analysing" * tally.is_overdue
            advance(work_done, replayed, state, tally.bests.words, not tally.is_overdue)

        while open_steps.total():
            interrupts.heed()
            try:
                step, future = finished.get(timeout=POLL_SECONDS)
            except queue.Empty:
                show()
                continue
            tally.finish(step)
            names = step.job.pair.names
            open_steps[names] -= 1
            if error := _error_of(future):
                if _is_fatal(error):
                    raise error
                failures[names] = Failure(*names, str(error) or repr(error), isinstance(error, InputError))
            if not open_steps[names] and step.piece and names not in failures:
                submit(step.job, None, _last_step_cost(step.job))
            done += not open_steps[names]
            show()
    return [failures[names] for names in sorted(failures)]


def _error_of(future: PrefectFuture[Any]) -> Exception | None:
    try:
        future.result()
    except Exception as error:
        return error
    return None
