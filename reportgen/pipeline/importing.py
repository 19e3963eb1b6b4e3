"""Recorded runs into the output folder: stored, analysed and made ready to publish."""

import dataclasses
import hashlib
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from reportgen.analyse.pair import Subject, analyse
from reportgen.core.errors import InputError
from reportgen.core.names import digest, slug
from reportgen.core.objective import Objective
from reportgen.core.runs import Coverage, Recording, Run
from reportgen.core.study import AnalysisSettings
from reportgen.core.variables import Variable
from reportgen.pipeline import identity
from reportgen.pipeline.jobs import file_rows
from reportgen.pipeline.merging import common_variables, merge, numbered_after, recoded
from reportgen.pipeline.stored import Stored, pair_label
from reportgen.store.folder import Folder
from reportgen.store.results import write_tables
from reportgen.store.trajectories import StoredRuns, is_intact, write_runs
from reportgen.warehouse.connection import fetch, open_warehouse, where_pair
from reportgen.warehouse.publish import Names
from reportgen.warehouse.rows import pair_tables

OnClash = Literal["error", "add", "replace"]
MAX_CENTROID_VALUES = 100_000_000


@dataclass(frozen=True)
class Import:
    settings: AnalysisSettings
    command: str
    on_clash: OnClash = "error"
    objective: Callable[[Recording], Objective] | None = None
    objective_key: str | None = None
    from_study: bool = False
    # By result key, so that publishing to a second folder spends no evaluations.
    analysed: dict[str, dict[str, pa.Table]] = field(default_factory=dict)


def import_recordings(
    folder: Folder, stored: Stored, recordings: Sequence[Recording], how: Import
) -> dict[Names, Path]:
    """The result files of the pairs that are new or have changed. The caller holds the folder."""
    merged = [_with_stored_runs(folder, stored, recording, how) for recording in recordings]
    for recording in merged:
        _check_size(recording)
    results = {}
    for recording in merged:
        names = recording.algorithm, recording.problem
        paths = [_store(folder, recording, run) for run in recording.runs]
        about = [
            [dataclasses.astuple(v) for v in recording.variables],
            recording.maximise,
            recording.coverage,
        ]
        runs_key = digest([names, [path.name for path in paths]])
        key = digest(
            [
                runs_key,
                about,
                recording.fitness_name,
                identity.analysis_identity(how.settings),
                how.objective_key,
            ]
        )
        if names in stored.pairs and stored.pairs[names]["result_key"] == key:
            continue
        tables = how.analysed.get(key) or _analyse(folder, recording, paths, how, runs_key, key)
        if how.objective:
            how.analysed[key] = tables
        results[names] = folder.pending / f"{key}.zip"
        write_tables(results[names], tables)
    return results


def _check_size(recording: Recording) -> None:
    longest = max(run.generations for run in recording.runs)
    if len(recording.runs) * longest * (len(recording.variables) + 10) > MAX_CENTROID_VALUES:
        raise InputError(
            f"{pair_label((recording.algorithm, recording.problem))}: "
            f"{len(recording.runs):,} runs of up to {longest:,} generations are more than can be analysed. "
            "Group the rows into fewer generations with --population."
        )


