"""Bringing a folder that an earlier release wrote, or a crash left, up to date before it is written to."""

import dataclasses
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from reportgen.core.errors import InputError
from reportgen.core.objective import Objective
from reportgen.core.runs import Names, pair_label
from reportgen.core.shell import command_line
from reportgen.core.study import ProblemSpec
from reportgen.core.words import count
from reportgen.pipeline import adoption
from reportgen.pipeline.damage import Losses, lost_results
from reportgen.pipeline.publishing import Say, has_current_shape, publish, refuse_newer, unpublished
from reportgen.pipeline.renewal import SUITES, needs_renewal, renew
from reportgen.pipeline.salvage import salvaged
from reportgen.problems.build import build_objective
from reportgen.store.experiments import Shelf
from reportgen.store.folder import Folder
from reportgen.store.heading import read_heading, write_heading
from reportgen.store.manifest import Manifest, read_manifests, write_manifest
from reportgen.store.results import Analysed, has_results, keep, load
from reportgen.store.trajectories import StoredRuns, is_intact
from reportgen.warehouse.connection import Connection, DamagedWarehouse, open_warehouse
from reportgen.warehouse.upgrade import own_columns


def check_writable(folder: Folder) -> None:
    """Refuse, before touching anything, a folder that is damaged, newer or not ours."""
    if folder.warehouse.exists():
        with open_warehouse(folder.warehouse) as connection:
            has_current_shape(folder, connection)
    check_store(folder)


def check_store(folder: Folder) -> None:
    folder.check_ours()
    for manifest in read_manifests(folder).values():
        refuse_newer(folder, [(name, stamp.version) for name, stamp in manifest.topics.items()])


@contextmanager
def upgraded(folder: Folder, say: Say, deferred: Collection[Names] = ()) -> Iterator[Losses]:
    """Hold the folder for writing. The caller itself renews the topics of the `deferred` pairs.

    Gives the files that were found lost, which may have been mended since.
    """
    check_writable(folder)
    with folder.writing():
        found = lost_results(folder)
        if folder.warehouse.exists():
            with open_warehouse(folder.warehouse) as connection:
                adopt(folder, connection, found)
        recover(folder, say)
        renew_pairs(folder, say, deferred)
        if _is_behind(folder):
            say("Bringing the warehouse up to date.")
            publish(folder, say, is_upgrade=True)
        yield found


def _is_behind(folder: Folder) -> bool:
    manifests = read_manifests(folder)
    if not folder.warehouse.exists():
        return any(manifest.files for manifest in manifests.values())
    with open_warehouse(folder.warehouse) as connection:
        return (
            not has_current_shape(folder, connection)
            or bool(unpublished(folder, connection, manifests))
            or adoption.held_heading(connection) != read_heading(folder)
        )


def adopt(
    folder: Folder,
    connection: Connection,
    found: dict[Path, Names],
    passing_over: tuple[type[Exception], ...] = (),
) -> None:
    """Put into the store whatever only the warehouse holds, and add to `found` what the store had lost."""
    manifests = read_manifests(folder)
    with suppress(*passing_over):
        if read_heading(folder) is None:
            write_heading(folder, adoption.held_heading(connection))
    for names in adoption.held_pairs(connection):
        old = manifests.get(names)
        if old and not old.files:
            continue
        with suppress(*passing_over):
            if not (old and has_results(folder, old)):
                manifests |= _adopt_results(folder, connection, names, old, passing_over)
            if not old and "manifests" in own_columns(connection):  # format 1 had none to lose
                found[manifests[names].path(folder)] = names
            if not old or old.experiments:
                _adopt_experiments(folder, connection, manifests[names], found)


def _adopt_results(
    folder: Folder,
    connection: Connection,
    names: Names,
    old: Manifest | None,
    passing_over: tuple[type[Exception], ...],
) -> dict[Names, Manifest]:
    held = adoption.held_manifest(connection, names)
    if old and old.provenance["result_key"] != held.provenance["result_key"]:
        return {}  # the store is ahead of the warehouse
    analysed = Analysed(old or held, {})
    with suppress(*passing_over):
        analysed = adoption.held_results(connection, old or held)
    return {names: keep(folder, analysed, old)}


def _adopt_experiments(
    folder: Folder, connection: Connection, manifest: Manifest, found: dict[Path, Names]
) -> None:
    shelf = Shelf.beside(folder, manifest.directory)
    if manifest.experiments and manifest.experiments == shelf.digest:
        return
    key = adoption.held_manifest(connection, manifest.names).provenance["trajectory_key"]
    if key != manifest.provenance["trajectory_key"]:
        return  # the warehouse's are about other runs
    held = adoption.held_conclusions(connection, manifest.names)
    for name in (name for name in held if shelf.read(name) is None):
        shelf.write(name, held[name])
        found.pop(shelf.path, None)
        found[shelf.file(name)] = manifest.names
    if held:
        write_manifest(folder, dataclasses.replace(manifest, experiments=shelf.digest))


def adopt_what_is_readable(folder: Folder, found: dict[Path, Names]) -> None:
    with suppress(DamagedWarehouse), open_warehouse(folder.warehouse) as connection, suppress(duckdb.Error):
        adopt(folder, connection, found, (duckdb.Error,))


def recover(folder: Folder, say: Say) -> None:
    for manifest in salvaged(folder, read_manifests(folder).keys()):
        say(f"Recovered {count(manifest.runs, 'imported run')} of {pair_label(manifest.names)}.")
        if manifest.direction_assumed:
            taken, other = ("maximised", "--minimise") if manifest.maximise else ("minimised", "--maximise")
            command = command_line(
                ["reportgen", "rebuild", other, *manifest.names, "--out", str(folder.root)]
            )
            say(f"  Its direction is lost, and is taken as {taken}. If that is wrong: {command}")
        write_manifest(folder, manifest)


def renew_pairs(folder: Folder, say: Say, deferred: Collection[Names] = ()) -> None:
    due = [
        manifest
        for names, manifest in sorted(read_manifests(folder).items())
        if manifest.files
        and names not in deferred
        and (
            needs_renewal(manifest, manifest.provenance.get("suite") in SUITES)
            or not has_results(folder, manifest)
        )
    ]
    if due:
        say(f"Bringing the analysis of {count(len(due), 'stored pair')} up to date.")
    for manifest in due:
        if damaged := [path for path in manifest.paths(folder) if not is_intact(path)]:
            say(f"{damaged[0]} is damaged or missing, so {pair_label(manifest.names)} stays as it is.")
            continue
        old = load(folder, manifest)
        new = renew(old, StoredRuns(manifest.paths(folder)), _built_in_objective(manifest))
        if new.manifest != old.manifest:
            keep(folder, new, manifest)
        if any(stamp.state != "done" for stamp in new.manifest.topics.values()):
            remedy = "Import its runs with the objective" if manifest.imported else "Run its study"
            say(f"Some results of {pair_label(manifest.names)} need its objective. {remedy} to renew them.")


def _built_in_objective(manifest: Manifest) -> Objective | None:
    """A user's code is never run unless the command names it."""
    made = manifest.provenance
    if made.get("suite") not in SUITES:
        return None
    problem = ProblemSpec(
        manifest.problem,
        made["suite"],
        made["function"],
        manifest.variables,
        manifest.maximise,
        made["instance"] or 0,
        made["settings"]["problem"],
    )
    try:
        return build_objective(problem)
    except (InputError, ImportError):  # its library is not installed here
        return None
