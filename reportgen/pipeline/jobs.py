"""The work on one pair of a study. Every step can be repeated, and keeps what it has finished."""

import re
import shutil
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from reportgen.core.errors import ObjectiveError
from reportgen.core.names import digest
from reportgen.core.objective import Objective
from reportgen.core.runs import Run, pair_label
from reportgen.core.study import AnalysisSettings, Pair
from reportgen.core.threads import one_thread
from reportgen.core.words import count
from reportgen.optimise.engines import optimise, pieces
from reportgen.pipeline import identity
from reportgen.pipeline.experiments.advising import Wish, try_advice
from reportgen.pipeline.experiments.bias import measure_bias
from reportgen.pipeline.experiments.trials import Trials
from reportgen.pipeline.outputs import logging_outputs, with_outputs
from reportgen.pipeline.renewal import renew
from reportgen.pipeline.samples import Sample
from reportgen.pipeline.spending import spending_notice
from reportgen.pipeline.status import Reporter
from reportgen.problems.build import build_objective
from reportgen.problems.journal import Journal
from reportgen.problems.measured import OutputLog
from reportgen.problems.own import UsersObjective
from reportgen.problems.supervised import Helpers, StartAgain, Supervised
from reportgen.store.error_log import logging_errors
from reportgen.store.experiments import Shelf
from reportgen.store.folder import Folder
from reportgen.store.manifest import Manifest
from reportgen.store.memo import FileMemo
from reportgen.store.results import Analysed, load, read_pending, write_pending
from reportgen.store.trajectories import StoredRuns, as_stored, footer, read_runs, result_names, write_runs
from reportgen.topics.registry import PAIR_TOPICS

# torch, pycma and the user's modules keep global state, so a process does one step at a time.
_ONE_AT_A_TIME = threading.Lock()
MOST_AT_HAND = 130_000_000  # bytes of solutions that stay in memory for the analysis
T = TypeVar("T")


@dataclass(frozen=True)
class Job:
    pair: Pair
    settings: AnalysisSettings
    folder: Folder
    command: str
    study_text: str
    outdated: Manifest | None = None  # of these very runs, if only some of its topics are to be renewed
    advice: Wish | None = None  # if that is to be tested
    tests_bias: bool = False
    is_analysed: bool = False  # so only those two remain: in `result`, or else in the store under `outdated`
    unchecked: Sample | None = None  # stored values that the objective must give before anything is reused

    @property
    def shelf(self) -> Shelf:
        return Shelf.beside(self.folder, self.directory.relative_to(self.folder.root).as_posix())

    @property
    def directory(self) -> Path:
        return self.folder.root / identity.directory(self.pair)

    @property
    def result(self) -> Path:
        versions = [(topic.name, topic.version) for topic in PAIR_TOPICS]
        return (
            self.folder.pending / f"{digest([identity.result_key(self.pair, self.settings), versions])}.zip"
        )

    @property
    def journals(self) -> Path:
        return self.folder.state / "journals" / digest(self.pair.names)

    def journal(self, label: str, log: OutputLog | None = None) -> Journal:
        """By the problem alone, so that evaluations outlast a change of `time_limit` or `on_error`."""
        problem = self.pair.problem
        path = self.journals / f"{identity.problem_key(problem)}-{label}.jsonl"
        return Journal(path, f"{problem.on_error} {problem.time_limit}", log)

    def status(self, piece: range | None) -> Path:
        return self.folder.scratch / f"status-{digest([self.pair.names, piece and piece.start])}.json"

    def stored(self) -> dict[Path, range]:
        matches = (
            (path, re.match(r"runs-(\d+)-(\d+)-", path.name))
            for path in sorted(self.directory.glob("*.parquet"))
        )
        return {path: range(int(match[1]), int(match[2]) + 1) for path, match in matches if match}

    def files(self) -> dict[Path, range]:
        """Stored files that hold only wanted runs, and none of them twice."""
        chosen, end = {}, 0
        for path, numbers in sorted(self.stored().items(), key=lambda item: (item[1].start, -item[1].stop)):
            if end <= numbers.start and numbers.stop <= self.pair.runs:
                chosen[path], end = numbers, numbers.stop
        return chosen

    def missing(self) -> list[range]:
        """The pieces still to be optimised."""
        held = {number for numbers in self.stored().values() for number in numbers}
        return pieces(self.pair, [number for number in range(self.pair.runs) if number not in held])


