"""Finds the stored runs that came from the files now being read, wherever those have moved."""

import functools
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reportgen.core.runs import Names, Origin, Recording, Run
from reportgen.pipeline.likeness import Likeness
from reportgen.pipeline.run_files import stored_runs
from reportgen.read.output_limits import without_limits
from reportgen.store.folder import Folder
from reportgen.store.manifest import Manifest
from reportgen.store.trajectories import footer, is_intact

ALMOST_NOTHING = 0.1  # a file that shares no more with its earlier self is another experiment
MOST = 2 / 3  # shared by runs that have only their rows to show that they are the same


def located(recording: Recording, folder: Folder, study_folder: Path | None) -> Recording:
    """With its files' relative paths, by which they are known once the whole project has moved."""
    relative = functools.cache(_relative)

    def placed(origin: Origin | None) -> Origin:
        if origin is None or not origin.file:
            return Origin()
        from_study = relative(origin.file, study_folder) if study_folder else ""
        return replace(origin, from_report=relative(origin.file, folder.root), from_study=from_study)

    return replace(recording, runs=tuple(replace(run, origin=placed(run.origin)) for run in recording.runs))


def _relative(file: str, start: Path) -> str:
    try:
        return Path(os.path.relpath(file, start.resolve())).as_posix()
    except ValueError:  # on another drive
        return ""


def is_gone(origin: Origin | None, folder: Folder) -> bool:
    """Whether it was a file that no longer exists."""
    if origin is None or not origin.file:
        return False
    beside = [folder.root / origin.from_report] if origin.from_report else []
    return not any(map(os.path.exists, [Path(origin.file), *beside]))


def file_of(run: Run) -> str:
    return run.origin.file if run.origin else ""


def runs_by_file(recording: Recording) -> dict[str, list[int]]:
    found = defaultdict(list)
    for index, run in enumerate(recording.runs):
        if file := file_of(run):
            found[file].append(index)
    return found


def is_same_experiment(likeness: Likeness, olds: Sequence[int], news: Sequence[int], adding: bool) -> bool:
    """For runs of one file. Other results for the same solutions correct them, unless the user is adding."""
    if likeness.share(olds, news) > ALMOST_NOTHING:
        return True
    may_correct = not adding or likeness.old.fitness_name != likeness.new.fitness_name
    return may_correct and likeness.has_same_variables and likeness.share(olds, news, True) > MOST


@dataclass
class Held:
    """An imported pair. Its origins are brought up to date as its files are recognised."""

    folder: Folder
    manifest: Manifest
    origins: dict[str, Origin]  # by the name of the stored file

    def damaged(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if not is_intact(self.manifest.path(self.folder, name))]

    def count(self, names: Sequence[str]) -> int:
        """The runs in these files. A damaged one counts as one."""
        paths = (self.manifest.path(self.folder, name) for name in names)
        return sum(len(footer(path)["runs"]) if is_intact(path) else 1 for path in paths)

    def recording(self, names: Sequence[str]) -> Recording:
        """The runs in those of these stored files that are whole."""
        old, damaged = self.manifest, self.damaged(names)
        runs = tuple(
            run
            for name in names
            if name not in damaged
            for run in stored_runs(old.path(self.folder, name), self.origins.get(name))
        )
        stored = Recording(
            *old.names,
            old.variables,
            runs,
            maximise=old.maximise,
            coverage=old.coverage,
            fitness_name=old.fitness_name,
            by_trial=old.by_trial,
            direction_assumed=old.direction_assumed,
            is_unordered=old.is_unordered,
            settings_known=old.settings_known,
            tool=old.provenance.get("tool"),
            notes=old.notes,
            constraint_names=old.constraint_names,
            objectives=old.objectives,
            data=old.data,
            result_names=old.result_names,
            contexts=old.contexts,
            folds=old.folds,
            cost=old.cost,
            baseline=old.baseline,
            reading=old.reading,
            limits=old.limits,
            units=dict(old.units),
        )
        return without_limits(stored)

    def stored_from(self, file: str) -> list[str]:
        return [name for name, origin in self.origins.items() if origin.file == file]


