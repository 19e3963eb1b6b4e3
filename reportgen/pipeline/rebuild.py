"""Making the warehouse again from the store."""

import dataclasses
from collections.abc import Mapping
from contextlib import suppress

from reportgen.core.errors import InputError
from reportgen.core.runs import Names, pair_label
from reportgen.core.words import count
from reportgen.pipeline.publishing import Say, publish
from reportgen.pipeline.stored import check_held
from reportgen.pipeline.upgrade import (
    adopt_what_is_readable,
    check_store,
    check_writable,
    recover,
    renew_pairs,
)
from reportgen.site.build import build_site
from reportgen.store.folder import Folder
from reportgen.store.manifest import read_manifests
from reportgen.store.results import Analysed, has_results, keep
from reportgen.store.trajectories import is_readable, names_in
from reportgen.warehouse.connection import DamagedWarehouse, copy_database


def rebuild(folder: Folder, say: Say, directions: Mapping[Names, bool] | None = None) -> int:
    """Returns the number of pairs. `directions` says of imported pairs whether they are maximised."""
    if not folder.holds_runs:
        raise InputError(f"{folder.trajectories}: there are no stored runs to rebuild from. Check --out.")
    with suppress(DamagedWarehouse):
        check_writable(folder)
    check_store(folder)
    with folder.writing():
        if folder.warehouse.exists():
            adopt_what_is_readable(folder)
        recover(folder, say)
        _turn(folder, directions or {})
        renew_pairs(folder, say)
        if folder.warehouse.exists():
            copy_database(folder.warehouse, folder.replaced_warehouse)
            say(f"The old warehouse is kept as {folder.replaced_warehouse}. Delete it when you like.")
        publish(folder, say, afresh=True)
        build_site(folder, afresh=True)
        manifests = read_manifests(folder)
        if strays := _undescribed(folder) - manifests.keys():
            say(
                f"The runs of {count(len(strays), 'pair')} from a study, such as {pair_label(min(strays))}, "
                "are stored, but not what they were made with. "
                "Run that study with this --out before you prune: it reuses them."
            )
        return sum(bool(m.files) and has_results(folder, m) for m in manifests.values())


def _turn(folder: Folder, directions: Mapping[Names, bool]) -> None:
    manifests = {names: manifest for names, manifest in read_manifests(folder).items() if manifest.files}
    check_held(folder, directions, manifests)
    for names in directions:
        if manifests[names].objectives:
            raise InputError(
                f"{pair_label(names)} has several objectives. To change a direction, import its runs "
                "again with --objectives, as in cost:min,lift:max."
            )
        if not manifests[names].direction_assumed:
            raise InputError(
                f"The direction of {pair_label(names)} was not assumed. To change it, "
                + ("import its runs again." if manifests[names].imported else "edit its study.")
            )
    for names, maximise in directions.items():
        turned = dataclasses.replace(manifests[names], maximise=maximise, direction_assumed=False, topics={})
        keep(folder, Analysed(turned, {}), manifests[names])


def _undescribed(folder: Folder) -> set[Names]:
    files = {path.parent: path for path in folder.trajectories.glob("*/*/runs-*.parquet")}
    return {names_in(path) for path in files.values() if is_readable(path)}
