"""Making the warehouse show what the store holds."""

import uuid
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from reportgen.core.runs import Names
from reportgen.pipeline.adoption import held_pairs
from reportgen.pipeline.assembly import pair_tables
from reportgen.pipeline.damage import tells_of_damage
from reportgen.pipeline.history import Revision
from reportgen.pipeline.mean_ranks import write_friedman
from reportgen.pipeline.openings import write_openings
from reportgen.pipeline.problem_topics import renew_problems, stale_problems
from reportgen.present.cache import cache_folder, key_of, read_kept, write_kept
from reportgen.store.folder import FORMAT_VERSION, Folder, newer_release
from reportgen.store.heading import Heading, read_heading, write_heading
from reportgen.store.manifest import Manifest, read_manifests
from reportgen.store.results import has_results, load, sweep
from reportgen.topics.registry import RETIRED, TOPICS, schema
from reportgen.topics.study import tables as study
from reportgen.warehouse.arrow import replace_rows
from reportgen.warehouse.connection import Connection, fetch, temporary_folder, where_pair
from reportgen.warehouse.draft import (
    changed_copy,
    clear,
    define_solutions,
    delete_pairs,
    drafting,
    insert_pairs,
)
from reportgen.warehouse.own_work import keeping_added_columns
from reportgen.warehouse.upgrade import add_lacking, lacking, own_columns

Say = Callable[[str], None]


def refuse_newer(folder: Folder, stamps: list[tuple[str, int | None]]) -> None:
    versions = {topic.name: topic.version for topic in TOPICS}
    if any((stored or 0) > versions.get(name, 0) for name, stored in stamps if name not in RETIRED):
        raise newer_release(folder.root)


def has_current_shape(folder: Folder, connection: Connection) -> bool:
    """Whether today's pages can be made from it as it is."""
    if "topic_versions" in own_columns(connection):
        refuse_newer(
            folder, connection.execute("SELECT DISTINCT topic, version FROM topic_versions").fetchall()
        )
    return not lacking(connection, schema()) and not stale_problems(connection)


def unpublished(folder: Folder, connection: Connection, manifests: Mapping[Names, Manifest]) -> list[Names]:
    """The pairs for which the warehouse and the store differ."""
    held = {(row["algorithm"], row["problem"]): row["digest"] for row in fetch(connection, "FROM manifests")}
    present = set(held_pairs(connection))
    return sorted(
        names
        for names, manifest in manifests.items()
        if (held.get(names) != manifest.digest and has_results(folder, manifest))
        or (not manifest.files and names in present)
    )


def publish(folder: Folder, say: Say, is_upgrade: bool = False) -> None:
    """The caller holds the folder. An upgrade that alters no finding keeps the report's date."""
    with drafting(folder, None if folder.warehouse.exists() else write_blank) as connection:
        fill(connection, folder, say, is_upgrade)
    sweep(folder)


def fill(
    connection: Connection, folder: Folder, say: Say, is_upgrade: bool = False, afresh: bool = False
) -> None:
    """Bring a draft up to date. `afresh` trusts none of its rows that the store can give."""
    manifests, heading = read_manifests(folder), read_heading(folder) or Heading()
    write_heading(folder, heading)
    is_reshaped = bool(lacking(connection, schema()))
    if is_reshaped:
        for notice in add_lacking(connection, schema()):
            say(notice)
    held_failures = (row["message"] for row in fetch(connection, "SELECT message FROM failures"))
    if is_reshaped or any(map(tells_of_damage, held_failures)):
        # So that every pair fills the new tables, or takes in the files that have been restored.
        connection.execute("DELETE FROM manifests")
    with keeping_added_columns(connection, schema()):
        spared = _only_here(folder, connection, manifests) if afresh else []
        if afresh:
            clear(connection, schema(), spared)
        if is_reshaped or is_upgrade or afresh:
            study.write_published(connection)
        touched, present = unpublished(folder, connection, manifests), held_pairs(connection)
        revision = Revision(connection, folder, touched)
        delete_pairs(connection, schema(), [names for names in touched if names in present])
        kept = (manifests[names] for names in touched if manifests[names].files)
        insert_pairs(connection, (pair_tables(folder, load(folder, manifest)) for manifest in kept))
        relisted = _apply(connection, heading)
        problems = {problem for _, problem in (*touched, *relisted, *spared)}
        problems |= stale_problems(connection)
        renew_problems(connection, problems)
        connection.execute("BEGIN")
        study.write_highlights(connection)
        now = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
        has_changed = revision.record(now)
        _stamp(connection, heading, now, has_changed or not is_upgrade)
        connection.execute("COMMIT")
        write_openings(connection, problems)
        write_friedman(connection)
    is_doubted = any(tells_of_damage(failure.message) for failure in heading.failures)
    define_solutions(connection, folder, schema()["solutions"], is_doubted)


def _only_here(folder: Folder, connection: Connection, manifests: Mapping[Names, Manifest]) -> list[Names]:
    """The pairs whose results the store has lost, and could not take back."""
    return [
        names
        for names in held_pairs(connection)
        if (manifest := manifests.get(names)) and manifest.files and not has_results(folder, manifest)
    ]


def write_blank(target: Path) -> None:
    """With every table, since making them takes longer than filling them from a small log."""
    path = cache_folder() / key_of("warehouse")
    if (blank := read_kept(path)) is None:
        with ExitStack() as stack:
            draft = temporary_folder(stack) / "blank.duckdb"
            with changed_copy(None, draft) as connection:
                add_lacking(connection, schema())
                study.write_published(connection)
            write_kept(path, blank := draft.read_bytes())
    target.write_bytes(blank)


def _apply(connection: Connection, heading: Heading) -> list[Names]:
    """Returns the pairs that have left the study's list, or come back to it."""
    failures = sorted(heading.failures, key=str)
    replace_rows(
        connection,
        schema()["failures"],
        ({"algorithm": f.algorithm, "problem": f.problem, "message": f.message} for f in failures),
    )
    relisted = []
    for algorithm, problem, listed in connection.execute(
        "SELECT algorithm, problem, listed FROM pairs"
    ).fetchall():
        if listed == ((algorithm, problem) in heading.unlisted):
            connection.execute(f"UPDATE pairs SET listed = NOT listed WHERE {where_pair(algorithm, problem)}")
            relisted.append((algorithm, problem))
    return relisted


def _stamp(connection: Connection, heading: Heading, now: datetime, is_news: bool) -> None:
    (row,) = fetch(connection, "SELECT made_at, previous_made_at FROM meta") or [{"made_at": None}]
    if is_news or row["made_at"] is None:
        row = {"made_at": now, "previous_made_at": row["made_at"]}
    row |= {
        "format_version": FORMAT_VERSION,
        "reportgen_version": version("reportgen"),
        "title": heading.title,
        "against": heading.against,
        "revision": uuid.uuid4().hex,
    }
    replace_rows(connection, schema()["meta"], [row])
