"""The driver's cases in the database of OpenMDAO's SqliteRecorder. Only its JSON is read, never a pickle."""

import json
import re
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.constraints import summed
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read.formats.base import Format, starts_with
from reportgen.read.limits import check_size, check_variables
from reportgen.read.logs import Log, NotALogError, Trace
from reportgen.read.objectives import state_objectives
from reportgen.read.parsing.documents import laid_out_by

_TOOL = "OpenMDAO"
_NO_LIMIT = 1e29  # it writes 1e30, which scaling may have rounded
_TOLERANCE = 1e-6  # its optimisers end a hair beyond an active limit
_UNSCALED_SINCE = (3, 43)  # earlier versions store limits as the driver sees them


def _query(path: Path, sql: str) -> list[dict[str, Any]]:
    with closing(sqlite3.connect(path.resolve().as_uri() + "?mode=ro", uri=True)) as database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(sql)]


def _is_recording(path: Path) -> bool:
    try:
        return starts_with(path, b"SQLite format 3\0") and bool(
            _query(path, "SELECT name FROM sqlite_master WHERE name = 'driver_iterations'")
        )
    except (sqlite3.Error, OSError):
        return False


def _read(path: Path, options: ReadOptions) -> list[Log]:
    beside = path.with_name(path.name + "_meta")  # where a parallel run keeps it
    with laid_out_by(_TOOL, path.name):
        try:
            cases = _query(path, "SELECT * FROM driver_iterations ORDER BY id")
            (metadata,) = _query(beside if beside.is_file() else path, "SELECT * FROM metadata")
        except sqlite3.Error as error:
            raise ValueError(error) from None
        if not cases:
            raise NotALogError(f"{path.name} has no driver cases. Record with prob.driver.add_recorder().")
        log = _log(path.name, cases, metadata)
    log.path = path
    return [log]


def _document(stored: str | bytes | None) -> Any:
    return json.loads(zlib.decompress(stored) if isinstance(stored, bytes) else stored or "{}")


def _log(source: str, cases: list[dict[str, Any]], metadata: dict[str, Any]) -> Log:
    declared, model = _document(metadata["var_settings"]), _document(metadata.get("abs2meta"))
    declared.pop("execution_order", None)
    version = tuple(map(int, re.findall("[0-9]+", metadata.get("openmdao_version") or "")[:2]))
    outputs = [json.loads(case["outputs"]) or {} for case in cases]
    others = {name for name, value in outputs[0].items() if _is_number(value)}
    variables: dict[str, Floats] = {}
    objectives: dict[str, Floats] = {}
    constraints: dict[str, Floats] = {}
    bounds, maximise = {}, []
    for name, about in declared.items():
        origin = about.get("source") or about.get("ivc_source") or name
        others.discard(origin)
        known = model.get(origin, {})
        columns = _columns(name, [row[origin] for row in outputs], about.get("indices"))
        scaler, lower, upper = _limits(about, len(columns), is_scaled=version < _UNSCALED_SINCE)
        same_units = about.get("units") in (None, known.get("units"))
        is_constraint = "equals" in about
        if "desvar" in known.get("type", ()) or ("lower" in about and not is_constraint):
            variables |= columns
        elif not is_constraint:
            objectives |= columns
            maximise += (scaler < 0).tolist()
        if is_constraint and not same_units:
            raise InputError(
                f"{source}: the limit of {name} is in {about['units']}, but its values are in "
                f"{known.get('units')}. Save the cases as CSV, and name the limits with --constraints."
            )
        for (title, values), low, high, scale in zip(columns.items(), lower, upper, scaler, strict=True):
            if is_constraint:
                size = max(1 / abs(scale), *(abs(end) for end in (low, high, 0) if np.isfinite(end)))
                constraints[title] = np.maximum(low - values, values - high) - _TOLERANCE * size
            elif same_units and np.isfinite([low, high]).all():
                bounds[title] = (float(low), float(high))
    if not variables or not objectives:
        raise NotALogError(
            f"{source} lacks design variables or an objective. Declare both, and record again."
        )
    check_variables(source, len(variables))
    check_size(source, len(cases), len(variables) + len(constraints) + len(others))
    scores = np.column_stack(list(objectives.values()))
    scores[[not case["success"] for case in cases]] = np.nan
    trace = Trace.of(np.column_stack(list(variables.values())), scores)
    trace.trials = np.arange(len(cases), dtype=np.float64)
    log = Log(source, tuple(variables), [trace], tool=_TOOL, bounds=bounds, conditional=True)
    if constraints:
        trace.constraints, trace.violation = constraints, summed(np.column_stack(list(constraints.values())))
        log.notes.append("A constraint was taken to hold within a millionth of its limit.")
    if others:
        log.result_names = tuple(sorted(others))
        trace.results = np.array([[np.ravel(row[n])[0] for n in log.result_names] for row in outputs], float)
    # An optimiser minimises the scaled objective. A driver that only runs cases has no direction.
    driver = cases[0]["iteration_coordinate"].partition(":")[2]
    log.data = "design" if driver.startswith(("DOEDriver", "AnalysisDriver")) else None
    is_optimised = not log.data and not driver.startswith("Driver|")
    state_objectives(log, list(objectives), maximise if is_optimised else [None] * len(maximise))
    return log


def _is_number(value: object) -> bool:
    return isinstance(value[0] if isinstance(value, list) and len(value) == 1 else value, int | float)


def _columns(name: str, values: list[Any], indices: object) -> dict[str, Floats]:
    whole = np.array(values, np.float64)
    flat = whole.reshape(len(values), -1)
    places = np.arange(flat.shape[1])
    if isinstance(indices, list | int):
        places = np.ravel(places[indices])
    elif indices is not None:
        raise ValueError(f"it does not say which elements of {name} were used")
    return {name if flat.shape[1] == 1 else f"{name}[{place}]": flat[:, place] for place in places}


def _limits(about: dict[str, Any], width: int, is_scaled: bool) -> tuple[Floats, Floats, Floats]:
    """For each element: the scaler, and the lower and upper limits in the model's own terms."""

    def first(*keys: str, default: float) -> Floats:
        value = next((about[key] for key in keys if about.get(key) is not None), default)
        return np.broadcast_to(np.array(value, np.float64).ravel(), width)

    scaler, adder = first("total_scaler", "scaler", default=1), first("total_adder", "adder", default=0)
    ends = np.array([first("equals", "lower", default=-np.inf), first("equals", "upper", default=np.inf)])
    unscaled = ends / scaler - adder if is_scaled else ends
    is_open = (np.abs(ends) >= _NO_LIMIT) | (np.abs(unscaled) >= _NO_LIMIT)
    lower, upper = np.where(is_open, [[-np.inf], [np.inf]], unscaled)
    return scaler, lower, upper


FORMAT = Format(
    recognises=lambda path, options: _is_recording(path),
    read=_read,
    leads=lambda path: path.suffix == ".sql" and _is_recording(path),
    parts=lambda path: [path.with_name(path.name + "_meta")],
)
