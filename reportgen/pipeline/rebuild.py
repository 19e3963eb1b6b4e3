"""Making the warehouse again from the store."""

import dataclasses
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import duckdb

from reportgen.core.errors import InputError
from reportgen.core.runs import Names, pair_label
from reportgen.core.words import count, listing
from reportgen.pipeline.damage import damage, lost_results, note_damage
from reportgen.pipeline.publishing import Say, fill, write_blank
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
from reportgen.store.heading import Failure
from reportgen.store.manifest import read_manifests
from reportgen.store.results import Analysed, has_results, keep, sweep
from reportgen.store.trajectories import is_readable, names_in
from reportgen.topics.registry import schema
from reportgen.warehouse.connection import DamagedWarehouse, copy_database
from reportgen.warehouse.draft import changed_copy, drafting
from reportgen.warehouse.own_work import copy_what_is_readable, is_sound
from reportgen.warehouse.writers import without_writers


def rebuild(
    folder: Folder, say: Say, directions: Mapping[Names, bool] | None = None
) -> tuple[int, list[Failure]]:
    """Returns the number of pairs, and the damage. `directions` says which imported pairs are maximised."""
    if not folder.holds_runs:
        raise InputError(f"{folder.trajectories}: there are no stored runs to rebuild from. Check --out.")
    with suppress(DamagedWarehouse):
        check_writable(folder)
    check_store(folder)
    with folder.writing():
        with without_writers(folder.warehouse):
            found = lost_results(folder)
        if folder.warehouse.exists():
            adopt_what_is_readable(folder, found)
        recover(folder, say)
        _turn(folder, directions or {})
        renew_pairs(folder, say)
        failures = damage(folder, found)
        note_damage(folder, failures)
        failures += _rewrite(folder, say)
        sweep(folder)
        build_site(folder, afresh=True, say=say)
        manifests = read_manifests(folder)
        if strays := _undescribed(folder) - manifests.keys():
            say(
                f"The runs of {count(len(strays), 'pair')} from a study, such as {pair_label(min(strays))}, "
                "are stored, but not what they were made with. "
                "Run that study with this --out before you prune: it reuses them."
            )
        return sum(bool(m.files) and has_results(folder, m) for m in manifests.values()), failures


def _rewrite(folder: Folder, say: Say) -> list[Failure]:
    """In a copy of the old warehouse, so that what a user made in it stays. Returns what could not."""
    if not folder.warehouse.exists():
        _draft(folder, say, write_blank)
        return []
    backup = folder.unused("warehouse-before-rebuild", ".duckdb")
    copy_database(folder.warehouse, backup)
    say(f"The old warehouse is kept as {backup}. Delete it when you like.")
    lost: list[str] = []

    def copy_readable(draft: Path) -> None:
        copy_database(folder.warehouse, damaged := draft.with_suffix(".damaged"))
        with changed_copy(None, draft) as connection:
            emptied = copy_what_is_readable(damaged, connection)
        lost.extend(".".join(table) for table in emptied if table[0] != "main" or table[1] not in schema())

    if is_sound(folder.warehouse):
        _draft(folder, say, None)
        return []
    try:
        _draft(folder, say, copy_readable)
    except (duckdb.Error, DamagedWarehouse):
        _draft(folder, say, write_blank)
        say(f"It cannot be read. If you had tables of your own, only {backup} has what is left of them.")
        return []
    message = f"The rows of your {listing(lost, len(lost))} could not be carried over from {backup}."
    return [Failure(None, None, message)] if lost else []


def _draft(folder: Folder, say: Say, start: Callable[[Path], object] | None) -> None:
    with drafting(folder, start) as connection:
        fill(connection, folder, say, afresh=True)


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