def do_step(job: Job, piece: range | None, helpers: Helpers | None = None) -> None:
    """Optimise one piece; or, for None, all that is missing, and analyse and test the pair."""
    with _ONE_AT_A_TIME, one_thread(), logging_errors(job.folder.error_log):
        if job.unchecked and job.unchecked.is_outdated(job.pair.problem, helpers):
            raise ObjectiveError(
                "the objective no longer returns the stored runs' values, and failed when it was first "
                "checked. Run the command again; or, if it works only on a cluster, use another --out."
            )
        step = _Step(job, build_objective(job.pair.problem), helpers, Reporter(job.status(piece)))
        for numbers in job.missing() if piece is None else [piece]:
            if numbers not in job.stored().values():
                _optimise(step, numbers)
        if piece is None and not job.is_analysed:
            _analyse(step)
        if piece is None:
            _experiment(step)


@dataclass(frozen=True)
class _Step:
    job: Job
    objective: Objective
    helpers: Helpers | None
    reporter: Reporter
    at_hand: dict[Path, list[Run]] = field(default_factory=dict)  # a small pair's runs, just written

    def supervise(
        self,
        label: str,
        work: Callable[[Objective], T],
        width: int | None = None,
        log: OutputLog | None = None,
    ) -> tuple[T, Supervised | None]:
        """Do `work` with the objective, under supervision if that is the user's."""
        if not isinstance(self.objective, UsersObjective):
            done = work(self.objective)
            self.reporter.save()
            return done, None
        problem, helpers, self.objective.log = self.job.pair.problem, self.helpers, log
        helpers = logging_outputs(helpers, log) if helpers and log else helpers
        while True:
            journal = self.job.journal(label, log)
            watched = Supervised(problem, self.objective, journal, helpers, self.reporter.advance, width)
            try:
                return work(watched), watched
            except StartAgain:
                width = watched.width
            finally:
                self.reporter.save()

    def tell_skipped(self, watched: Supervised | None, where: str) -> None:
        if watched and watched.skipped:
            self.reporter.say(
                f"{pair_label(self.job.pair.names)}: skipped {count(watched.skipped, 'evaluation')} "
                f"in {where}. The first: {watched.first_skipped}"
            )


def run_label(numbers: range) -> str:
    return f"runs-{numbers.start:05d}-{numbers.stop - 1:05d}"


def runs_footer(pair: Pair, watched: Supervised | None, log: OutputLog) -> dict[str, Any]:
    about: dict[str, Any] = {"versions": identity.engine_versions(pair)}
    if watched:
        about["problem_key"] = identity.problem_key(pair.problem)
    if watched and watched.pace.is_slow:
        about["seconds"] = watched.pace.seconds
    if watched and watched.constraint_names:
        about["constraint_names"] = watched.constraint_names
    if log.names:
        about["result_names"] = log.names
    return about


def _optimise(step: _Step, numbers: range) -> None:
    job, label, log = step.job, run_label(numbers), OutputLog()
    runs, watched = step.supervise(
        label,
        lambda objective: optimise(job.pair, step.reporter.watching(objective, job.pair.problem), numbers),
        log=log,
    )
    if watched and watched.skipped == watched.pace.rows:
        job.journal(label).discard()  # the cause may lie outside the code, and be mended there
        raise ObjectiveError(
            f"all {watched.skipped:,} evaluations failed. The first: {watched.first_skipped}"
        )
    runs = with_outputs(runs, log, job.pair.problem)
    path = write_runs(job.directory, label, job.pair.names, runs, runs_footer(job.pair, watched, log))
    if len(runs) == job.pair.runs and sum(run.x.nbytes for run in runs) <= MOST_AT_HAND:
        step.at_hand[path] = list(map(as_stored, runs))
    job.journal(label).discard()
    step.tell_skipped(
        watched, f"runs {numbers[0]}-{numbers[-1]}" if len(numbers) > 1 else f"run {numbers[0]}"
    )