class Sources:
    """The files of one reading, and what the folder holds of them."""

    def __init__(
        self, folder: Folder, pairs: Mapping[Names, Manifest], recordings: Sequence[Recording], adding: bool
    ) -> None:
        self._folder, self._adding = folder, adding
        self.held = {names: Held(folder, m, dict(m.origins)) for names, m in pairs.items() if m.imported}
        self._read: dict[str, list[Recording]] = defaultdict(list)
        self._places: dict[str, Origin] = {}
        for recording in recordings:
            for file, indices in runs_by_file(recording).items():
                runs = tuple(recording.runs[index] for index in indices)
                self._read[file].append(replace(recording, runs=runs))
                self._places[file] = runs[0].origin or Origin()
        self.renamed: dict[str, str] = {}  # each earlier path's present one
        self._follow_moves()
        self._follow_renames()

    def vanished(self) -> dict[Names, list[str]]:
        """The stored files of studies that their source no longer holds, or holds under a new name."""
        found: dict[Names, list[str]] = defaultdict(list)
        for file, recordings in self._read.items():
            studies = {run.origin.study for each in recordings for run in each.runs if run.origin}
            pairs = {(each.algorithm, each.problem) for each in recordings}
            missing = [
                (held, name)
                for names, held in self.held.items()
                if names not in pairs
                for name in held.stored_from(file)
                if held.origins[name].naming == self._places[file].naming
                and (
                    held.origins[name].study not in studies
                    or held.manifest.origins[name].file in self.renamed
                )
            ]
            is_same = bool(missing) and any(
                is_same_experiment(each, *_all_runs(each), self._adding)
                for each in self._compared(file, file)
            )
            for held, name in missing:
                if is_same:
                    found[held.manifest.names].append(name)
                else:
                    held.origins[name] = Origin()
        return found

    def _follow_moves(self) -> None:
        by_report = {place.from_report: file for file, place in self._places.items() if place.from_report}
        by_study = {place.from_study: file for file, place in self._places.items() if place.from_study}
        for held in self.held.values():
            for name, origin in held.origins.items():
                moved = by_study.get(origin.from_study) or by_report.get(origin.from_report)
                if file := origin.file if origin.file in self._places else moved:
                    held.origins[name] = self._moved(origin, file)

    def _follow_renames(self) -> None:
        origins = {origin.file: origin for held in self.held.values() for origin in held.origins.values()}
        unknown = [file for file in self._places if file not in origins]
        for earlier in [
            file for file, origin in origins.items() if unknown and is_gone(origin, self._folder)
        ]:
            for file in unknown:
                if any(map(self._is_renamed, self._compared(earlier, file, alike_only=True))):
                    self.renamed[earlier] = file
                    unknown.remove(file)
                    for held in self.held.values():
                        for name in held.stored_from(earlier):
                            held.origins[name] = self._moved(held.origins[name], file)
                    break

    def _is_renamed(self, likeness: Likeness) -> bool:
        olds, news = _all_runs(likeness)
        if self._adding:  # a file that differs may be another run, which adding never drops
            return all(any(likeness.has_grown(old, new) for new in news) for old in olds)
        return likeness.share(olds, news) > MOST

    def _moved(self, origin: Origin, file: str) -> Origin:
        place = self._places[file]
        from_study = place.from_study or (origin.from_study if origin.file == file else "")
        return replace(origin, file=file, from_report=place.from_report, from_study=from_study)

    def _compared(self, earlier: str, file: str, alike_only: bool = False) -> Iterator[Likeness]:
        """Each pair's stored runs from one file, with each pair's new runs from another."""
        for held in self.held.values():
            names = {variable.name for variable in held.manifest.variables}
            stored = held.stored_from(earlier)
            wanted = [
                new
                for new in (self._read[file] if stored else ())
                if not alike_only or names & {variable.name for variable in new.variables}
            ]
            if wanted and (old := held.recording(stored)).runs:
                yield from (Likeness(old, new) for new in wanted)


def _all_runs(likeness: Likeness) -> tuple[range, range]:
    return range(len(likeness.old.runs)), range(len(likeness.new.runs))
