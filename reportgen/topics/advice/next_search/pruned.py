"""The pruned trials that have no result, as rows of settings in their order of merit."""

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.variables import Variable, read_label
from reportgen.topics.convergence.trials.compute import pruned_without_result
from reportgen.topics.subject import Subject


def pruned_trials(subject: Subject, finished: Floats) -> tuple[Floats, Floats]:
    """Their settings and places, from 0. Each is behind all that went on at the step where it was cut."""
    rows, ends = [], []
    for run in subject.runs:
        for trial in pruned_without_result(run):
            assert run.curves
            settings = run.curves.pruned[trial]
            rows.append([_coded(variable, settings.get(variable.name)) for variable in subject.variables])
            last = int(run.curves.trial.searchsorted(trial, "right")) - 1
            has_curve = last >= 0 and run.curves.trial[last] == trial
            ends.append(
                (-run.curves.step[last], subject.sign * run.curves.value[last])
                if has_curve
                else (np.nan,) * 2
            )
    if not rows:
        return finished[:0], np.empty(0)
    x, blank = np.array(rows), np.isnan(finished)
    x[:, blank.all(axis=0)] = np.nan
    usable = ~(np.isinf(x) | (np.isnan(x) & ~blank.any(axis=0))).any(axis=1)
    places = np.unique(np.nan_to_num(ends, nan=np.inf), axis=0, return_inverse=True)[1].ravel()
    return x[usable], places[usable].astype(np.float64)


def _coded(variable: Variable, setting: float | str | None) -> float:
    """NaN for a blank, and infinity for what the variable cannot hold."""
    if setting is None:
        return np.nan
    if setting in variable.choices:
        return variable.choices.index(setting)
    value = read_label(setting) if isinstance(setting, str) else setting
    if variable.choices:
        return next((n for n, label in enumerate(variable.choices) if read_label(label) == value), np.inf)
    if not isinstance(value, int | float) or (variable.log and value <= 0):
        return np.inf
    return np.inf if variable.kind == "binary" and value not in (0, 1) else float(value)
