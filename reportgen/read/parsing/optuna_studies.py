"""An Optuna study as its storages keep it, and the log that it makes."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.core.constraints import numbered
from reportgen.core.grids import stated_step
from reportgen.core.read_options import ReadOptions
from reportgen.core.variables import Kind, Variable, literals_of
from reportgen.read.durations import seconds_between
from reportgen.read.logs import Log, NotALogError
from reportgen.read.objectives import state_objectives
from reportgen.read.parsing.trials import Trial, label, trial_log, widest
from reportgen.read.tools.optuna import are_listed

TOOL = "Optuna"
STATES = ("RUNNING", "COMPLETE", "PRUNED", "FAIL", "WAITING")  # in the order of their codes
METRIC_NAMES = "study:metric_names"
ENQUEUED = "fixed_params"  # the attribute that `enqueue_trial` sets


@dataclass
class StoredTrial:
    number: int
    state: str
    values: list[float | None] = field(default_factory=list)
    params: dict[str, tuple[float, str]] = field(default_factory=dict)  # with its distribution, as JSON
    attributes: dict[str, Any] = field(default_factory=dict)
    start: datetime | str | None = None
    end: datetime | str | None = None
    curve: dict[float, float] = field(default_factory=dict)  # its intermediate values


@dataclass
class StoredStudy:
    name: str
    maximise: list[bool] = field(default_factory=list)
    metrics: list[str] | None = None
    trials: list[StoredTrial] = field(default_factory=list)


def study_logs(
    studies: Sequence[StoredStudy], source: str, path: Path | None, options: ReadOptions
) -> list[Log]:
    """Each study is a problem of its own."""
    logs, empty = [], []
    for study in studies:
        try:
            log = _log(study, source if len(studies) == 1 else f'{source}, study "{study.name}"', options)
        except NotALogError:
            empty.append(study.name)
            continue
        log.path = path
        # Optuna makes up a name for a study that was given none.
        log.problem = None if len(studies) == 1 and study.name.startswith("no-name-") else study.name
        logs.append(log)
    if not logs:
        raise NotALogError(f"{source} has no finished Optuna trials. Read it again once some have finished.")
    logs[0].notes += [f'The study "{name}" has no finished trials, and was left out.' for name in empty]
    return logs


def metric_names(given: Sequence[str] | None, objectives: int) -> list[str]:
    """Without names of their own, as in `trials_dataframe()`."""
    usual = [f"values_{n}" for n in range(objectives)] if objectives > 1 else ["value"]
    return list(map(str, given)) if given and len(set(given)) == objectives else usual


def _log(study: StoredStudy, source: str, options: ReadOptions) -> Log:
    metrics = metric_names(study.metrics, len(study.maximise))
    space: dict[str, Variable] = {}
    parsed: dict[tuple[str, str], Variable] = {}
    trials = []
    is_listed = are_listed([ENQUEUED in trial.attributes for trial in study.trials])
    for stored in sorted(study.trials, key=lambda trial: trial.number):
        limits = constraints_in(stored.attributes)
        trial = Trial(stored.number, violation=violation_of(limits), constraints=limits, curve=stored.curve)
        trial.seconds = seconds_between(stored.start, stored.end)
        trial.is_baseline = is_default(stored.number, stored.params, stored.attributes) and not is_listed
        if stored.state == "COMPLETE":
            trial.fitness = stored.values
        elif stored.state != "FAIL":
            trial.left_out = stored.state.lower()
        for name, (value, distribution) in stored.params.items():
            if (name, distribution) not in parsed:
                parsed[name, distribution] = _variable(name, json.loads(distribution))
                space[name] = widest(space.get(name), parsed[name, distribution])
            choices = parsed[name, distribution].choices
            trial.settings[name] = choices[int(value)] if choices else float(value)
        trials.append(trial)
    meet_unset_constraints(trials)
    log = trial_log(source, TOOL, trials, options, space, len(metrics))
    state_objectives(log, metrics, study.maximise)
    return log


def is_default(number: int, settings: Iterable[str], attributes: Mapping[str, Any]) -> bool:
    """It came first, and left nothing to the sampler."""
    return number == 0 and ENQUEUED in attributes and set(settings) <= set(attributes[ENQUEUED])


def meet_unset_constraints(trials: Sequence[Trial]) -> None:
    """To Optuna, a finished trial that set no constraint is feasible."""
    if any(trial.violation is not None for trial in trials):
        for trial in trials:
            if trial.violation is None and trial.fitness is not None:
                trial.violation = 0.0


def _variable(name: str, distribution: dict[str, Any]) -> Variable:
    kind, about = distribution["name"], distribution["attributes"]
    if kind == "CategoricalDistribution":
        values = about["choices"]
        return Variable(name, "choice", choices=tuple(map(label, values)), literals=literals_of(values))
    low, high = float(about["low"]), float(about["high"])
    is_log = bool(about.get("log") or "Log" in kind) and low > 0  # before Optuna 3, the class said so
    own: Kind = "integer" if kind.startswith("Int") else "real"
    step = stated_step(own, about.get("step", about.get("q")))
    return Variable(name, own, low, high, log=is_log, step=step)


def constraints_in(attributes: Mapping[str, Any]) -> dict[str, float]:
    """A sampler's `constraints_func` leaves a list, and `set_constraint` an attribute for each name."""
    found: dict[str, float] = {}
    for key, value in attributes.items():
        kind, _, name = key.partition(":")
        if kind == "constraints" and value is not None:
            values = np.ravel(np.array(value, dtype=np.float64)).tolist()
            found.update(zip([name] if name else numbered(len(values)), values, strict=True))
    return found


def violation_of(constraints: Mapping[str, float]) -> float | None:
    return float(np.maximum(list(constraints.values()), 0).sum()) if constraints else None
