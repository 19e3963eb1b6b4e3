"""Deleting stored runs, when asked to."""

import dataclasses
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from reportgen.core.runs import Names
from reportgen.pipeline.damage import damage
from reportgen.pipeline.publishing import Say, publish
from reportgen.pipeline.salvage import imported_directories
from reportgen.pipeline.stored import Stored, check_held
from reportgen.pipeline.update import refresh_site
from reportgen.pipeline.upgrade import check_writable, upgraded
from reportgen.store.experiments import CONCLUSIONS, Shelf
from reportgen.store.folder import Folder
from reportgen.store.heading import write_heading
from reportgen.store.manifest import read_manifests, write_manifest
from reportgen.store.trajectories import is_intact
from reportgen.warehouse.connection import check_present

# The whole of each name that we give, so that a user's file or copy beside them is never taken for ours.
_PAIR_FOLDER = re.compile(r"[a-z0-9-]+-([0-9a-f]{16}|recorded-[0-9a-f]{8})")
_RUNS = re.compile(r"(runs-\d{5,}-\d{5,}|run-[-\d]\d{4,}-[0-9a-f]{16,})-[0-9a-f]{8}\.(parquet|damaged)")
_EXPERIMENT = re.compile("|".join([*CONCLUSIONS, "runs-[0-9a-f]{16}"]))


@dataclass(frozen=True)
class Pruning:
    pairs: list[Names]
    files: list[Path]
    size: int


def prune(
    folder: Folder, named: Sequence[Names], confirmed: bool, say: Say = lambda message: None
) -> Pruning:
    """The named pairs; or else pairs that the last study did not list, and files that no pair uses.

    Nothing is changed unless `confirmed`. An imported pair goes only when it is named.
    """
    check_present(folder.warehouse)
    check_writable(folder)
    with upgraded(folder, say) if confirmed else folder.writing() as found:
        stored = Stored.of(folder)
        pruning = _choose(folder, stored, named)
        if confirmed:
            for failure in damage(folder, found or {}):
                say(failure.message)
            _delete(folder, stored, pruning, say)
            refresh_site(folder, say)
    return pruning


def _choose(folder: Folder, stored: Stored, named: Sequence[Names]) -> Pruning:
    check_held(folder, named, stored.pairs)
    unlisted = [
        names for names, m in stored.pairs.items() if names in stored.heading.unlisted and not m.imported
    ]
    pairs = list(dict.fromkeys(named)) or unlisted
    staying = [manifest for names, manifest in stored.pairs.items() if names not in pairs]
    used = {
        manifest.path(folder, name) for manifest in staying for name in (*manifest.files, *manifest.spare)
    }
    # A pair that left the report with its source keeps the files that no one has looked at.
    left_report = [manifest for manifest in read_manifests(folder).values() if not manifest.files]
    used |= {manifest.path(folder, name) for manifest in left_report for name in manifest.spare}
    if named:
        homes = {stored.pairs[names].path(folder).parent for names in named}
    else:
        # Imported runs that nothing describes may be someone's only copy.
        described = {
            m.path(folder).parent for m in (*stored.pairs.values(), *read_manifests(folder).values())
        }
        homes = set(folder.trajectories.glob("*/*")) - (set(imported_directories(folder)) - described)
    homes = {home for home in homes if _PAIR_FOLDER.fullmatch(home.name)}
    ours = {path for home in homes for path in _stored_runs(home)}
    if not named and any(m.imported and not all(map(is_intact, m.paths(folder))) for m in staying):
        # An earlier reading may be all that is left of a damaged run.
        ours = {path for path in ours if path.name.startswith("runs-")}
    left = homes - {manifest.path(folder).parent for manifest in staying}
    shelves = (Shelf.beside(folder, home.relative_to(folder.root).as_posix()) for home in left)
    files = sorted(ours - used) + sorted(path for shelf in shelves for path in _experiments(shelf))
    return Pruning(pairs, files, sum(path.stat().st_size for path in files))


def _stored_runs(home: Path) -> list[Path]:
    return [path for path in home.glob("run*") if _RUNS.fullmatch(path.name) and path.is_file()]


def _experiments(shelf: Shelf) -> list[Path]:
    """Ours carry a digest of what they hold."""
    named = (path for path in shelf.path.glob("*.json") if _EXPERIMENT.fullmatch(path.stem))
    return [path for path in named if path.is_file() and shelf.read(path.stem) is not None]


def _delete(folder: Folder, stored: Stored, pruning: Pruning, say: Say) -> None:
    # A manifest without files marks the pair as gone, and the warehouse lets go of them before they vanish.
    for names in pruning.pairs:
        write_manifest(
            folder, dataclasses.replace(stored.pairs[names], files=(), spare=(), origins={}, results="")
        )
    if pruning.pairs:
        unlisted = stored.heading.unlisted.difference(pruning.pairs)
        write_heading(folder, dataclasses.replace(stored.heading, unlisted=unlisted))
        publish(folder, say)
    shutil.rmtree(folder.pending, ignore_errors=True)
    for path in pruning.files:
        path.unlink()
    marks = [manifest.path(folder) for manifest in read_manifests(folder).values() if not manifest.files]
    emptied = [path for path in marks if not _stored_runs(path.parent)]
    for path in emptied:
        path.unlink()
    for path in (*pruning.files, *emptied):
        with suppress(OSError):  # a folder that still holds something stays
            path.parent.rmdir()
            path.parent.parent.rmdir()
