"""The files that hold imported runs, which are named by their content."""

import dataclasses
import hashlib
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.names import digest
from reportgen.core.runs import Origin, Recording, Run
from reportgen.core.variables import as_stored
from reportgen.pipeline import identity
from reportgen.store.folder import Folder
from reportgen.store.trajectories import footer, is_bare_result, is_intact, read_runs, write_runs


def store_runs(folder: Folder, recording: Recording, written: list[Path]) -> dict[str, Origin | None]:
    """Each file's name, with where its first run came from. New files are added to `written`."""
    return {_store(folder, recording, runs, written).name: runs[0].origin for runs in _by_file(recording)}


def stored_runs(path: Path, origin: Origin | None) -> Iterator[Run]:
    """Each with its own origin, given the file's."""
    labels = footer(path).get("run_labels")
    for place, run in enumerate(read_runs(path)):
        own = dataclasses.replace(origin, run=labels[place]) if labels and origin and origin.file else origin
        yield dataclasses.replace(run, origin=own)


def file_prefixes(recording: Recording) -> tuple[str, ...]:
    """A file whose name starts with one of these holds nothing that the recording lacks."""
    packed = (_packed_label(runs) for runs in _by_file(recording) if len(runs) > 1)
    return (*map(_label, recording.runs), *packed)


def _by_file(recording: Recording) -> Iterator[list[Run]]:
    """A run has a file to itself, but the final results that one source gives a pair share one."""

    def kind(run: Run) -> object:
        if recording.data != "final_results" or not is_bare_result(run):
            return object()
        source = run.origin and vars(run.origin) | {"run": ""}
        return source, run.trials is None, run.results is None

    return (list(runs) for _, runs in itertools.groupby(recording.runs, kind))


def _packed_label(runs: Sequence[Run]) -> str:
    return f"run-{runs[0].number:05d}-{digest(list(map(_label, runs)))}"


def _label(run: Run) -> str:
    content = hashlib.blake2b(str(run.failed).encode(), digest_size=8)
    spent = np.arange(1, len(run.fitness) + 1) if run.evaluations is None else run.evaluations
    for values in (run.generation, run.x, run.fitness, spent, () if run.violation is None else run.violation):
        content.update(np.ascontiguousarray(values, np.float64).data)
    for extra in (run.trials, run.objectives):
        if extra is not None:
            content.update(np.ascontiguousarray(extra, np.float64).data)
    return f"run-{run.number:05d}-{content.hexdigest()}"


def _named_digest(names: tuple[str, ...], values: Floats) -> str:
    content = hashlib.blake2b(digest(names).encode(), digest_size=4)
    content.update(np.ascontiguousarray(values, np.float64).data)
    return content.hexdigest()


def _described(recording: Recording, run: Run) -> tuple[str, dict[str, object]]:
    """The start of its file's name, and its footer."""
    label = _label(run)
    about: dict[str, object] = {
        "variables": [
            dataclasses.asdict(variable, dict_factory=as_stored) for variable in recording.variables
        ]
    }
    if run.constraints is not None:
        # After the plain label, so that a file with only their sum is still known as the same run's.
        label += _named_digest(recording.constraint_names, run.constraints)
        about["constraint_names"] = recording.constraint_names
    if recording.objectives:
        # In the label too, since a file is never rewritten and its footer must stay true.
        goals = [dataclasses.asdict(goal) for goal in recording.objectives]
        label += digest([goals, recording.direction_assumed])[:8]
        about |= {"objectives": goals, "direction_assumed": recording.direction_assumed}
    label += digest(run.trial_names)[:8] if run.trial_names else ""
    if run.results is not None:
        label += _named_digest(recording.result_names, run.results)
        about["result_names"] = recording.result_names
    if recording.contexts:
        label += digest(recording.contexts)[:8]
        about["contexts"] = recording.contexts
    label += "" if run.seeds is None else digest(run.seeds.tolist())[:8]
    if curves := run.curves:
        points = np.column_stack([curves.trial, curves.step, curves.value])
        label += _named_digest((digest(list(curves.pruned.items())),), points)
    label += digest([run.stop, run.budget])[:8] if run.stop or run.budget else ""
    return label, about


def _store(folder: Folder, recording: Recording, runs: Sequence[Run], written: list[Path]) -> Path:
    names, (label, about) = (recording.algorithm, recording.problem), _described(recording, runs[0])
    if len(runs) > 1:
        labels = [run.origin.run if run.origin else "" for run in runs]
        label = _packed_label(runs) + digest([labels, [_described(recording, run)[0] for run in runs]])[:8]
        about |= {"run_labels": labels, "data": recording.data}
    directory = folder.root / identity.imported_directory(names)
    for path in directory.glob(f"{label}-*.parquet"):
        if is_intact(path):
            return path
    is_repair = any(directory.glob(f"{label}-*.parquet"))
    path = write_runs(directory, label, names, runs, about)
    written += [] if is_repair else [path]
    return path
