"""KerasTuner's project folder: oracle.json, and a trial.json in a folder for each trial."""

import math
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from reportgen.core.grids import stated_step
from reportgen.core.learning_curves import learning_curves
from reportgen.core.read_options import ReadOptions
from reportgen.core.variables import Kind, Variable
from reportgen.read.formats.base import Format
from reportgen.read.limits import MAX_CHOICES
from reportgen.read.logs import Log
from reportgen.read.parsing.documents import laid_out_by, read_documents
from reportgen.read.parsing.trials import PRUNED, Trial, label, trial_log, widest
from reportgen.read.phrases import natural

_TOOL = "KerasTuner"
_ENDED = ("COMPLETED", "FAILED", "INVALID")
_EPOCHS = "tuner/epochs"  # Hyperband's budget, which it keeps among the settings


def _trial_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("trial_*/trial.json"), key=lambda path: natural(path.parent.name))


def _is_project(folder: Path) -> bool:
    return any(b'"hyperparameters"' in path.read_bytes() for path in _trial_files(folder))


def _read(path: Path, options: ReadOptions) -> list[Log]:
    folder = path if path.is_dir() else path.parent
    source = folder.resolve().name
    with laid_out_by(_TOOL, source):
        states = [read_documents(file, options).values[0] for file in _trial_files(folder)]
        # Early versions name trials at random, and keep no order.
        is_numbered = all(state["trial_id"].isdecimal() and len(state["trial_id"]) < 10 for state in states)
        trials = [
            _trial(int(state["trial_id"]) if is_numbered else place, state)
            for place, state in enumerate(states, 1)
        ]
        kept = [state for state in states if state["status"] in _ENDED]
        log = trial_log(source, _TOOL, trials, options, _space(kept))
        log.fitness_name, log.maximise = _objective(kept)
        curves = {
            trial.number: _by_step(metric)
            for trial, state in zip(trials, states, strict=True)
            if trial.left_out in (None, PRUNED)
            if (metric := state["metrics"]["metrics"].get(log.fitness_name))
        }
        rows = [_results(state) for state in kept]
        log.result_names = tuple(dict.fromkeys(key for row in rows for key in row if key != log.fitness_name))
        (trace,) = log.traces
        trace.curves = learning_curves(curves, trace.curves.pruned if trace.curves else {})
        if log.result_names:
            trace.results = np.array([[row.get(key) for key in log.result_names] for row in rows], np.float64)
    if not is_numbered:
        log.data, trace.names = "design", [state["trial_id"] for state in kept]
        log.notes.append("This version of KerasTuner does not keep the order of its trials.")
    if _EPOCHS in log.result_names:
        log.notes.append(
            "Hyperband trained some trials for longer. As in KerasTuner, all are ranked together."
        )
    log.path = folder
    return [log]


def _trial(number: int, state: Any) -> Trial:
    values, status = state["hyperparameters"]["values"], state["status"]
    return Trial(
        number,
        {name: value for name, value in values.items() if not name.startswith("tuner/")},
        fitness=state["score"] if status == "COMPLETED" else None,
        left_out=None if status in _ENDED else PRUNED if status == "STOPPED" else status.lower(),
    )


def _by_step(metric: Any) -> dict[float, float]:
    """A step has a value for each execution of the trial."""
    return {seen["step"]: fmean(np.ravel(seen["value"])) for seen in metric["observations"]}


def _objective(states: list[Any]) -> tuple[str, bool | None]:
    """No file names it, but it is the metric whose best value is every trial's score."""
    fitting = []
    for state in states:
        if state["status"] == "COMPLETED" and state["score"] is not None and math.isfinite(state["score"]):
            fitting.append(
                {
                    (name, metric["direction"] == "max")
                    for name, metric in state["metrics"]["metrics"].items()
                    if math.isclose(_best(metric), state["score"], rel_tol=1e-12)
                }
            )
    found = set.intersection(*fitting) if fitting else set()
    return min(found) if len({maximise for _, maximise in found}) == 1 else ("score", None)


def _best(metric: Any) -> float:
    values = (value for value in _by_step(metric).values() if not math.isnan(value))
    return (max if metric["direction"] == "max" else min)(values, default=math.nan)


def _results(state: Any) -> dict[str, float | None]:
    metrics, values = state["metrics"]["metrics"], state["hyperparameters"]["values"]
    results = {name: _by_step(metric).get(state["best_step"]) for name, metric in metrics.items()}
    return results | ({_EPOCHS: values[_EPOCHS]} if _EPOCHS in values else {})


def _space(states: list[Any]) -> dict[str, Variable]:
    """The widest, since a name may be declared again under another condition."""
    space: dict[str, Variable] = {}
    for entry in (entry for state in states for entry in state["hyperparameters"]["space"]):
        new = _variable(entry["class_name"], entry["config"])
        space[new.name] = widest(space.get(new.name), new)
    return space


def _variable(stated: str, about: Any) -> Variable:
    name = about["name"]
    if stated == "Boolean":
        return Variable(name, "binary", 0, 1)
    if "min_value" not in about:
        values = about["values"] if stated == "Choice" else [about["value"]]
        return Variable(name, "choice", choices=tuple(dict.fromkeys(map(label, values))))
    kind: Kind = "integer" if stated == "Int" else "real"
    low, high, step = float(about["min_value"]), float(about["max_value"]), about.get("step")
    sampling = about.get("sampling") or "linear"
    if sampling == "linear":
        return Variable(name, kind, low, high, step=stated_step(kind, step))
    if sampling == "log" and step and step > 1 and low > 0 and math.log(high / low, step) < MAX_CHOICES - 1:
        # Here the step is a factor, which leaves a few values.
        powers = (low * math.pow(step, power) for power in range(int(math.log(high / low, step)) + 1))
        return Variable(
            name, "choice", choices=tuple(label(int(v) if stated == "Int" else v) for v in powers)
        )
    return Variable(name, kind, low, high, log=sampling == "log" and low > 0)


FORMAT = Format(
    recognises=lambda path, options: path.name == "oracle.json" and _is_project(path.parent),
    read=_read,
    claims=_is_project,
)
