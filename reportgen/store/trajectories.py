"""Runs as Parquet files. A file is never rewritten, and its name ends in its checksum."""

import dataclasses
import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import DTypeLike, NDArray

from reportgen.core.constraints import by_name, in_order
from reportgen.core.learning_curves import LearningCurves
from reportgen.core.runs import Names, Run
from reportgen.store.atomic import commit, partial_file

_METADATA_KEY = b"reportgen"
LISTS = ("constraints", "objectives", "results")  # columns that only some files have
# Lists in a run's first row, since a pruned trial has no row of its own.
_CURVES = ("curve_trials", "curve_steps", "curve_values", "pruned_trials")
_PACKED = ("generation", "x", "fitness", "trials", "results")  # what a bare result may have


def checksum(path: Path) -> str:
    value = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            value = zlib.crc32(chunk, value)
    return f"{value:08x}"


def is_intact(path: Path) -> bool:
    return path.is_file() and path.stem.endswith(f"-{checksum(path)}")


def is_readable(path: Path) -> bool:
    """A quick look at the footer alone."""
    try:
        return bool(pq.read_metadata(path).num_rows)
    except (OSError, pa.ArrowException):
        return False


def write_runs(folder: Path, label: str, names: Names, runs: Sequence[Run], about: Mapping[str, Any]) -> Path:
    """One file, with a row group for each run, or one for all if they are bare results.

    `about` is kept in its footer.
    """
    listing = [
        {"number": r.number, "rows": len(r.fitness), "failed": r.failed}
        | ({"stop": r.stop} if r.stop else {})
        | ({"budget": r.budget} if r.budget else {})
        for r in runs
    ]
    footer = {_METADATA_KEY: json.dumps({"runs": listing, **about})}
    is_packed = len(runs) > 1 and all(map(is_bare_result, runs))
    tables = iter([_packed(runs, names)]) if is_packed else (_as_table(run, names) for run in runs)
    first = next(tables)
    names_columns, counters = ["algorithm", "problem"], ["run", "generation", "evaluations"]
    with partial_file(folder) as partial:
        with pq.ParquetWriter(
            partial,
            first.schema,
            compression="zstd",
            store_schema=False,
            column_encoding=dict.fromkeys(counters, "DELTA_BINARY_PACKED"),
            write_batch_size=1 << 20,
            use_dictionary=names_columns + (["x.list.element"] if runs[0].x.dtype == np.uint8 else []),
            write_statistics=names_columns + counters,
        ) as writer:
            writer.write_table(first)
            for table in tables:
                writer.write_table(table)
            writer.add_key_value_metadata(footer)
        path = folder / f"{label}-{checksum(partial)}.parquet"
        commit(partial, path)
    return path


def is_bare_result(run: Run) -> bool:
    """One row with no settings, as a table of final results gives."""
    extras = (run.violation, run.constraints, run.objectives, run.seeds, run.trial_names, run.curves)
    return run.x.shape == (1, 0) and all(extra is None for extra in extras)


def _packed(runs: Sequence[Run], names: Names) -> pa.Table:
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(run, name) for run in runs])
        for name in _PACKED
        if getattr(runs[0], name) is not None
    }
    spent = np.concatenate(list(map(_spent, runs)))
    table = _as_table(Run(0, evaluations=spent, **columns), names)
    numbers = pa.array([run.number for run in runs], pa.int64())
    return table.set_column(table.column_names.index("run"), "run", numbers)


def _column(values: NDArray[Any], kind: pa.DataType | None = None) -> pa.Array:
    """NaN becomes null."""
    missing = np.isnan(values) if values.dtype.kind == "f" else np.False_
    return pa.array(values, kind, mask=missing if missing.any() else None)


def _lists(values: NDArray[Any]) -> pa.Array:
    rows, width = values.shape
    return pa.ListArray.from_arrays(_column(np.arange(rows + 1) * width, pa.int32()), _column(values.ravel()))


def _curve_columns(curves: LearningCurves, rows: int) -> dict[str, pa.Array]:
    pruned = pa.array([json.dumps(entry) for entry in curves.pruned.items()], pa.string())
    lists = (*map(_column, (curves.trial, curves.step, curves.value)), pruned)
    return {
        name: pa.ListArray.from_arrays(pa.array([0] + [len(values)] * rows, pa.int32()), values)
        for name, values in zip(_CURVES, lists, strict=True)
    }


