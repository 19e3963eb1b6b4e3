"""Tools' own objects. They are known by their attributes, so that no tool need be installed."""

import json
from collections.abc import Mapping
from numbers import Integral
from typing import Any

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read.limits import MAX_CHOICES
from reportgen.read.logs import Log
from reportgen.read.parsing.documents import laid_out_by
from reportgen.read.parsing.optuna_studies import StoredStudy, StoredTrial, study_logs
from reportgen.read.parsing.records import fill_from_records
from reportgen.read.parsing.table import Table
from reportgen.read.parsing.trials import Trial, label, trial_log

_HYPEROPT_DONE, _HYPEROPT_ERROR = 2, 3


def object_content(source: Any, options: ReadOptions) -> Table | list[Log] | None:
    """None for an object of no known tool."""
    # Methods are looked up on the class, since a data frame's columns pass for attributes.
    kind = type(source)
    if hasattr(kind, "get_trials") and hasattr(kind, "directions"):
        return study_logs([_study(source)], "the study", None, options)
    if hasattr(kind, "losses") and hasattr(kind, "trials"):
        with laid_out_by("Hyperopt", "The Trials object"):
            return [_hyperopt(source, options)]
    if hasattr(kind, "fit") and hasattr(kind, "get_params"):
        if not hasattr(source, "cv_results_"):
            raise InputError(
                f"This {kind.__name__} has no cv_results_. Give a scikit-learn search, such as "
                "GridSearchCV, after calling its fit()."
            )
        source = source.cv_results_
    if isinstance(source, Mapping) and "params" in source and "mean_fit_time" in source:
        with laid_out_by("scikit-learn", "cv_results_"):
            return _search(source, options)
    return None


def _study(study: Any) -> StoredStudy:
    trials = []
    for trial in study.get_trials(deepcopy=False):
        params = {}
        for name, distribution in trial.distributions.items():
            described = {"name": type(distribution).__name__, "attributes": vars(distribution)}
            value = distribution.to_internal_repr(trial.params[name])
            params[name] = (value, json.dumps(described, default=str))
        values = list(trial.values or ())
        times = trial.datetime_start, trial.datetime_complete
        trials.append(StoredTrial(trial.number, trial.state.name, values, params, trial.system_attrs, *times))
        trials[-1].curve = dict(trial.intermediate_values)
    maximise = [direction.name == "MAXIMIZE" for direction in study.directions]
    return StoredStudy(study.study_name, maximise, getattr(study, "metric_names", None), trials)


def _search(results: Mapping[str, Any], options: ReadOptions) -> Table:
    scores = {name: values for name, values in results.items() if not name.startswith("param")}
    records = [
        {name: values[row] for name, values in scores.items()}
        | {f"param_{name}": label(value) for name, value in settings.items() if not isinstance(value, float)}
        | {f"param_{name}": value for name, value in settings.items() if isinstance(value, float)}
        for row, settings in enumerate(results["params"])
    ]
    return fill_from_records(Table("cv_results_"), records, options)


def _hyperopt(source: Any, options: ReadOptions) -> Log:
    trials = []
    for stored in source.trials:
        trial = Trial(stored["tid"])
        for name, values in stored["misc"]["vals"].items():
            if len(values):
                trial.settings[name] = values[0]
        if stored["state"] not in (_HYPEROPT_DONE, _HYPEROPT_ERROR):
            trial.left_out = "unfinished"
        elif stored["result"].get("status") == "ok":
            trial.fitness = stored["result"]["loss"]
        trials.append(trial)
    notes = []
    for name in sorted({name for trial in trials for name in trial.settings}):
        holders = [trial for trial in trials if name in trial.settings]
        drawn = [trial.settings[name] for trial in holders]
        # Only hp.choice and hp.randint always give integers, and Hyperopt treats both as unordered.
        if all(isinstance(value, Integral) for value in drawn) and len(set(drawn)) <= MAX_CHOICES:
            notes.append(f"If {name} is an hp.choice, its values are places in its list, counting from 0.")
            for trial in holders:
                trial.settings[name] = str(trial.settings[name])
    log = trial_log("the Trials object", "Hyperopt", trials, options)
    log.maximise, log.fitness_name = False, "loss"
    log.notes += notes
    return log
