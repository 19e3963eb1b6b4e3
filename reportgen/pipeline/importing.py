"""Recorded runs into the output folder: stored and analysed."""

import dataclasses
import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from reportgen.core.errors import InputError
from reportgen.core.names import digest
from reportgen.core.objective import Objective
from reportgen.core.runs import Coverage, Names, Recording, Run, pair_label
from reportgen.core.shell import command_line
from reportgen.core.study import AnalysisSettings
from reportgen.core.variables import is_permutation
from reportgen.core.words import listing
from reportgen.pipeline import identity
from reportgen.pipeline.merging import (
    as_order,
    common_constraints,
    common_variables,
    merge,
    numbered_after,
    recoded,
    reordered,
)
from reportgen.pipeline.renewal import needs_renewal
from reportgen.pipeline.spending import renew_imported
from reportgen.pipeline.stored import Stored
from reportgen.store.folder import Folder
from reportgen.store.manifest import Manifest, read_manifests
from reportgen.store.results import Analysed, has_results, keep, load
from reportgen.store.trajectories import StoredRuns, is_intact, write_runs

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
    analysed: dict[str, Analysed] = field(default_factory=dict)
    constrain: Callable[[Recording], Recording] | None = None  # for stored runs that join the new ones


def import_recordings(
    folder: Folder, stored: Stored, recordings: Sequence[Recording], how: Import
) -> list[Names]:
    """Returns the pairs that are new or have changed. The caller holds the folder."""
    merged = [_with_stored_runs(folder, stored, recording, how) for recording in recordings]
    for recording in merged:
        _check_size(recording)
    written: list[Path] = []
    try:
        found = [_analysed(folder, stored, recording, how, written) for recording in merged]
    except BaseException:
        for path in written:  # left without a manifest, they would be taken for runs to recover
            path.unlink()
        raise
    manifests = read_manifests(folder)
    return [keep(folder, new, manifests.get(new.manifest.names)).names for new in found if new]


def _analysed(
    folder: Folder, stored: Stored, recording: Recording, how: Import, written: list[Path]
) -> Analysed | None:
    """None if the folder already holds just this."""
    names = recording.algorithm, recording.problem
    files = [_store(folder, recording, run, written).name for run in recording.runs]
    about = [[dataclasses.astuple(v) for v in recording.variables], recording.maximise, recording.coverage]
    # Only what is set counts, which keeps the keys of format 1.
    flags = ("by_trial", "direction_assumed", "is_unordered", "settings_known")
    about += [flag for flag in flags if getattr(recording, flag)]
    about += filter(
        None, [list(recording.constraint_names), list(map(dataclasses.astuple, recording.objectives))]
    )
    runs_key, method = digest([names, files]), identity.analysis_identity(how.settings)
    key = digest([runs_key, about, recording.fitness_name, method, how.objective_key])
    objective, old = how.objective(recording) if how.objective else None, stored.pairs.get(names)
    if old and old.provenance["result_key"] == key:
        is_due = needs_renewal(old, objective is not None) or not has_results(folder, old)
        return renew_imported(load(folder, old), recording.runs, objective) if is_due else None
    manifest = Manifest(
        algorithm=recording.algorithm,
        problem=recording.problem,
        directory=str(identity.imported_directory(names)),
        files=tuple(files),
        spare=tuple(name for name in old.spare if name not in files) if old else (),
        variables=recording.variables,
        maximise=recording.maximise,
        imported=True,
        runs=len(recording.runs),
        length=max(run.generations for run in recording.runs),
        settings=how.settings,
        provenance=identity.imported_provenance(how.command, runs_key, key) | {"tool": recording.tool},
        has_objective=objective is not None and how.settings.extra_evaluations != 0,
        fitness_name=recording.fitness_name,
        coverage=recording.coverage,
        direction_assumed=recording.direction_assumed,
        is_unordered=recording.is_unordered,
        settings_known=recording.settings_known,
        by_trial=recording.by_trial,
        notes=recording.notes,
        constraint_names=recording.constraint_names,
        objectives=recording.objectives,
    )
    analysed = how.analysed.get(key) or renew_imported(Analysed(manifest, {}), recording.runs, objective)
    if objective:
        how.analysed[key] = analysed
    return dataclasses.replace(
        analysed, manifest=dataclasses.replace(manifest, topics=analysed.manifest.topics)
    )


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
    old = stored.pairs[names]
    taken = f"{folder.root} already holds {pair_label(names)}"
    replace, rename = "Use --on-clash replace", "name this pair with --algorithm or --problem"
    if how.from_study:
        replace = f"Delete that with `{command_line(['reportgen', 'prune', '--pair', *names, '--yes'])}`"
        rename = "set 'algorithm' or 'problem' in the [[recorded]] entry"
    if not old.imported:
        raise InputError(f"{taken}, from a study. Use another --out, or {rename}.")
    if on_clash == "replace":
        return recording
    variables = common_variables(old.variables, recording.variables)
    others = "other variables or items" if is_permutation(recording.variables) else "other variables"
    unlike = InputError(f"{taken}, with {others}. {replace}, or {rename}.")
    if variables is None:
        raise unlike

    def in_common(run: Run) -> Run:
        if not is_permutation(variables):
            return recoded(run, old.variables, variables)
        if (order := as_order(run, old.variables, variables[0].choices)) is None:
            raise unlike
        return order

    before, now = ([goal.name for goal in each.objectives] for each in (old, recording))
    if set(before) != set(now):
        held = f"the objectives {listing(before)}" if before else "one objective"
        raise InputError(f"{taken}, with {held}. {replace}, or {rename}.")
    stored_runs = StoredRuns(_intact_files(old.paths(folder), recording))
    old_runs = (reordered(run, before, now) for run in stored_runs)
    added, kept, has_news = merge(recording, map(in_common, old_runs))
    if not kept:
        return recording
    is_turned = (
        set(old.objectives) != set(recording.objectives) if now else recording.maximise != old.maximise
    )
    if is_turned and not old.direction_assumed:
        raise InputError(f"{taken}, optimised in the other direction. {replace}, or {rename}.")
    if has_news and on_clash == "error":
        raise InputError(
            f"{taken}, with other runs. Use --on-clash add to keep both sets, "
            "--on-clash replace to keep only the new one, "
            f"or {rename}. (In Python these are on_clash=, algorithm= and problem=.)"
        )
    earlier = dataclasses.replace(
        recording, variables=variables, runs=tuple(kept), constraint_names=old.constraint_names
    )
    earlier = how.constrain(earlier) if how.constrain else earlier
    kept, added, limits = common_constraints(
        earlier.runs, earlier.constraint_names, added, recording.constraint_names
    )
    runs = tuple(numbered_after(kept, added))
    notes = (*recording.notes, "The pair also holds runs from earlier imports.")
    coverage = max(recording.coverage, old.coverage, key=get_args(Coverage).index)
    by_trial = recording.by_trial and coverage == "full"
    return dataclasses.replace(
        recording,
        variables=variables,
        runs=runs,
        notes=notes,
        coverage=coverage,
        by_trial=by_trial,
        constraint_names=limits,
    )