def _curves(table: pa.Table) -> LearningCurves:
    trial, step, value, pruned = (table[name][0].values for name in _CURVES)
    settings = dict(map(json.loads, pruned.to_pylist()))
    return LearningCurves(_values(trial), _values(step), _values(value), settings)


def _as_table(run: Run, names: Names) -> pa.Table:
    rows = len(run.x)
    zeros = _column(np.zeros(rows, np.int32))
    algorithm, problem = (pa.DictionaryArray.from_arrays(zeros, pa.array([name])) for name in names)
    own = {} if run.trials is None else {"trial": _column(run.trials, pa.int64())}
    own |= {"trial_name": pa.array(run.trial_names, pa.string())} if run.trial_names else {}
    own |= {} if run.seeds is None else {"seed_code": _column(run.seeds, pa.int64())}
    own |= {
        name: _lists(values.astype(np.float64))
        for name in LISTS
        if (values := getattr(run, name)) is not None
    }
    own |= _curve_columns(run.curves, rows) if run.curves else {}
    return pa.table(
        {
            "algorithm": algorithm,
            "problem": problem,
            "run": _column(np.full(rows, run.number), pa.int64()),
            "generation": _column(run.generation, pa.int32()),
            "fitness": _column(run.fitness, pa.float64()),
            "x": _lists(run.x),
            "violation": pa.nulls(rows, pa.float64())
            if run.violation is None
            else _column(run.violation, pa.float64()),
            "evaluations": _column(_spent(run), pa.int64()),
            **own,
        }
    )


def as_stored(run: Run) -> Run:
    """What `read_runs` would give for it, down to the layout, on which a sum's last digit depends."""

    def packed(values: NDArray[Any] | None, kind: DTypeLike) -> Any:
        return None if values is None else np.ascontiguousarray(values, kind)

    has_violation = run.violation is not None and not np.isnan(run.violation).all()
    return dataclasses.replace(
        run,
        generation=packed(run.generation, np.int32),
        x=packed(run.x, run.x.dtype),
        fitness=packed(run.fitness, np.float64),
        violation=packed(run.violation if has_violation else None, np.float64),
        evaluations=packed(_spent(run), np.int64),
        trials=packed(run.trials, np.int64),
        constraints=packed(run.constraints, np.float64),
        objectives=packed(run.objectives, np.float64),
        results=packed(run.results, np.float64),
        seeds=packed(run.seeds, np.int64),
    )


def _spent(run: Run) -> NDArray[Any]:
    return np.arange(1, len(run.x) + 1) if run.evaluations is None else run.evaluations


def footer(path: Path) -> dict[str, Any]:
    return dict(json.loads(pq.read_metadata(path).metadata[_METADATA_KEY]))


def names_in(path: Path) -> Names:
    with pq.ParquetFile(path) as file:
        (row,) = next(file.iter_batches(1, columns=["algorithm", "problem"])).to_pylist()
    return row["algorithm"], row["problem"]


def x_type(path: Path) -> str:
    return str(pq.read_schema(path).field("x").type.value_type)


def lacking_lists(path: Path) -> frozenset[str]:
    return frozenset(LISTS).difference(pq.read_schema(path).names)


def trial_names(paths: Sequence[Path]) -> Iterator[dict[str, Any]]:
    for path in filter(is_readable, paths):
        if "trial_name" in (held := pq.read_schema(path).names) and is_intact(path):
            columns = ["run", "trial" if "trial" in held else "evaluations", "trial_name"]
            rows = pq.read_table(path, columns=columns).rename_columns(["run", "trial", "name"]).to_pylist()
            yield from (row for row in rows if row["name"])


def result_names(paths: Sequence[Path]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for path in paths for name in footer(path).get("result_names", ())))


