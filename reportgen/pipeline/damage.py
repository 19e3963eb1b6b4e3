"""Stored files that are damaged or missing, as failures for the terminal, the exit status and the page."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from reportgen.core.runs import Names, pair_label
from reportgen.core.words import listing
from reportgen.store.experiments import Shelf
from reportgen.store.folder import Folder
from reportgen.store.heading import Failure, Heading, read_heading, write_heading
from reportgen.store.manifest import Manifest, read_manifests
from reportgen.store.results import has_results
from reportgen.store.trajectories import is_intact

Losses = Mapping[Path, Names]  # each file, with its pair
_OPENING = "Damaged or missing: "
MOST_NAMED = 10  # of one pair's files


def lost_results(folder: Folder) -> dict[Path, Names]:
    """The files of results and of experiments, which the warehouse may be able to replace."""
    return {
        path: names
        for names, manifest in read_manifests(folder).items()
        if manifest.files
        for path in (*_lost_analysis(folder, manifest), *lost_experiments(folder, manifest))
    }


def _lost_analysis(folder: Folder, manifest: Manifest) -> list[Path]:
    is_lost = manifest.results and not has_results(folder, manifest)
    return [manifest.path(folder, manifest.results)] if is_lost else []


def lost_experiments(folder: Folder, manifest: Manifest) -> list[Path]:
    return Shelf.beside(folder, manifest.directory).lost(manifest.experiments)


def damage(folder: Folder, found: Losses, remade: Collection[Names] = ()) -> list[Failure]:
    """What is lost now, and what was `found` lost at the start. This command has `remade` some pairs."""
    failures, manifests, lost = [], read_manifests(folder), lost_results(folder)
    for names, manifest in sorted(manifests.items()):
        if not manifest.files:
            continue
        again = "import the runs again" if manifest.imported else "run the study again"
        mended = [
            path
            for path, owner in found.items()
            if owner == names and names not in remade and not lost.keys() & {path, *path.parents}
        ]
        cases = {
            f"The table solutions lacks those runs. Restore from a backup, or {again}.": [
                path for path in manifest.paths(folder) if not is_intact(path)
            ],
            f"Restore from a backup, or {again}.": _lost_analysis(folder, manifest),
            "Restore from a backup, or repeat the tests with reportgen advise.": lost_experiments(
                folder, manifest
            ),
            "This has been mended from what else the folder holds.": mended,
        }
        failures += [_failure(folder, names, paths, sequel) for sequel, paths in cases.items() if paths]
    return failures


def _failure(folder: Folder, names: Names, paths: Sequence[Path], sequel: str) -> Failure:
    files = listing((path.relative_to(folder.root).as_posix() for path in paths), MOST_NAMED)
    sentence = f"{_OPENING}{files}, of {pair_label(names)}. {sequel}"
    return Failure(None, None, sentence, public=sentence.removesuffix("."))  # the page ends it


def tells_of_damage(message: str) -> bool:
    return message.startswith(_OPENING)


def note_damage(folder: Folder, failures: Sequence[Failure]) -> bool:
    """Put these in the heading, in place of earlier damage. Returns whether that changed it."""
    old = read_heading(folder) or Heading()
    others = {failure for failure in old.failures if not tells_of_damage(failure.message)}
    new = dataclasses.replace(old, failures=frozenset(others | {f.for_publishing() for f in failures}))
    if new != old:
        write_heading(folder, new)
    return new != old