def _intact_files(paths: list[Path], recording: Recording) -> list[Path]:
    """A damaged file may be passed over only if the recording holds its run."""
    damaged = [path for path in paths if not is_intact(path)]
    labels = tuple(_label(run) for run in recording.runs) if damaged else ()
    for path in damaged:
        if not path.name.startswith(labels):
            raise InputError(f"{path} is damaged or missing. Restore it, or import with --on-clash replace.")
    return [path for path in paths if path not in damaged]


def _label(run: Run) -> str:
    content = hashlib.blake2b(str(run.failed).encode(), digest_size=8)
    spent = np.arange(1, len(run.fitness) + 1) if run.evaluations is None else run.evaluations
    for values in (run.generation, run.x, run.fitness, spent, () if run.violation is None else run.violation):
        content.update(np.ascontiguousarray(values, np.float64).data)
    for extra in (run.trials, run.objectives):
        if extra is not None:
            content.update(np.ascontiguousarray(extra, np.float64).data)
    return f"run-{run.number:05d}-{content.hexdigest()}"


def _store(folder: Folder, recording: Recording, run: Run, written: list[Path]) -> Path:
    names, label = (recording.algorithm, recording.problem), _label(run)
    about: dict[str, object] = {
        "variables": [dataclasses.asdict(variable) for variable in recording.variables]
    }
    if run.constraints is not None:
        # After the plain label, so that a file with only their sum is still known as the same run's.
        content = hashlib.blake2b(digest(recording.constraint_names).encode(), digest_size=4)
        content.update(np.ascontiguousarray(run.constraints, np.float64).data)
        label += content.hexdigest()
        about["constraint_names"] = recording.constraint_names
    if recording.objectives:
        # In the label too, since a file is never rewritten and its footer must stay true.
        goals = [dataclasses.asdict(goal) for goal in recording.objectives]
        label += digest([goals, recording.direction_assumed])[:8]
        about |= {"objectives": goals, "direction_assumed": recording.direction_assumed}
    directory = folder.root / identity.imported_directory(names)
    for path in directory.glob(f"{label}-*.parquet"):
        if is_intact(path):
            return path
    is_repair = any(directory.glob(f"{label}-*.parquet"))
    path = write_runs(directory, label, names, [run], about)
    written += [] if is_repair else [path]
    return path