def _with_stored_runs(folder: Folder, stored: Stored, recording: Recording, how: Import) -> Recording:
    names, on_clash = (recording.algorithm, recording.problem), how.on_clash
    if names not in stored.pairs:
        return recording
    taken = f"{folder.root} already holds {pair_label(names)}"
    replace, rename = "Use --on-clash replace", "name this pair with --algorithm or --problem"
    if how.from_study:
        replace = f"Delete that with `{shlex.join(['reportgen', 'prune', '--pair', *names, '--yes'])}`"
        rename = "set 'algorithm' or 'problem' in the [[recorded]] entry"
    if stored.pairs[names]["engine"] != "recorded":
        raise InputError(f"{taken}, from a study. Use another --out, or {rename}.")
    if on_clash == "replace":
        return recording
    old_variables = _stored_variables(folder, names)
    variables = common_variables(old_variables, recording.variables)
    if variables is None:
        raise InputError(f"{taken}, with other variables. {replace}, or {rename}.")
    old_runs = StoredRuns(_intact_files(stored.files[names], recording))
    added, kept, has_news = merge(recording, (recoded(run, old_variables, variables) for run in old_runs))
    if not kept:
        return recording
    if recording.maximise != stored.pairs[names]["maximise"]:
        raise InputError(f"{taken}, optimised in the other direction. {replace}, or {rename}.")
    if has_news and on_clash == "error":
        raise InputError(
            f"{taken}, with other runs. Use --on-clash add to keep both sets, "
            "--on-clash replace to keep only the new one, "
            f"or {rename}. (In Python these are on_clash=, algorithm= and problem=.)"
        )
    runs = tuple(numbered_after(kept, added))
    notes = (*recording.notes, "The pair also holds runs from earlier imports.")
    coverage = max(recording.coverage, stored.pairs[names]["coverage"], key=get_args(Coverage).index)
    return dataclasses.replace(recording, variables=variables, runs=runs, notes=notes, coverage=coverage)


def _intact_files(paths: list[Path], recording: Recording) -> list[Path]:
    """A damaged file may be passed over only if the recording holds its run."""
    damaged = [path for path in paths if not is_intact(path)]
    labels = tuple(_label(run) for run in recording.runs) if damaged else ()
    for path in damaged:
        if not path.name.startswith(labels):
            raise InputError(f"{path} is damaged or missing. Restore it, or import with --on-clash replace.")
    return [path for path in paths if path not in damaged]


def _stored_variables(folder: Folder, names: Names) -> list[Variable]:
    with open_warehouse(folder.warehouse) as connection:
        rows = fetch(connection, f"FROM variables WHERE {where_pair(*names)} ORDER BY position")
    return [
        Variable(
            r["variable"],
            r["kind"],
            r["lower_bound"],
            r["upper_bound"],
            tuple(r["choices"] or ()),
            r["log_scaled"],
            r["unit"],
        )
        for r in rows
    ]


def _label(run: Run) -> str:
    content = hashlib.blake2b(str(run.failed).encode(), digest_size=8)
    spent = np.arange(1, len(run.fitness) + 1) if run.evaluations is None else run.evaluations
    for values in (run.generation, run.x, run.fitness, spent, () if run.violation is None else run.violation):
        content.update(np.ascontiguousarray(values, np.float64).data)
    return f"run-{run.number:05d}-{content.hexdigest()}"


def _store(folder: Folder, recording: Recording, run: Run) -> Path:
    names, label = (recording.algorithm, recording.problem), _label(run)
    directory = folder.trajectories / slug(names[1]) / f"{slug(names[0])}-recorded-{digest(names)[:8]}"
    for path in directory.glob(f"{label}-*.parquet"):
        if is_intact(path):
            return path
    return write_runs(
        directory, label, names, [run], {"variables": [dataclasses.asdict(v) for v in recording.variables]}
    )


def _analyse(
    folder: Folder, recording: Recording, paths: list[Path], how: Import, runs_key: str, key: str
) -> dict[str, pa.Table]:
    subject = Subject(
        recording.runs,
        len(recording.runs),
        max(run.generations for run in recording.runs),
        recording.variables,
        recording.maximise,
        has_populations=recording.coverage == "full",
        objective=how.objective(recording) if how.objective else None,
    )
    record = {
        "engine": "recorded",
        "fitness_name": recording.fitness_name,
        "description": "",
        "settings": {"analysis": how.settings},
        "versions": identity.versions(identity.ANALYSIS_LIBRARIES),
        "command": how.command,
        "coverage": recording.coverage,
        "notes": recording.notes,
        "trajectory_key": runs_key,
        "result_key": key,
    }
    with threadpool_limits(1):
        analysis = analyse(subject, how.settings)
    return pair_tables(analysis, (recording.algorithm, recording.problem), record, file_rows(folder, paths))
