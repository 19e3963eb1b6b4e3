"""Manifests and results for pairs that only the warehouse describes, as in every folder of format 1."""

import dataclasses
from pathlib import PurePosixPath

import pyarrow as pa

from reportgen.core.goals import Goal
from reportgen.core.outputs import OutputLimit
from reportgen.core.reading import LogColumn, Reading
from reportgen.core.runs import Names
from reportgen.core.variables import read_variable
from reportgen.pipeline.assembly import VARIABLE_COLUMNS
from reportgen.store.heading import Failure, Heading
from reportgen.store.manifest import Manifest, Stamp, read_settings
from reportgen.store.results import Analysed
from reportgen.topics.advice.changes.findings import Advice
from reportgen.topics.registry import PAIR_TOPICS, schema
from reportgen.warehouse.connection import Connection, Row, fetch, where_pair
from reportgen.warehouse.schema import literal
from reportgen.warehouse.upgrade import own_columns

FORMAT_1_TOPICS = (
    "progress",
    "path",
    "credit",
    "settling",
    "influence",
    "learning",
    "windows",
    "endings",
    "landscape",
)
_PROVENANCE = (
    *("engine", "kind", "suite", "function", "instance", "description", "population", "seed", "versions"),
    *("command", "study", "paper", "problem_key", "trajectory_key", "result_key"),
)


def _is_format_1(connection: Connection) -> bool:
    return "topic_versions" not in own_columns(connection)


def held_pairs(connection: Connection) -> list[Names]:
    rows = fetch(connection, "SELECT algorithm, problem FROM pairs ORDER BY problem, algorithm")
    return [(row["algorithm"], row["problem"]) for row in rows]


def held_heading(connection: Connection) -> Heading:
    (meta,) = fetch(connection, "FROM meta")
    unlisted = connection.execute("SELECT algorithm, problem FROM pairs WHERE NOT listed").fetchall()
    failures = (
        Failure(**row) for row in fetch(connection, "SELECT algorithm, problem, message FROM failures")
    )
    return Heading(meta["title"], frozenset(unlisted), frozenset(failures), meta.get("against"))


def held_manifest(connection: Connection, names: Names) -> Manifest:
    """Without its topics."""
    where = where_pair(*names)
    (pair,) = fetch(connection, f"FROM pairs WHERE {where}")
    paths = [
        PurePosixPath(row["path"])
        for row in fetch(connection, f"SELECT path FROM trajectory_files WHERE {where} ORDER BY path")
    ]
    variables = (
        {name: row.get(column) for name, column in VARIABLE_COLUMNS.items()}
        | {"choices": () if row["kind"] == "binary" else row["choices"] or ()}
        for row in fetch(connection, f"FROM variables WHERE {where} ORDER BY position")
    )
    settings, imported = read_settings(pair["settings"].pop("analysis")), pair["engine"] == "recorded"
    reading = _held_reading(connection, where)
    return Manifest(
        algorithm=names[0],
        problem=names[1],
        directory=str(paths[0].parent),
        files=tuple(path.name for path in paths),
        variables=tuple(map(read_variable, variables)),
        maximise=pair["maximise"],
        imported=imported,
        runs=pair["runs"],
        length=pair["planned_generations"],
        settings=settings,
        provenance={key: pair[key] for key in (*_PROVENANCE, "tool", "settings") if key in pair},
        has_objective=not imported or pair["extra_evaluations"] > 0,
        optimum=pair["optimum"],
        fitness_name=pair["fitness_name"],
        coverage=pair["coverage"],
        # Format 1 recorded this only in the reader's note.
        by_trial=pair.get("by_trial", any("which --population overrules" in note for note in pair["notes"])),
        is_unordered=any("no column gives the order of time" in note for note in pair["notes"]),
        settings_known=bool(pair.get("tool") or reading),
        reading=reading,
        folds=tuple(pair.get("folds") or ()),
        cost=pair.get("cost"),
        baseline=tuple(pair["baseline"]) if pair.get("baseline") else None,
        notes=tuple(pair["notes"]),
        result_names=tuple(pair.get("result_names") or ()),
        limits=tuple(OutputLimit(**limit) for limit in pair.get("limits") or ()),
        units=pair.get("units") or {},
        contexts=tuple(pair.get("contexts") or ()),
        objectives=tuple(map(Goal, pair.get("objectives") or (), pair.get("maximised") or ())),
        direction_assumed=not _is_format_1(connection)
        and bool(fetch(connection, f"FROM findings WHERE {where} AND topic = 'direction'")),
    )


def _held_reading(connection: Connection, where: str) -> Reading | None:
    if "log_columns" not in own_columns(connection):
        return None
    rows = fetch(connection, f"SELECT name, role, evidence FROM log_columns WHERE {where} ORDER BY position")
    return Reading(tuple(LogColumn(**row) for row in rows)) if rows else None


def held_stamps(connection: Connection, names: Names) -> dict[str, Stamp]:
    where = where_pair(*names)
    if not _is_format_1(connection):
        rows = fetch(connection, f"FROM topic_versions WHERE {where}")
        stamps = {row["topic"]: Stamp(row["version"], row["state"], row["evaluations"]) for row in rows}
        return {topic.name: stamps[topic.name] for topic in PAIR_TOPICS if topic.name in stamps}
    (pair,) = fetch(connection, f"SELECT extra_evaluations FROM pairs WHERE {where}")
    credit = sum(row["evaluations"] for row in fetch(connection, f"FROM verdicts WHERE {where}"))
    spent = {"credit": credit, "settling": pair["extra_evaluations"] - credit}
    return {name: Stamp(1, evaluations=spent.get(name, 0)) for name in FORMAT_1_TOPICS}


def held_conclusions(connection: Connection, names: Names) -> dict[str, Row]:
    """Those of the pair's experiments, as its shelf would hold them."""
    held, found = own_columns(connection), {}

    def rows(table: str, condition: str = "true") -> list[Row]:
        query = (
            f"SELECT * EXCLUDE (algorithm, problem) FROM {table} WHERE {where_pair(*names)} AND {condition}"
        )
        ours = [column.name for column in schema()[table].columns]
        fetched = fetch(connection, query) if table in held else []
        return [{key: value for key, value in row.items() if key in ours} for row in fetched]

    for row in rows("bias"):
        found["bias"] = row
    for row in rows("findings", f"topic = {literal(Advice.topic)}"):
        # How it was asked for is not known, so a study that wants advice tests it again.
        found["advice"] = dict.fromkeys(("method", "result_key", "asked")) | {
            "budget": row["facts"]["budget"],
            "changes": row["facts"]["changes"],
            "runs": rows("advice_runs"),
        }
    return found


def held_results(connection: Connection, manifest: Manifest) -> Analysed:
    """The pair's rows, shared out among the topics that own them."""
    where, held = where_pair(*manifest.names), own_columns(connection)
    stamps, results = held_stamps(connection, manifest.names), {}

    def rows(table: str, condition: str = "true") -> pa.Table:
        return connection.sql(f"FROM {table} WHERE {where} AND {condition}").to_arrow_table()

    for topic in (topic for topic in PAIR_TOPICS if topic.name in stamps):
        kinds = ", ".join(literal(kind.topic) for kind in topic.finding_types)
        results[topic.name] = (
            {name: rows(name) for name in topic.schema if name in held}
            | {
                name: rows(name).select([c for c in own if c in held[name]])
                for name, own in topic.fills.items()
            }
            | {"findings": rows("findings", f"list_contains([{kinds}], topic) ORDER BY position")}
        )
    return Analysed(dataclasses.replace(manifest, topics=stamps), results)
