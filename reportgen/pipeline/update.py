"""Bringing an output folder up to date: with a study, or with recorded runs."""

import dataclasses
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from reportgen.core.errors import InputError
from reportgen.core.runs import Recording
from reportgen.core.study import RecordedSource, Study
from reportgen.pipeline.importing import Import, import_recordings
from reportgen.pipeline.jobs import Job
from reportgen.pipeline.plan import check_code, make_plan
from reportgen.pipeline.stored import Stored, pair_label
from reportgen.site.build import build_site
from reportgen.store.folder import Folder
from reportgen.store.trajectories import is_intact
from reportgen.warehouse.publish import Failure, Names, Update, publish

Say = Callable[[str], None]
Execute = Callable[[list[Job]], list[Failure]]


@dataclass(frozen=True)
class Outcome:
    computed: tuple[Names, ...] = ()
    failures: tuple[Failure, ...] = ()
    site_built: bool = False


def update_study(study: Study, folder: Folder, execute: Execute, say: Say) -> Outcome:
    """`execute` is called only if a pair needs optimising or analysing."""
    with folder.writing():
        stored = Stored.of(folder)
        plan = make_plan(study, folder, stored)
        check_code(plan.jobs)
        for notice in (*study.notices, *plan.notices):
            say(notice)
        results, failures = _import_sources(study, folder, stored, say)
        failures += _damaged_imports(stored, results)
        failures += execute(plan.jobs) if plan.jobs else []
        failed = {(failure.algorithm, failure.problem) for failure in failures}
        results |= {
            job.pair.names: job.result for job in (*plan.analysed, *plan.jobs) if job.pair.names not in failed
        }
        listed = [pair.names for pair in study.pairs]
        was_listed = {
            names for names, row in stored.pairs.items() if row["listed"] and row["engine"] != "recorded"
        }
        shown = [failure.for_publishing() for failure in failures]
        is_same = (
            stored.title == study.title
            and set(stored.failures) == set(shown)
            and was_listed == stored.pairs.keys() & listed
        )
        if results or (stored.pairs and not is_same):
            say("Writing the warehouse.")
            publish(folder, Update(results, title=study.title, listed=listed, failures=shown))
        return Outcome(tuple(results), tuple(failures), refresh_site(folder, say))


def add_recordings(
    recordings: Sequence[Recording], folder: Folder, how: Import, say: Say, with_site: bool = True
) -> Outcome:
    with folder.writing():
        results = import_recordings(folder, Stored.of(folder), recordings, how)
        if results:
            publish(folder, Update(results))
        return Outcome(tuple(results), (), with_site and refresh_site(folder, say))


def refresh_site(folder: Folder, say: Say) -> bool:
    """Build the site unless it already shows the warehouse as it is."""
    revision = Stored.of(folder).revision
    if revision is None or revision == folder.site_revision():
        return False
    say("Building the site.")
    build_site(folder)
    return True


def _import_sources(
    study: Study, folder: Folder, stored: Stored, say: Say
) -> tuple[dict[Names, Path], list[Failure]]:
    """A source that cannot be read fails alone, so that an unattended report stays fresh."""
    results: dict[Names, Path] = {}
    failures: list[Failure] = []
    taken = {pair.names for pair in study.pairs}
    command = shlex.join(["reportgen", "run", Path(study.source).name])
    how = Import(study.analysis, command, on_clash="add", from_study=True)
    for source in study.recorded:
        try:
            recordings = _read_source(source, say)
            for names in taken & {(recording.algorithm, recording.problem) for recording in recordings}:
                raise InputError(
                    f"{study.source}: two entries give a pair named {pair_label(names)}. "
                    "Set 'algorithm' or 'problem' in the [[recorded]] entry."
                )
            taken |= {(recording.algorithm, recording.problem) for recording in recordings}
            imported = import_recordings(folder, stored, recordings, how)
        except InputError as error:
            failures.append(Failure(None, None, str(error), is_bad_input=True))
            continue
        results |= imported
        for recording in recordings:
            if (recording.algorithm, recording.problem) in imported:
                say(understood(recording))
    return results, failures


def _read_source(source: RecordedSource, say: Say) -> list[Recording]:
    from reportgen.read.sources import read_paths

    waiting = [
        path for path in source.paths if path.is_dir() and all(p.name[0] == "." for p in path.iterdir())
    ]
    for path in waiting:
        say(f"{path} holds no recorded runs yet.")
    source = dataclasses.replace(source, paths=tuple(path for path in source.paths if path not in waiting))
    return read_paths(source.paths, source.options) if source.paths else []


def _damaged_imports(stored: Stored, renewed: dict[Names, Path]) -> list[Failure]:
    return [
        Failure(*names, f"{path.name} is damaged or missing. Restore it, or import that run again.")
        for names, row in stored.pairs.items()
        if row["engine"] == "recorded" and names not in renewed
        for path in stored.files[names]
        if not is_intact(path)
    ]


def understood(recording: Recording) -> str:
    return "\n  ".join([f"Read {pair_label((recording.algorithm, recording.problem))}:", *recording.notes])
