"""The recorder's files: one Arrow stream for each run, with a batch for each generation.

A stream has no footer, so a file is readable up to its last whole batch whenever the writer stops.
"""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from reportgen.core.arrays import Floats
from reportgen.core.constraints import by_name
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.core.variables import Variable, as_stored, read_variable
from reportgen.read.formats import recorder_trials
from reportgen.read.formats.base import Format
from reportgen.read.limits import check_size
from reportgen.read.logs import Log, NotALogError, Trace

SUFFIX = ".arrows"
SUFFIXES = (SUFFIX, recorder_trials.SUFFIX)
_VERSION = 2  # only for several objectives, of which earlier releases would read the first alone
_KEY = b"reportgen"
_CONSTRAINTS_KEY = b"constraint_names"  # apart from the heading, so that earlier releases still read that


@dataclass(frozen=True)
class Heading:
    """What a run's file says about it."""

    algorithm: str | None
    problem: str | None
    maximise: bool | tuple[bool, ...] | None  # one for each, if there are several objectives
    names: tuple[str, ...]
    declared: tuple[Variable, ...] | None
    notes: tuple[str, ...] = ()
    constraint_names: tuple[str, ...] = ()
    objectives: tuple[str, ...] = ()

    def schema(self) -> pa.Schema:
        columns = dict.fromkeys(("fitness", "violation", "evaluations"), pa.float64())
        columns["constraints"] = pa.list_(pa.float64())
        stated = asdict(self, dict_factory=as_stored)
        about = {_CONSTRAINTS_KEY: json.dumps(stated.pop("constraint_names"))}
        if self.objectives:
            columns["objectives"] = pa.list_(pa.float64(), len(self.objectives))
        else:
            del stated["objectives"]
        about[_KEY] = json.dumps({"version": _VERSION if self.objectives else 1, **stated}, default=float)
        return pa.schema({"x": pa.list_(pa.float64(), len(self.names)), **columns}, about)


def encode(
    schema: pa.Schema,
    x: Floats,
    fitness: Floats,
    violation: Floats | None,
    spent: int | None,
    constraints: Floats | None,
) -> bytes:
    blank = pa.nulls(len(x), pa.float64())
    values = np.empty((len(x), 0)) if constraints is None else constraints
    columns = [
        pa.FixedSizeListArray.from_arrays(x.ravel(), x.shape[1]),
        fitness if fitness.ndim == 1 else fitness[:, 0].copy(),
        blank if violation is None else violation,
        blank if spent is None else np.full(len(x), float(spent)),
        pa.ListArray.from_arrays(np.arange(len(x) + 1, dtype=np.int32) * values.shape[1], values.ravel()),
    ]
    if fitness.ndim > 1:
        columns.append(pa.FixedSizeListArray.from_arrays(fitness.ravel(), fitness.shape[1]))
    return bytes(pa.record_batch(columns, schema=schema).serialize())


def _heading(schema: pa.Schema, source: str) -> Heading:
    try:
        stored = json.loads((schema.metadata or {})[_KEY])
        if stored.pop("version") > _VERSION:
            raise InputError(f"{source} was recorded by a newer reportgen. Upgrade to read it.")
        declared = stored["declared"] and tuple(read_variable(variable) for variable in stored["declared"])
        maximise = stored["maximise"]
        return Heading(
            **{
                **stored,
                "names": tuple(stored["names"]),
                "notes": tuple(stored["notes"]),
                "declared": declared,
                "maximise": tuple(maximise) if isinstance(maximise, list) else maximise,
                "objectives": tuple(stored.get("objectives", ())),
                "constraint_names": tuple(json.loads(schema.metadata.get(_CONSTRAINTS_KEY, "[]"))),
            }
        )
    except (KeyError, TypeError, json.JSONDecodeError):
        raise NotALogError(
            f"{source} was not written by reportgen's Recorder. Save it as Parquet or CSV."
        ) from None


def _floats(column: pa.ChunkedArray | pa.Array) -> Floats:
    return np.array(column, dtype=np.float64)


