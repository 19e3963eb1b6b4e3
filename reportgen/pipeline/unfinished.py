"""What a report can show of pairs that were interrupted, without another call of a user's objective."""

import dataclasses
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from reportgen.core.errors import ObjectiveError, StartOver
from reportgen.core.runs import Names, pair_label
from reportgen.core.words import count, listing
from reportgen.optimise.engines import optimise
from reportgen.pipeline.jobs import Job, manifest_of, run_label, runs_footer
from reportgen.pipeline.outputs import with_outputs
from reportgen.pipeline.renewal import renew
from reportgen.problems.build import build_objective
from reportgen.problems.measured import OutputLog
from reportgen.problems.own import UsersObjective
from reportgen.problems.supervised import Helpers, Supervised
from reportgen.store.folder import Folder
from reportgen.store.heading import Failure
from reportgen.store.manifest import as_unfinished, is_unfinished, read_manifests, write_manifest
from reportgen.store.results import Analysed, is_whole, keep
from reportgen.store.trajectories import StoredRuns, write_runs

MOST_SECONDS = 20  # after which no further pair is begun, since the user has asked to stop
LEAST_GENERATIONS = 2
MOST_NAMED = 6


def is_finished(job: Job) -> bool:
    """Its search and its analysis; advice may be left."""
    return not job.unchecked and (job.is_analysed or (is_whole(job.result) and not job.missing()))


def keep_unfinished(folder: Folder, jobs: Sequence[Job]) -> tuple[list[Names], list[Failure]]:
    """Returns the pairs that were stored in part, and what the report must say of all these jobs.

    A pair never gives way to a part of its successor. Runs that were cut short are shown only where their
    problem has no other pair, which they would seem to lose to.
    """
    manifests, deadline = read_manifests(folder), time.monotonic() + MOST_SECONDS
    held = {names: manifest for names, manifest in manifests.items() if manifest.files}
    whole = {names for names, manifest in held.items() if not is_unfinished(manifest.provenance)}
    open_jobs = [job for job in jobs if job.pair.names not in whole and not job.unchecked]
    states: dict[Names, str] = {}

    def store(part: Job, paths: list[Path], state: str) -> None:
        keep(folder, _analysed(part, paths), manifests.get(part.pair.names))
        states[part.pair.names] = state

    for job in open_jobs:
        if (runs := sum(map(len, job.files().values()))) and time.monotonic() < deadline:
            state = f"after {runs:,} of {count(job.pair.runs, 'run')}"
            store(_with(job, runs=runs), list(job.files()), state if job.missing() else "in its analysis")
    taken = {problem for _, problem in (*whole, *states)}
    replayed = [(_replayed_generations(job), job) for job in open_jobs if job.pair.problem.name not in taken]
    for generations, job in sorted(replayed, key=lambda each: -each[0]):
        is_due = generations >= LEAST_GENERATIONS and job.pair.problem.name not in taken
        if is_due and time.monotonic() < deadline and (part := _cut_short(job, generations)):
            state = f"after {generations:,} of {job.pair.generations:,} generations"
            state += f", in {part.pair.runs:,} of {job.pair.runs:,} runs" * (part.pair.runs < job.pair.runs)
            store(part, list(part.files()), state)
            taken.add(job.pair.problem.name)
    for names in [job.pair.names for job in jobs if job.pair.names in held.keys() - whole - states.keys()]:
        write_manifest(folder, dataclasses.replace(held[names], files=(), results=""))
    kept = list(states)
    states |= {job.pair.names: "and shows its earlier results" for job in jobs if job.pair.names in whole}
    failures = [_failure(names, f"was interrupted {state}") for names, state in states.items()]
    if absent := [pair_label(job.pair.names) for job in jobs if job.pair.names not in states]:
        left_out = f"{listing(absent, MOST_NAMED)} {'is' if len(absent) == 1 else 'are'} left out"
        failures.append(_failure((None, None), f"The study was interrupted, so {left_out}"))
    return kept, failures


def _failure(names: Names | tuple[None, None], message: str) -> Failure:
    return Failure(names[0], names[1], message, public=message)


def _with(job: Job, **changes: Any) -> Job:
    return dataclasses.replace(job, pair=dataclasses.replace(job.pair, **changes))


def _analysed(job: Job, paths: list[Path]) -> Analysed:
    objective = build_objective(job.pair.problem)
    manifest = manifest_of(job, objective, paths)
    manifest = dataclasses.replace(manifest, provenance=as_unfinished(manifest.provenance))
    return renew(Analysed(manifest, {}), StoredRuns(paths), None if job.pair.problem.code else objective)


class _NotInJournal(StartOver):
    """The search has come to where it was interrupted."""


def _refuse(*_: Any) -> NoReturn:
    raise _NotInJournal


def _first_runs(job: Job) -> range:
    """Those that advance together."""
    return job.missing()[0] if job.pair.engine == "batched" else range(1)


def _replaying(job: Job, advance: Callable[[int, bool], None], log: OutputLog | None = None) -> Supervised:
    objective, journal = build_objective(job.pair.problem), job.journal(run_label(job.missing()[0]), log)
    assert isinstance(objective, UsersObjective)
    return Supervised(job.pair.problem, objective, journal, Helpers(_refuse, 1, isolate=True), advance)


def _replayed_generations(job: Job) -> int:
    if not (job.pair.problem.code and job.journals.exists() and job.missing()):
        return 0
    rows: list[int] = []
    with suppress(StartOver, ObjectiveError):
        optimise(job.pair, _replaying(job, lambda number, _: rows.append(number)), _first_runs(job))
    return min(job.pair.generations, sum(rows) // (job.pair.population * len(_first_runs(job))))


def _cut_short(job: Job, generations: int) -> Job | None:
    """The job of so many generations, with its runs stored. None if it would have searched otherwise."""
    log = OutputLog()
    numbers, objective = _first_runs(job), _replaying(job, lambda *_: None, log)
    part = _with(job, generations=generations, runs=len(numbers))
    try:
        runs = optimise(part.pair, objective, numbers)
    except (StartOver, ObjectiveError):
        return None
    if objective.skipped == objective.pace.rows:
        return None
    if numbers not in part.stored().values():
        runs, about = with_outputs(runs, log, part.pair.problem), runs_footer(part.pair, objective, log)
        write_runs(part.directory, run_label(numbers), part.pair.names, runs, about)
    return part
