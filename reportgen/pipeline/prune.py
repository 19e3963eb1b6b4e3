"""Deleting stored runs, when asked to."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from reportgen.core.errors import InputError, suggestion
from reportgen.pipeline.stored import Stored, pair_label
from reportgen.site.build import build_site
from reportgen.store.folder import Folder
from reportgen.warehouse.publish import Names, Update, publish


@dataclass(frozen=True)
class Pruning:
    pairs: list[Names]
    files: list[Path]
    size: int


def prune(folder: Folder, named: Sequence[Names], confirmed: bool) -> Pruning:
    """The named pairs; or else pairs that the last study did not list, and files that no pair uses.

    Nothing is deleted unless `confirmed`. An imported pair goes only when it is named.
    """
    if not folder.warehouse.is_file():
        raise InputError(f"{folder.warehouse}: there is no warehouse, so nothing to prune. Check --out.")
    with folder.writing():
        stored = Stored.of(folder)
        for names in set(named) - stored.pairs.keys():
            hint = suggestion(pair_label(names), map(pair_label, stored.pairs))
            raise InputError(f"{folder.root} holds no pair {pair_label(names)}. {hint}")
        pairs = list(named) or [names for names, row in stored.pairs.items() if not row["listed"]]
        used = {path for names, paths in stored.files.items() if names not in pairs for path in paths}
        ours = (
            path
            for kind in ("parquet", "damaged")
            for path in folder.trajectories.glob(f"*/*/run*-*-*-*.{kind}")
        )
        files = sorted(set(ours) - used)
        if named:
            homes = {path.parent for names in named for path in stored.files[names]}
            files = [path for path in files if path.parent in homes]
        pruning = Pruning(pairs, files, sum(path.stat().st_size for path in files))
        if confirmed:
            _delete(folder, pruning)
    return pruning


def _delete(folder: Folder, pruning: Pruning) -> None:
    # The warehouse lets go of the files before they vanish.
    if pruning.pairs:
        publish(folder, Update(removed=pruning.pairs))
        build_site(folder)
    shutil.rmtree(folder.pending, ignore_errors=True)
    for path in pruning.files:
        path.unlink()
        with suppress(OSError):  # a folder that still holds something stays
            path.parent.rmdir()
            path.parent.parent.rmdir()