def _scores(rows: pa.Table | pa.RecordBatch) -> Floats:
    if "objectives" not in rows.column_names:
        return _floats(rows["fitness"])
    lists = rows["objectives"]
    whole = lists.combine_chunks() if isinstance(lists, pa.ChunkedArray) else lists
    return _floats(whole.flatten()).reshape(len(rows), -1)


def _batches(reader: pa.RecordBatchReader, notes: list[str], source: str) -> Iterator[pa.RecordBatch]:
    try:
        yield from reader
    except (pa.ArrowInvalid, OSError):
        notes.append(f"The end of {source} was cut off, so its run stops at the last whole generation.")


def first_generation(path: Path) -> tuple[Heading, Floats, Floats] | None:
    """A run's heading, first positions and first fitness, if it got that far."""
    try:
        with pa.OSFile(str(path)) as file:
            reader = pa.ipc.open_stream(file)
            batch = reader.read_next_batch()
            x = _floats(batch["x"].flatten()).reshape(len(batch), -1)
            return _heading(reader.schema, path.name), x, _scores(batch)
    except (pa.ArrowInvalid, OSError, StopIteration, KeyError, NotALogError):
        return None


def _usable(variable: Variable) -> Variable:
    """Older recorders accepted a logarithmic scale that reaches 0."""
    return replace(variable, log=False) if variable.low is not None and variable.low <= 0 else variable


def _constraints(table: pa.Table, names: tuple[str, ...], notes: list[str]) -> dict[str, Floats]:
    if "constraints" not in table.column_names:
        return {}  # an earlier release kept only their sum
    lists = table["constraints"].combine_chunks()
    lengths = lists.value_lengths().to_numpy()
    widths = np.unique(lengths[lengths > 0])
    if len(widths) > 1:
        notes.append("The number of constraints changes within a run, so only their sum was kept.")
    if len(widths) != 1:
        return {}
    values = np.full((len(table), widths[0]), np.nan)
    values[lengths > 0] = _floats(lists.flatten()).reshape(-1, widths[0])
    return by_name(values, names)


def _read(path: Path, options: ReadOptions) -> list[Log]:
    if path.suffix == recorder_trials.SUFFIX:
        return [recorder_trials.read_trials(path, options)]
    if first_generation(path) is None:
        raise NotALogError(
            f"{path.name} holds no whole generation from reportgen's Recorder. Record it again."
        )
    notes: list[str] = []
    with pa.OSFile(str(path)) as file:
        reader = pa.ipc.open_stream(file)
        heading = _heading(reader.schema, path.name)
        batches = list(_batches(reader, notes, path.name))
    table = pa.Table.from_batches(batches)
    check_size(path.name, len(table), len(heading.names))
    sizes = [len(batch) for batch in batches]
    x = np.concatenate([batch["x"].flatten().to_numpy() for batch in batches]).reshape(len(table), -1)
    trace = Trace.of(x, _scores(table))
    if max(sizes) > 1:  # otherwise evaluations were recorded one at a time
        trace.generation = np.repeat(np.arange(len(sizes), dtype=np.float64), sizes)
    if table["violation"].null_count < len(table):
        trace.violation = _floats(table["violation"].fill_null(0.0))
    trace.constraints = _constraints(table, heading.constraint_names, notes)
    if not table["evaluations"].null_count:
        trace.evaluations = _floats(table["evaluations"])
    log = Log(
        path.name,
        heading.names,
        [trace],
        path=path.parent,
        algorithm=heading.algorithm,
        problem=heading.problem,
        declared=heading.declared and tuple(map(_usable, heading.declared)),
        notes=[*heading.notes, *notes],
    )
    return [recorder_trials.with_objectives(log, heading.objectives, heading.maximise)]


FORMAT = Format(
    recognises=lambda path, options: path.suffix in SUFFIXES,
    read=_read,
    leads=lambda path: path.suffix in SUFFIXES,
)
