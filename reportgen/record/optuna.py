"""A callback for Optuna, which is not imported: it takes any callable."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from math import isfinite
from typing import Any

from reportgen.core.constraints import stated
from reportgen.core.errors import InputError
from reportgen.core.grids import stated_step
from reportgen.core.variables import Kind, Variable, as_stored, literals_of
from reportgen.core.words import count
from reportgen.read.durations import seconds_between
from reportgen.read.parsing.optuna_studies import (
    ENQUEUED,
    constraints_in,
    is_default,
    metric_names,
    violation_of,
)
from reportgen.read.phrases import quoted
from reportgen.record.guard import Guard
from reportgen.record.journal import Journal
from reportgen.record.population import choice_label
from reportgen.record.track import Setup


@dataclass
class _Run:
    journal: Journal
    numbers: set[int] = field(default_factory=set)
    variables: set[Variable] = field(default_factory=set)


class OptunaCallback:
    """Records a study's finished trials, those from before the callback was added too."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._runs: dict[tuple[str, object], _Run] = {}
        self._guard = Guard()

    def __call__(self, study: Any, trial: Any) -> None:
        with self._guard():
            self._record(study)

    def _record(self, study: Any) -> None:
        trials = study.get_trials(deepcopy=False)
        key = study.study_name, trials[0].datetime_start  # studies in memory may share a name
        run = self._runs.get(key) or self._runs.setdefault(key, _Run(self._journal(study)))
        for each in trials:
            if each.number not in run.numbers and each.state.is_finished():
                run.numbers.add(each.number)
                with self._guard():  # so that one odd trial does not hold up the others
                    run.journal.append(list(_entries(each, run)))

    def _journal(self, study: Any) -> Journal:
        ways = [direction.name.lower() for direction in study.directions]
        metrics = metric_names(getattr(study, "metric_names", None), len(ways))
        setup = self._setup.with_objectives(metrics, "recorder.optuna(): the study")
        maximise = tuple(way == "maximize" for way in ways) if setup.objectives else ways[0] == "maximize"
        if setup.maximise not in (None, maximise):
            raise InputError(
                f"recorder.optuna(): the recorder has maximise={setup.maximise}, but the study's direction "
                f"is {', '.join(ways)}. Leave maximise= out."
            )
        sampler = type(study.sampler).__name__.removesuffix("Sampler")
        return Journal(replace(setup, maximise=maximise, algorithm=setup.algorithm or sampler), "Optuna")


def _entries(trial: Any, run: _Run) -> Iterator[dict[str, Any]]:
    setup, x = run.journal.setup, {}
    declared = {variable.name: variable for variable in setup.declared or ()}
    for name, value in trial.params.items():
        variable = declared.get(name) or _variable(name, trial.distributions[name])
        if variable not in run.variables:
            run.variables.add(variable)
            yield {
                "variable": asdict(variable, dict_factory=as_stored),
                "pair": [setup.algorithm, setup.problem],
            }
        x[name] = choice_label(value, variable) if variable.choices else value
    reports = [
        [step, value if isfinite(value) else None] for step, value in trial.intermediate_values.items()
    ]
    curve = {"curve": reports} if reports else {}
    if trial.state.name == "PRUNED":
        yield {"pruned": trial.number, "settings": x, **curve}
        return
    entry = {"x": x, "fitness": trial.values if setup.objectives else trial.value, "number": trial.number}
    if (seconds := seconds_between(trial.datetime_start, trial.datetime_complete)) > 0:
        entry["seconds"] = seconds
    if ENQUEUED in trial.system_attrs:
        entry["enqueued"] = "default" if is_default(trial.number, x, trial.system_attrs) else "other"
    if limits := constraints_in(trial.system_attrs):
        entry |= {"violation": violation_of(limits), "constraints": _named(limits, setup.constraint_names)}
    yield entry | curve


def _named(limits: dict[str, float], names: tuple[str, ...]) -> dict[str, float]:
    if not names or set(limits) <= set(names):
        return limits
    if stated(list(limits)):
        raise InputError(
            f"recorder.optuna(): the study calls its constraints {quoted(limits)}, but constraint_names has "
            f"{quoted(names)}. Leave constraint_names= out."
        )
    if len(limits) != len(names):
        raise InputError(
            f"recorder.optuna(): constraint_names has {count(len(names), 'name')}, but the study has "
            f"{count(len(limits), 'constraint')}. Give one for each, in their order."
        )
    return dict(zip(names, limits.values(), strict=True))


def _variable(name: str, distribution: Any) -> Variable:
    if hasattr(distribution, "choices"):
        labels = tuple(dict.fromkeys(map(str, distribution.choices)))
        return Variable(name, "choice", choices=labels, literals=literals_of(distribution.choices))
    kind: Kind = "integer" if type(distribution).__name__.startswith("Int") else "real"
    step = stated_step(kind, distribution.step)
    return Variable(name, kind, distribution.low, distribution.high, log=distribution.log, step=step)