def measured_results(paths: Sequence[Path]) -> Iterator[dict[str, Any]]:
    """The columns of a table for each result of each run, with a row for each known value."""
    for path in filter(is_readable, paths):
        if "results" in lacking_lists(path) or not is_intact(path):
            continue
        names = footer(path)["result_names"]
        for entries, run in _blocks(path):
            numbers = np.repeat([each["number"] for each in entries], [each["rows"] for each in entries])
            trials = _spent(run) if run.trials is None else run.trials
            for column, values in enumerate(() if run.results is None else run.results.T):
                known = np.isfinite(values)
                yield {
                    "run": numbers[known],
                    "trial": trials[known],
                    "fitness": run.fitness[known],
                    "position": column + 1,
                    "name": names[column],
                    "value": values[known],
                }


def stored_curves(paths: Sequence[Path]) -> Iterator[tuple[int, LearningCurves]]:
    """With the number of each one's run."""
    for path in filter(is_readable, paths):
        if _CURVES[0] in pq.read_schema(path).names and is_intact(path):
            yield from ((run.number, run.curves) for run in read_runs(path) if run.curves)


def read_runs(path: Path) -> Iterator[Run]:
    for entries, block in _blocks(path):
        if len(entries) == 1:
            yield block
            continue
        held = {name: v for name in (*_PACKED, "evaluations") if (v := getattr(block, name)) is not None}
        for row, entry in enumerate(entries):
            own = {name: values[row : row + 1] for name, values in held.items()}
            about = {"failed": entry["failed"], "stop": entry.get("stop"), "budget": entry.get("budget")}
            yield Run(entry["number"], **own, **about)


def _blocks(path: Path) -> Iterator[tuple[list[dict[str, Any]], Run]]:
    """Each run with its entry in the footer; or packed results as one run, with all their entries."""
    with pq.ParquetFile(path) as file:
        group, listing = 0, json.loads(file.metadata.metadata[_METADATA_KEY])["runs"]
        is_packed = file.metadata.num_row_groups < len(listing) == file.metadata.num_rows
        names, held = ["generation", "fitness", "x", "violation", "evaluations"], file.schema_arrow.names
        own = [name for name in ("trial", "trial_name", "seed_code", *LISTS, *_CURVES) if name in held]
        for entries in [listing] if is_packed else ([entry] for entry in listing):
            entry, rows = entries[0], sum(each["rows"] for each in entries)
            groups: list[int] = []  # a long run spills into several
            while sum(file.metadata.row_group(g).num_rows for g in groups) < rows:
                groups.append(group)
                group += 1
            table = file.read_row_groups(groups, names + own, use_threads=False)
            generation, fitness, x, violation, evaluations = (table[name].combine_chunks() for name in names)
            run = Run(
                entry["number"],
                _values(generation),
                _rows(x),
                _values(fitness),
                None if violation.null_count == rows else _values(violation),
                _values(evaluations),
                entry["failed"],
                _values(table["trial"].combine_chunks()) if "trial" in own else None,
                _rows(table["constraints"].combine_chunks()) if "constraints" in own else None,
                entry.get("stop"),
                _rows(table["objectives"].combine_chunks()) if "objectives" in own else None,
                trial_names=table["trial_name"].to_pylist() if "trial_name" in own else None,
                results=_rows(table["results"].combine_chunks()) if "results" in own else None,
                seeds=_values(table["seed_code"].combine_chunks()) if "seed_code" in own else None,
                curves=_curves(table) if _CURVES[0] in own else None,
                budget=entry.get("budget"),
            )
            yield entries, run


def _values(array: pa.Array) -> NDArray[Any]:
    return np.asarray(array.to_numpy(zero_copy_only=False))


def _rows(lists: pa.Array) -> NDArray[Any]:
    return _values(lists.values).reshape(len(lists), -1)


@dataclass(frozen=True)
class StoredRuns:
    """The runs in these files, read one at a time, as often as they are walked."""

    paths: Sequence[Path]

    def __iter__(self) -> Iterator[Run]:
        names: tuple[str, ...] = ()
        for path in self.paths:
            own: tuple[str, ...] = ()
            for run in read_runs(path):
                if run.results is not None:  # a function need not return the same outputs in every file
                    names, own = names or result_names(self.paths), own or result_names([path])
                    if own != names:
                        run = dataclasses.replace(run, results=in_order(by_name(run.results, own), names))
                yield run
