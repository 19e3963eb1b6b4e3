"""A pair's manifest and results as the warehouse's rows."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from reportgen.core.variables import TRUTH_LABELS, is_permutation
from reportgen.pipeline.experiments.advising import advice_of, stored_findings
from reportgen.store.experiments import Shelf
from reportgen.store.folder import Folder
from reportgen.store.manifest import FILE_NAME, Manifest
from reportgen.store.results import Analysed
from reportgen.store.trajectories import is_readable, measured_results, stored_curves, trial_names, x_type
from reportgen.topics.finding import Finding
from reportgen.topics.registry import PAIR_TOPICS, schema
from reportgen.warehouse.arrow import conformed, from_grid, from_rows
from reportgen.warehouse.connection import Row

# The warehouse's names for a variable's fields.
VARIABLE_COLUMNS = {
    "name": "variable",
    "kind": "kind",
    "low": "lower_bound",
    "high": "upper_bound",
    "choices": "choices",
    "log": "log_scaled",
    "step": "step",
    "literals": "literals",
    "unit": "unit",
}


def pair_tables(folder: Folder, analysed: Analysed) -> dict[str, pa.Table]:
    manifest, results = analysed.manifest, analysed.results
    findings, shelf = stored_findings(analysed), Shelf.beside(folder, manifest.directory)
    advice, trials = advice_of(analysed, findings, shelf)
    changes = enumerate(advice.changes if advice else (), 1)
    own: dict[str, Iterable[Row]] = {
        "advice": (dataclasses.asdict(change) | {"position": position} for position, change in changes),
        "advice_runs": trials,
        "bias": filter(None, [shelf.read("bias")]),
        "pairs": [_pair(manifest)],
        "variables": _variables(manifest),
        "log_columns": _log_columns(manifest),
        "trajectory_files": _files(folder, manifest),
        "trial_names": trial_names(manifest.paths(folder)) if manifest.by_trial else (),
        "manifests": [{"path": f"{manifest.directory}/{FILE_NAME}", "digest": manifest.digest}],
        "topic_versions": ({"topic": name} | vars(stamp) for name, stamp in manifest.topics.items()),
        "findings": _findings([*findings, *filter(None, [advice])]),
    }
    names = {"algorithm": manifest.algorithm, "problem": manifest.problem}
    tables = {name: from_rows(schema()[name], rows, **names) for name, rows in own.items()}
    measured = measured_results(manifest.paths(folder) if manifest.result_names else ())
    if parts := [from_grid(schema()["results"], columns, **names) for columns in measured]:
        tables["results"] = pa.concat_tables(parts)
    if manifest.imported:
        tables |= _curve_tables(folder, manifest, names)
    for topic in PAIR_TOPICS:
        # Until a topic that was split off has been worked out, its table is where the old topic left it.
        earlier = {name: rows for need in topic.needs for name, rows in results.get(need.name, {}).items()}
        stored = results.get(topic.name, earlier)
        tables |= {
            name: conformed(table, stored[name]) for name, table in topic.schema.items() if name in stored
        }
    for topic in PAIR_TOPICS:
        for name, (key, *columns) in topic.fills.items():
            if name in tables:
                tables[name] = _filled(tables[name], results.get(topic.name, {}).get(name), key, columns)
    return tables


def _curve_tables(folder: Folder, manifest: Manifest, names: dict[str, str]) -> dict[str, pa.Table]:
    points, pruned = [], []
    for run, curves in stored_curves(manifest.paths(folder)):
        columns = {"run": run, "trial": curves.trial, "step": curves.step, "value": curves.value}
        points.append(from_grid(schema()["learning_curves"], columns, **names))
        pruned += [{"run": run, "trial": trial, "settings": own} for trial, own in curves.pruned.items()]
    if not points:
        return {}
    return {
        "learning_curves": pa.concat_tables(points),
        "pruned_trials": from_rows(schema()["pruned_trials"], pruned, **names),
    }


def _pair(manifest: Manifest) -> Row:
    return {
        **manifest.provenance,
        "dimension": len(manifest.variables),
        "maximise": manifest.maximise,
        "optimum": manifest.optimum,
        "fitness_name": manifest.fitness_name,
        "runs": manifest.runs,
        "planned_generations": manifest.length,
        "settings": {**manifest.provenance.get("settings", {}), "analysis": manifest.settings},
        "coverage": manifest.coverage,
        "by_trial": manifest.by_trial,
        "notes": manifest.notes,
        "extra_evaluations": sum(stamp.evaluations for stamp in manifest.topics.values()),
        "contexts": list(manifest.contexts) or None,
        "limits": list(map(dataclasses.asdict, manifest.limits)) or None,
        "units": dict(manifest.units) or None,
        "result_names": list(manifest.result_names) or None,
        "folds": list(manifest.folds) or None,
        "cost": manifest.cost,
        "baseline": manifest.baseline and list(manifest.baseline),
        "listed": True,
        "direction_known": not manifest.direction_assumed,
        "permutation": is_permutation(manifest.variables),
        "objectives": [goal.name for goal in manifest.objectives] or None,
        "maximised": [goal.maximise for goal in manifest.objectives] or None,
    }


def _variables(manifest: Manifest) -> Iterator[Row]:
    for position, variable in enumerate(manifest.variables, 1):
        row = {column: getattr(variable, name) for name, column in VARIABLE_COLUMNS.items()}
        is_boolean = variable.kind == "binary" and variable.name in manifest.booleans
        labels = tuple(TRUTH_LABELS.values()) if is_boolean else variable.choices
        row["variation"] = None if variable.variation is None else str(variable.variation)
        yield row | {"position": position, "choices": labels or None, "literals": variable.literals or None}


def _log_columns(manifest: Manifest) -> Iterator[Row]:
    for position, column in enumerate(manifest.reading.columns if manifest.reading else (), 1):
        yield vars(column) | {"position": position}


def _files(folder: Folder, manifest: Manifest) -> Iterator[Row]:
    for path in manifest.paths(folder):
        about = {"bytes": path.stat().st_size, "x_type": x_type(path)} if is_readable(path) else {}
        yield {"path": path.relative_to(folder.root).as_posix(), **about}


def _findings(findings: list[Finding]) -> Iterator[Row]:
    """Read and written again, so that those kept from an earlier release hold today's decisions too."""
    for position, finding in enumerate(sorted(findings, key=lambda finding: finding.order), 1):
        yield finding.as_row() | {"position": position}


def _filled(table: pa.Table, filling: pa.Table | None, key: str, columns: list[str]) -> pa.Table:
    by_key: dict[Any, Row] = {} if filling is None else {row[key]: row for row in filling.to_pylist()}
    for name in columns:
        values = [by_key.get(value, {}).get(name) for value in table[key].to_pylist()]
        table = table.set_column(table.column_names.index(name), name, pa.array(values, table[name].type))
    return table
