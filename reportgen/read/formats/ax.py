"""Ax's JSON snapshot: of an `AxClient`, of a `Client`, or of an experiment alone."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.core.errors import InputError
from reportgen.core.grids import stated_step
from reportgen.core.read_options import ReadOptions
from reportgen.core.variables import Kind, Variable
from reportgen.read.formats.base import Format
from reportgen.read.logs import Log
from reportgen.read.objectives import state_objectives
from reportgen.read.parsing.ax_goals import Sum, constraints_of, objectives_of
from reportgen.read.parsing.documents import laid_out_by, opening, read_documents
from reportgen.read.parsing.optuna_studies import violation_of
from reportgen.read.parsing.trials import Trial, label, trial_log

_TOOL = "Ax"
_MARK = re.compile(r'"_type":\s*"(Ax)?Client"|"__type":\s*"(MultiType)?Experiment"')

Means = dict[tuple[int, str], dict[str, float]]  # by trial and arm, then by metric


def _read(path: Path, options: ReadOptions) -> list[Log]:
    with laid_out_by(_TOOL, path.name):
        document = read_documents(path, options).values[0]
        experiment = document.get("experiment", document)
        if not (config := experiment["optimization_config"]):
            raise InputError(
                f"{path.name} states no objective. Configure one in Ax and save it again, or save its table "
                "of trials as CSV."
            )
        means = _means(experiment)
        metrics = list(dict.fromkeys(name for row in means.values() for name in row))
        tracked = [metric["name"] for metric in experiment.get("tracking_metrics", ())]
        objectives = objectives_of(config["objective"], [*metrics, *tracked], path.name)
        limits, notes = constraints_of(config["outcome_constraints"], _status_quo(experiment, means))
        space = dict(_space(experiment["search_space"]["parameters"]))
        trials, kept = [], []
        for index, status, arm in _arms(experiment):
            row, given = means.get((index, arm["name"]), {}), arm["parameters"]
            trial = Trial(index, {name: given[name] for name in space if given.get(name) is not None})
            _score(trial, status, row, [goal for goal, _ in objectives], limits)
            trials.append(trial)
            kept += [] if trial.left_out else [(arm["name"], row)]
        space = {name: _holding(variable, trials) for name, variable in space.items()}
        log = trial_log(path.name, _TOOL, trials, options, space, len(objectives))
    state_objectives(log, [goal.name for goal, _ in objectives], [maximise for _, maximise in objectives])
    (trace,) = log.traces
    log.result_names = tuple(name for name in metrics if name not in {goal.name for goal, _ in objectives})
    if log.result_names:
        trace.results = np.array([[row.get(name) for name in log.result_names] for _, row in kept], float)
    if len({trial.number for trial in trials}) < len(trials):  # in batches, each arm is a trial
        trace.trials, trace.names = None, [name for name, _ in kept]
    log.path = path
    log.notes += [
        *notes,
        "The results are as measured. Ax may name another best, by its model's predictions.",
    ]
    return [log]


def _score(
    trial: Trial, status: str, row: Mapping[str, float], objectives: list[Sum], limits: list[Sum]
) -> None:
    """As in Ax, only a completed trial with all its metrics can be the best."""
    if status == "FAILED":
        return
    if status != "COMPLETED":
        trial.left_out = status.lower().replace("_", "-")
    elif not all(name in row for each in (*objectives, *limits) for name in each.weights):
        trial.left_out = "unmeasured"
    else:
        trial.fitness = [goal.of(row) for goal in objectives]
        trial.constraints = {limit.name: limit.of(row) for limit in limits}
        trial.violation = violation_of(trial.constraints)


def _arms(experiment: Any) -> Iterator[tuple[int, str, Any]]:
    for trial in sorted(experiment["trials"].values(), key=lambda trial: int(trial["index"])):
        holders = [trial, *trial.get("generator_run_structs", ())]
        runs = [*(holder.get("generator_run") for holder in holders), *trial.get("generator_runs", ())]
        arms = [*(arm for run in runs if run for arm in run["arms"]), trial.get("status_quo")]
        for name, arm in {arm["name"]: arm for arm in arms if arm}.items():
            is_abandoned = name in trial.get("abandoned_arms_metadata", ())
            yield int(trial["index"]), "ABANDONED" if is_abandoned else trial["status"]["name"], arm


def _means(experiment: Any) -> Means:
    """Each metric at its last step, from the latest data that were attached."""
    found = []
    for index, attached in experiment["data_by_trial"].items():
        for stamp, data in attached["value"]:
            columns = json.loads(data["df"]["value"])
            step = next((info["key"] for info in data.get("map_key_infos", ())), "step")
            for row, mean in columns["mean"].items():
                at = columns.get(step, {}).get(row)
                key = int(index), columns["arm_name"][row]
                found.append((math.inf if at is None else at, stamp, key, columns["metric_name"][row], mean))
    means: Means = {}
    for _, _, key, metric, mean in sorted(found, key=lambda each: each[:2]):
        means.setdefault(key, {})[metric] = math.nan if mean is None else float(mean)
    return means


def _status_quo(experiment: Any, means: Means) -> dict[str, float]:
    name = (experiment.get("status_quo") or {}).get("name")
    return {metric: mean for key in sorted(means) if key[1] == name for metric, mean in means[key].items()}


def _space(parameters: Any) -> Iterator[tuple[str, Variable]]:
    """Fixed and derived parameters are not searched."""
    for about in parameters:
        name, own = about["name"], about["parameter_type"]["name"]
        kind: Kind = "integer" if own == "INT" else "real"
        if "lower" in about:
            digits = about.get("digits")
            step = None if digits is None or kind == "integer" else 10.0**-digits
            low, high = float(about["lower"]), float(about["upper"])
            yield name, Variable(name, kind, low, high, log=bool(about["log_scale"]), step=step)
        elif "values" in about:
            is_ranged = about["is_ordered"] and own in ("INT", "FLOAT") and len(about["values"]) > 2
            values = sorted(map(float, about["values"])) if is_ranged else []
            # This is how a range with a step_size is kept.
            if values and np.allclose(np.diff(values), values[1] - values[0], rtol=1e-9, atol=0):
                step = stated_step(kind, float(f"{(values[-1] - values[0]) / (len(values) - 1):.15g}"))
                yield name, Variable(name, kind, values[0], values[-1], step=step)
            else:
                yield name, Variable(name, "choice", choices=tuple(map(label, about["values"])))


def _holding(variable: Variable, trials: list[Trial]) -> Variable:
    """The status quo, and trials from before a range was narrowed, may lie outside it."""
    if variable.low is None or variable.high is None:
        return variable
    tried = [
        float(t.settings[variable.name]) for t in trials if variable.name in t.settings and not t.left_out
    ]
    low, high = min([variable.low, *tried]), max([variable.high, *tried])
    return replace(variable, low=low, high=high, log=variable.log and low > 0)


FORMAT = Format(recognises=lambda path, options: bool(_MARK.search(opening(path, options))), read=_read)
