"""Recorded runs into the output folder: stored and analysed."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from reportgen.core.errors import InputError
from reportgen.core.grids import with_step_checked
from reportgen.core.names import digest
from reportgen.core.objective import Evaluation, Objective
from reportgen.core.runs import Coverage, Names, Recording, Run, pair_label
from reportgen.core.shell import command_line
from reportgen.core.study import AnalysisSettings
from reportgen.core.variables import as_stored, is_permutation
from reportgen.core.words import count, listing
from reportgen.pipeline import identity
from reportgen.pipeline.experiments.advising import stored_findings
from reportgen.pipeline.merging import (
    as_order,
    common_constraints,
    common_variables,
    numbered_after,
    recoded,
    relabelled,
    reordered,
    with_results,
)
from reportgen.pipeline.origins import Held, Sources, is_gone, located, runs_by_file
from reportgen.pipeline.publishing import Say, publish
from reportgen.pipeline.renewal import needs_renewal
from reportgen.pipeline.run_files import file_prefixes, store_runs
from reportgen.pipeline.samples import LEAST_SOLUTIONS, Holdings, sample_of
from reportgen.pipeline.spending import renew_imported
from reportgen.pipeline.stored import Stored
from reportgen.pipeline.succession import Succession, succeed
from reportgen.problems.sameness import has_changed
from reportgen.read.output_limits import with_limits
from reportgen.store.folder import Folder
from reportgen.store.manifest import Manifest, read_manifests, write_manifest
from reportgen.store.results import Analysed, has_results, keep, load
from reportgen.store.trajectories import is_intact

OnClash = Literal["error", "add", "replace"]
JOINED = "The pair also holds runs from earlier imports."
MAX_CENTROID_VALUES = 100_000_000


@dataclass(frozen=True)
class Import:
    settings: AnalysisSettings
    command: str
    on_clash: OnClash = "error"
    objective: Callable[[Recording], Objective] | None = None
    objective_key: str | None = None
    study_folder: Path | None = None  # of the study file, for its [[recorded]] entries
    # By result key, so that publishing to a second folder spends no evaluations.
    analysed: dict[str, Analysed] = field(default_factory=dict)
    constrain: Callable[[Recording], Recording] | None = None  # for stored runs that join the new ones
    say: Say = lambda message: None  # is told what changed

    @property
    def is_adding(self) -> bool:
        """Whether the user has said that these are further runs."""
        return self.on_clash == "add" and self.study_folder is None


def import_recordings(
    folder: Folder, stored: Stored, recordings: Sequence[Recording], how: Import
) -> list[Names]:
    """Returns the pairs that are new or have changed. The caller holds the folder, and publishes those."""
    recordings = [located(recording, folder, how.study_folder) for recording in recordings]
    pairs = dict(stored.pairs)
    for new in recordings:
        if old := pairs.get((new.algorithm, new.problem)):
            variables = tuple(relabelled(variable, new.variables) for variable in old.variables)
            pairs[old.names] = dataclasses.replace(old, variables=variables)
    sources = Sources(folder, pairs, recordings, how.is_adding)
    vanished = sources.vanished()
    news = [
        f"{Path(now).name} was {Path(old).name} when it was last read."
        for old, now in sources.renamed.items()
        if Path(old).name != Path(now).name
    ]
    news += [
        f"{pair_label(names)} now goes by its file's new name."
        if all(sources.held[names].manifest.origins[name].file in sources.renamed for name in files)
        else f"{pair_label(names)}: left out {count(sources.held[names].count(files), 'run')} that no source "
        "gives under this name any more. What was left out stays on disk until `reportgen prune --yes`."
        for names, files in vanished.items()
    ]
    staying = {
        names: [name for name in held.manifest.files if name not in vanished.get(names, ())]
        for names, held in sources.held.items()
    }
    due: dict[Names, tuple[Recording, Import]] = {}
    for recording in recordings:
        names = recording.algorithm, recording.problem
        if names in stored.pairs:
            recording, changes = _with_stored_runs(
                folder, sources.held.get(names), staying.get(names, []), recording, how
            )
            news += [f"{pair_label(names)}: {' '.join(changes)}"] if changes else []
        _check_size(recording)
        due[names] = recording, how
    for names in [names for names in vanished if names not in due and staying[names]]:
        due[names] = _remainder(sources.held[names], staying[names])
    paths = (path for names in due.keys() & stored.pairs.keys() for path in stored.pairs[names].paths(folder))
    damaged = sorted(path for path in paths if not is_intact(path))
    written: list[Path] = []
    try:
        found = [_analysed(folder, stored, *each, written) for each in due.values()]
    except BaseException:
        for path in written:  # left without a manifest, they would be taken for runs to recover
            path.unlink()
        raise
    # The other pairs go first: after a crash between the two, a renamed file would no longer be new.
    for names, held in sources.held.items():
        if names not in due and not staying[names]:
            write_manifest(folder, dataclasses.replace(held.manifest, files=(), origins={}, results=""))
        elif names not in due and held.origins != held.manifest.origins:
            write_manifest(folder, dataclasses.replace(held.manifest, origins=held.origins))
    changed = _kept(folder, found[::-1])[::-1]
    if vanished and not changed:
        publish(folder, how.say)
    news += [f"{path.name} was damaged or missing, and is restored." for path in filter(is_intact, damaged)]
    for message in news:
        how.say(message)
    return changed


def _kept(folder: Folder, found: Sequence[Analysed | Manifest]) -> list[Names]:
    manifests, changed = read_manifests(folder), []
    for new in found:
        if isinstance(new, Analysed):
            changed.append(keep(folder, new, manifests.get(new.manifest.names)).names)
        elif new != manifests.get(new.names):
            write_manifest(folder, new)
    return changed


def _remainder(held: Held, files: Sequence[str]) -> tuple[Recording, Import]:
    """What other sources gave a pair. This reading's objective and settings are not that pair's."""
    _refuse_damaged(held, held.damaged(files))
    benchmark = held.manifest.provenance.get("benchmark")
    rest = dataclasses.replace(held.recording(files), booleans=held.manifest.booleans, benchmark=benchmark)
    how = Import(held.manifest.settings, held.manifest.provenance["command"])
    return dataclasses.replace(rest, notes=("The pair holds runs from earlier imports.",)), how


def _has_other_objective(folder: Folder, old: Manifest, objective: Objective | None, how: Import) -> bool:
    """The same code may return other values than it did, as when its data has changed."""
    if objective is None or not old.has_objective or old.provenance["result_key"] in how.analysed:
        return False
    if any(getattr(finding, "reason", None) == "mismatch" for finding in stored_findings(load(folder, old))):
        return True  # it did not give the recorded values then, and may now
    if (sample := sample_of(Holdings(set(old.paths(folder))), objective.objectives)) is None:
        return False
    few = slice(LEAST_SOLUTIONS)  # its speed is unknown
    return has_changed(objective, sample.x[few], Evaluation(sample.values.fitness[few]), repeats=4)


def _analysed(
    folder: Folder, stored: Stored, recording: Recording, how: Import, written: list[Path]
) -> Analysed | Manifest:
    """Only the manifest if the report already shows just this."""
    names = recording.algorithm, recording.problem
    objective, old = how.objective(recording) if how.objective else None, stored.pairs.get(names)
    recording = with_limits(recording)
    sources = store_runs(folder, recording, written)
    files, origins = list(sources), {name: origin for name, origin in sources.items() if origin}
    variables = [tuple(dataclasses.asdict(v, dict_factory=as_stored).values()) for v in recording.variables]
    about = [variables, recording.maximise, recording.coverage]
    # Only what is set counts, which keeps the keys of format 1.
    flags = ("by_trial", "direction_assumed", "is_unordered", "settings_known")
    about += [flag for flag in flags if getattr(recording, flag)]
    about += filter(
        None, [list(recording.constraint_names), list(map(dataclasses.astuple, recording.objectives))]
    )
    about += filter(None, [{v.name: v.variation for v in recording.variables if v.variation}])
    about += [["booleans", *recording.booleans]] if recording.booleans else []
    readings = ("data", "result_names", "contexts", "folds", "cost", "baseline", "benchmark", "units")
    about += [[name, read] for name in readings if (read := getattr(recording, name))]
    about += map(dataclasses.astuple, recording.limits)
    runs_key, method = digest([names, files]), identity.analysis_identity(how.settings)
    key = digest([runs_key, about, recording.fitness_name, method, how.objective_key])
    if old and old.provenance["result_key"] == key and not _has_other_objective(folder, old, objective, how):
        # Of several sources, the notes describe the one that last changed the runs.
        told = old if JOINED in recording.notes else recording
        same = dataclasses.replace(old, origins=origins, notes=told.notes, reading=told.reading)
        if needs_renewal(old, objective is not None) or not has_results(folder, old):
            return renew_imported(load(folder, same), recording.runs, objective)
        return same if (same.notes, same.reading) == (old.notes, old.reading) else load(folder, same)
    manifest = Manifest(
        algorithm=recording.algorithm,
        problem=recording.problem,
        directory=str(identity.imported_directory(names)),
        files=tuple(files),
        origins=origins,
        spare=tuple(name for name in old.spare if name not in files) if old else (),
        variables=recording.variables,
        maximise=recording.maximise,
        imported=True,
        runs=len(recording.runs),
        length=max(run.generations for run in recording.runs),
        settings=how.settings,
        provenance=identity.imported_provenance(how.command, runs_key, key)
        | {"tool": recording.tool}
        | ({"benchmark": recording.benchmark} if recording.benchmark else {}),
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
        booleans=recording.booleans,
        data=recording.data,
        result_names=recording.result_names,
        contexts=recording.contexts,
        folds=recording.folds,
        cost=recording.cost,
        baseline=recording.baseline,
        reading=recording.reading,
        limits=recording.limits,
        units=recording.units,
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


def _with_stored_runs(
    folder: Folder, held: Held | None, files: Sequence[str], recording: Recording, how: Import
) -> tuple[Recording, list[str]]:
    """The pair as it is to be stored, and what has changed."""
    names = recording.algorithm, recording.problem
    taken = f"{folder.root} already holds {pair_label(names)}"
    replace, rename = "Use --on-clash replace", "name this pair with --algorithm or --problem"
    if how.study_folder:
        prune = ["reportgen", "prune", "--pair", *names, "--yes", "--out", str(folder.root)]
        replace = f"Delete that with `{command_line(prune)}`"
        rename = "set 'algorithm' or 'problem' in the [[recorded]] entry"
    if held is None:
        raise InputError(f"{taken}, from a study. Use another --out, or {rename}.")
    if how.on_clash != "replace":
        _refuse_damaged(held, _irreplaceable(held, held.damaged(files), recording))
    old = held.recording(files)
    found = succeed(old, recording, how.is_adding, may_join=how.on_clash == "add")
    if not found.kept:
        return recording, found.changes
    others = count(len(found.kept), "stored run")
    if how.on_clash == "replace":
        return recording, [
            f"Replaced {others}. What was replaced stays on disk until `reportgen prune --yes`."
        ]
    joined = _joined(old, recording, found, how, taken, f"{replace}, or {rename}.")
    if found.has_strangers and how.on_clash == "error":
        raise InputError(
            f"{taken}, with other runs. Use --on-clash add to keep both sets, "
            "--on-clash replace to keep only the new one, "
            f"or {rename}. (In Python these are on_clash=, algorithm= and problem=.)"
        )
    remedy = f"{replace}, and run the study again" if how.study_folder else replace
    doubt = f"The pair also holds {others} from earlier imports. To keep only what was just read: {remedy}."
    # Runs without an origin may be earlier copies, which only the user can tell.
    is_first_look = not held.manifest.origins
    has_orphans = any(is_gone(run.origin, folder) for run in found.kept)
    is_worth_saying = is_first_look or (not how.is_adding and (has_orphans or bool(found.changes)))
    return joined, [*found.changes, *([doubt] if is_worth_saying else [])]


def _joined(
    old: Recording, recording: Recording, found: Succession, how: Import, taken: str, remedy: str
) -> Recording:
    variables = common_variables(old.variables, recording.variables)
    others = "other variables or items" if is_permutation(recording.variables) else "other variables"
    unlike = InputError(f"{taken}, with {others}. {remedy}")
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
        raise InputError(f"{taken}, with {held}. {remedy}")
    kept = [in_common(reordered(run, before, now)) for run in found.kept]
    is_turned = (
        set(old.objectives) != set(recording.objectives) if now else recording.maximise != old.maximise
    )
    if is_turned and not old.direction_assumed:
        raise InputError(f"{taken}, optimised in the other direction. {remedy}")
    earlier = dataclasses.replace(
        recording, variables=variables, runs=tuple(kept), constraint_names=old.constraint_names
    )
    earlier = how.constrain(earlier) if how.constrain else earlier
    kept, added, limits = common_constraints(
        earlier.runs, earlier.constraint_names, found.read, recording.constraint_names
    )
    earlier_results = old.result_names if any(run.results is not None for run in kept) else ()
    results = tuple(dict.fromkeys((*recording.result_names, *earlier_results)))
    kept = with_results(kept, old.result_names, results)
    runs = tuple(numbered_after(kept, with_results(added, recording.result_names, results)))
    checked = tuple(with_step_checked(v, (run.x[:, j] for run in runs)) for j, v in enumerate(variables))
    notes = (*recording.notes, JOINED)
    coverage = max(recording.coverage, old.coverage, key=get_args(Coverage).index)
    by_trial = recording.by_trial and coverage == "full"
    return dataclasses.replace(
        recording,
        variables=checked,
        runs=runs,
        notes=notes,
        coverage=coverage,
        by_trial=by_trial,
        constraint_names=limits,
        result_names=results,
        contexts=tuple(dict.fromkeys((*recording.contexts, *old.contexts))),
        folds=recording.folds if recording.folds == old.folds else (),
        cost=recording.cost or (old.cost if old.cost in results else None),
        baseline=_renumbered_baseline(recording, runs) or _renumbered_baseline(old, runs),
    )


def _renumbered_baseline(source: Recording, runs: Sequence[Run]) -> tuple[int, int] | None:
    """Joining may give its run another number, or replace it."""
    if source.baseline is None:
        return None
    number, trial = source.baseline
    held = [run.fitness for run in source.runs if run.number == number]
    return next(((run.number, trial) for run in runs if held and run.fitness is held[0]), None)


def _irreplaceable(held: Held, damaged: Sequence[str], recording: Recording) -> list[str]:
    """A damaged file may be passed over only if the recording holds its run, or comes from its source."""
    labels = file_prefixes(recording) if damaged else ()
    read_again = {name for file in runs_by_file(recording) for name in held.stored_from(file)}
    return [name for name in damaged if name not in read_again and not name.startswith(labels)]


def _refuse_damaged(held: Held, damaged: Sequence[str]) -> None:
    if damaged:
        path = held.manifest.path(held.folder, damaged[0])
        raise InputError(f"{path} is damaged or missing. Restore it, or import with --on-clash replace.")
