"""Logs from tools that keep a list of trials, each with named settings."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.core.grids import finer_step
from reportgen.core.learning_curves import Curve, Settings, learning_curves
from reportgen.core.read_options import ReadOptions
from reportgen.core.variables import Variable
from reportgen.core.words import count
from reportgen.read.durations import DURATION
from reportgen.read.limits import MAX_CHOICES, check_size, check_variables
from reportgen.read.logs import Log, NotALogError, Trace
from reportgen.read.parsing.vectors import spread_lists
from reportgen.read.phrases import number_label, were
from reportgen.read.tools import lookup

PRUNED = "pruned"


@dataclass
class Trial:
    number: int
    settings: dict[str, Any] = field(default_factory=dict)
    fitness: float | Sequence[float | None] | None = None  # or one for each objective; None if it failed
    violation: float | None = None
    left_out: str | None = None  # why, as an adjective: "pruned", "running"
    constraints: dict[str, float] = field(default_factory=dict)
    seconds: float = np.nan  # that it took
    is_baseline: bool = False
    curve: Curve = field(default_factory=dict)


def label(value: object) -> str:
    return number_label(value) if isinstance(value, float) else str(value)


def plain_settings(settings: Mapping[str, Any]) -> Settings:
    """Finite numbers and labels, which JSON can hold."""
    return {
        name: float(value)
        if isinstance(value, int | float) and not isinstance(value, bool) and np.isfinite(float(value))
        else label(value)
        for name, value in settings.items()
    }


def left_out_notes(left: Mapping[str, int]) -> list[str]:
    """From the number of trials in each state."""
    return [
        f"{count(number, why + ' trial')} {were(number)} "
        + ("counted, but gave no final result." if why == PRUNED else "left out.")
        for why, number in left.items()
    ]


def constraint_columns(rows: Sequence[Mapping[str, float]]) -> dict[str, Floats]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: np.array([row.get(name) for row in rows], np.float64) for name in names}


def booleans_in(rows: Sequence[Mapping[str, object]]) -> set[str]:
    return {name for row in rows for name, value in row.items() if isinstance(value, bool)}


def score_rows(results: Sequence[Any], objectives: int) -> Floats:
    """A column for each objective. A result of None is a failed evaluation."""
    scores = np.empty((len(results), objectives))
    for row, result in enumerate(results):
        scores[row] = result
    return scores


def widest(old: Variable | None, new: Variable) -> Variable:
    """A range may change from trial to trial."""
    if old is None or old.low is None or old.high is None or new.low is None or new.high is None:
        return old or new
    low, high = min(old.low, new.low), max(old.high, new.high)
    return replace(old, low=low, high=high, log=old.log and new.log, step=finer_step(old, new))


def trial_log(
    source: str,
    tool: str,
    trials: Sequence[Trial],
    options: ReadOptions,
    space: Mapping[str, Variable] | None = None,
    objectives: int = 1,
) -> Log:
    """One run. `space` holds what the tool declares of its variables."""
    kept = [trial for trial in trials if not trial.left_out]
    spread = spread_lists([trial.settings for trial in kept], space or (), source)
    kept = [replace(trial, settings=settings) for trial, settings in zip(kept, spread, strict=True)]
    names = tuple(dict.fromkeys(name for trial in kept for name in trial.settings))
    if not names:
        raise NotALogError(
            f"{source} has no finished {tool} trials with settings. Read it again once some have finished."
        )
    check_variables(source, len(names))
    check_size(source, len(kept), len(names))
    x = np.full((len(kept), len(names)), np.nan)
    choices = {}
    for index, name in enumerate(names):
        values = {row: trial.settings[name] for row, trial in enumerate(kept) if name in trial.settings}
        known = space[name].choices if space and name in space else ()
        if known or not all(isinstance(value, Real) for value in values.values()):
            codes = {text: code for code, text in enumerate(known)}
            values = {row: codes.setdefault(label(value), len(codes)) for row, value in values.items()}
            choices[name] = tuple(codes)
            if len(codes) > MAX_CHOICES and _is_wanted(name, names, options):
                raise InputError(
                    f"{source}: {tool}'s {name} is a choice with more than {MAX_CHOICES} values, which is "
                    "the limit. Leave it out with --ignore."
                )
        x[list(values), index] = list(values.values())
    trace = Trace.of(x, score_rows([trial.fitness for trial in kept], objectives))
    trace.trials = np.array([float(trial.number) for trial in kept])
    if any(trial.violation is not None for trial in kept):
        trace.violation = np.array([trial.violation for trial in kept], dtype=np.float64)
    trace.constraints = constraint_columns([trial.constraints for trial in kept])
    trace.curves = learning_curves(
        {trial.number: trial.curve for trial in trials if trial.left_out in (None, PRUNED)},
        {trial.number: plain_settings(trial.settings) for trial in trials if trial.left_out == PRUNED},
    )
    log = Log(source, names, [trace], tool=tool, conditional=True)
    add_durations(log, [trial.seconds for trial in kept])
    trace.is_baseline = np.array([trial.is_baseline for trial in kept])
    log.booleans = booleans_in([trial.settings for trial in kept])
    if space and all(name in space for name in names):
        log.declared = tuple(
            replace(space[name], kind="choice", choices=choices[name]) if name in choices else space[name]
            for name in names
        )
    else:
        log.choices = choices
    log.notes = left_out_notes(Counter(trial.left_out for trial in trials if trial.left_out))
    return log


def add_durations(log: Log, seconds: Sequence[float | None]) -> None:
    """To a log of one run that has no other results."""
    column = np.array(seconds, np.float64)[:, None]
    if (column > 0).any():
        log.result_names, log.traces[0].results = (DURATION,), column


def _is_wanted(name: str, names: Sequence[str], options: ReadOptions) -> bool:
    wanted = [lookup.matching(given, names) for given in options.variables] or [name]
    return name in wanted and name not in [lookup.matching(given, names) for given in options.ignore]