def _copy_out_wanted_runs(job: Job) -> None:
    """When fewer runs are wanted than a file holds, they get a file of their own, and that one stays."""
    for path, numbers in job.stored().items():
        held = {number for chosen in job.files().values() for number in chosen}
        for part in pieces(job.pair, [n for n in numbers if n < job.pair.runs and n not in held]):
            runs = [run for run in read_runs(path) if run.number in part]
            about = {key: value for key, value in footer(path).items() if key != "runs"}
            write_runs(job.directory, run_label(part), job.pair.names, runs, about)


def manifest_of(job: Job, objective: Objective, paths: list[Path]) -> Manifest:
    pair, problem = job.pair, job.pair.problem
    about = footer(paths[0])
    made = identity.versions(identity.ANALYSIS_LIBRARIES) | about["versions"]
    named = tuple(about.get("constraint_names", objective.constraint_names))
    return Manifest(
        algorithm=pair.algorithm.name,
        problem=problem.name,
        directory=job.directory.relative_to(job.folder.root).as_posix(),
        files=tuple(path.name for path in paths),
        variables=problem.variables,
        maximise=problem.maximise,
        imported=False,
        runs=pair.runs,
        length=pair.generations,
        settings=job.settings,
        provenance=identity.provenance(pair, job.settings)
        | {"versions": made, "command": job.command, "study": job.study_text},
        has_objective=True,
        optimum=objective.optimum,
        fitness_name=problem.fitness_name,
        constraint_names=named[: len(problem.limits)] + problem.constraint_names
        if problem.constraint_names
        else named,
        result_names=result_names(paths) if problem.code else (),
        limits=problem.limits,
        units=problem.units,
        objectives=problem.objectives,
        is_slow="seconds" in about,
    )


def _analyse(step: _Step) -> None:
    job, objective = step.job, step.objective
    _copy_out_wanted_runs(job)
    problem, paths = job.pair.problem, list(job.files())
    manifest, about = manifest_of(job, objective, paths), footer(paths[0])
    old = load(job.folder, job.outdated) if job.outdated else Analysed(manifest, {})
    at_hand = step.at_hand.pop(paths[0], None)
    runs: Iterable[Run] = at_hand or StoredRuns(paths)
    workers = step.helpers.count if step.helpers else 1
    if manifest.is_slow and (notice := spending_notice(old.manifest, runs, about["seconds"], workers)):
        step.reporter.say(notice)
    constraints = next(iter(runs)).constraints if job.pair.problem.code else None
    width = None if constraints is None else objective.objectives + 1 + constraints.shape[1]
    memo = FileMemo(job.folder.scratch / identity.problem_key(problem)) if problem.code else None
    analysed, watched = step.supervise("analysis", lambda objective: renew(old, runs, objective, memo), width)
    write_pending(job.result, analysed)
    shutil.rmtree(job.journals, ignore_errors=True)
    step.tell_skipped(watched, "the analysis")


def _experiment(step: _Step) -> None:
    job = step.job
    if job.tests_bias and job.shelf.read("bias") is None:
        job.shelf.write("bias", measure_bias(job.pair))
    if job.advice:
        stored = None if job.result.exists() else job.outdated
        analysed = load(job.folder, stored) if stored else read_pending(job.result)
        trials = Trials(job.pair, job.shelf, lambda label, work: step.supervise(label, work)[0])
        try_advice(analysed, trials, job.advice, step.reporter.say)
        shutil.rmtree(job.journals, ignore_errors=True)
