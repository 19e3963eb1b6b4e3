"""The recorder's files of single trials: a line of JSON for each, after a heading.

Unlike an Arrow stream, such a file takes many writers, and variables or choices that first appear late.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.core.grids import finer_step
from reportgen.core.learning_curves import learning_curves
from reportgen.core.read_options import ReadOptions
from reportgen.core.variables import Variable, read_variable
from reportgen.core.words import count
from reportgen.read.limits import check_size
from reportgen.read.logs import Log, NotALogError, Trace
from reportgen.read.objectives import bare_names, state_objectives
from reportgen.read.parsing.trials import (
    PRUNED,
    add_durations,
    booleans_in,
    constraint_columns,
    left_out_notes,
    plain_settings,
    score_rows,
)
from reportgen.read.phrases import shortlist, were
from reportgen.read.tools import lookup
from reportgen.read.tools.optuna import are_listed

SUFFIX = ".trials"
VERSION = 2  # only for several objectives, so that earlier releases read all that they can

Entry = dict[str, Any]


def label(value: object) -> str:
    """How a choice is spelt, whether 6 arrived as an integer or in an array of floats."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def entries(path: Path, start: bytes = b"") -> tuple[list[Entry], int]:
    """The whole lines that begin with `start`, and the number of broken ones."""
    whole, broken = [], 0
    with path.open("rb") as file:
        for line in file:
            if line.strip() and line.startswith(start):
                try:
                    whole.append(dict(json.loads(line)))
                except (ValueError, TypeError, RecursionError):
                    broken += 1
    return whole, broken


def with_objectives(log: Log, names: Sequence[str], maximise: bool | Sequence[bool] | None) -> Log:
    """As a heading states them. One direction stands for all."""
    titles, log.is_minimised_by_default = names or [log.fitness_name], True
    state_objectives(log, titles, maximise if isinstance(maximise, Sequence) else [maximise] * len(titles))
    return log


def read_trials(path: Path, options: ReadOptions) -> Log:
    try:
        return _log(path, options)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError):
        raise NotALogError(
            f"{path.name} holds no whole trials from reportgen's Recorder. Record it again."
        ) from None


def _log(path: Path, options: ReadOptions) -> Log:
    lines, broken = entries(path)
    heading = lines[0]
    if heading["reportgen"] > VERSION:
        raise InputError(f"{path.name} was recorded by a newer reportgen. Upgrade to read it.")
    notes = list(heading["notes"])
    if broken:
        notes.append(f"{count(broken, 'line')} of {path.name} {were(broken)} cut off or damaged.")
    pruned = {line["pruned"]: line for line in lines if "pruned" in line}
    notes += left_out_notes({PRUNED: len(pruned)} if pruned else {})
    trials = [line for line in lines if "x" in line]
    if numbered := "number" in trials[0]:
        trials = [trial for _, trial in sorted({trial["number"]: trial for trial in trials}.items())]
    declared = {item["name"]: read_variable(item) for item in heading["declared"] or ()}
    if heading["tool"]:
        declared = _space(path, heading) | declared
    # A call that raised does not show whether it held one solution or a batch, so it names nothing.
    telling = [trial for trial in trials if not trial.get("raised")] or trials
    names = tuple(declared or heading["names"] or dict.fromkeys(n for trial in telling for n in trial["x"]))
    check_size(path.name, len(trials), len(names))
    x, choices = np.empty((len(trials), len(names))), {}
    for index, name in enumerate(names):
        column = [trial["x"].get(name) for trial in trials]
        labels = declared[name].choices if declared else ()
        if not declared and any(isinstance(value, str) for value in column):
            labels = choices[name] = tuple(dict.fromkeys(label(v) for v in column if v is not None))
        places = {text: place for place, text in enumerate(labels)}
        x[:, index] = [None if v is None else places[label(v)] for v in column] if labels else column
    objectives = heading.get("objectives", ())
    trace = Trace.of(x, score_rows([trial["fitness"] for trial in trials], len(objectives) or 1))
    if numbered:
        trace.trials = np.array([trial["number"] for trial in trials], np.float64)
        ended = pruned | {trial["number"]: trial for trial in trials}
        trace.curves = learning_curves(
            {number: dict(line.get("curve", ())) for number, line in ended.items()},
            {number: plain_settings(line.get("settings", {})) for number, line in pruned.items()},
        )
    if any("violation" in trial for trial in trials):
        trace.violation = np.array([trial.get("violation") for trial in trials], np.float64)
        if heading["tool"] == "Optuna":  # to which a finished trial that set no constraint is feasible
            trace.violation[np.isfinite(trace.fitness) & ["violation" not in trial for trial in trials]] = 0
    trace.constraints = constraint_columns([trial.get("constraints", {}) for trial in trials])
    log = Log(
        path.name,
        names,
        [trace],
        path=path.parent,
        algorithm=heading["algorithm"],
        problem=heading["problem"],
        coverage="full",
        choices=choices,
        booleans=booleans_in([trial["x"] for trial in trials]),
        declared=tuple(declared.values()) or None,
        tool=heading["tool"],
        conditional=trials[0].get("form") not in ("one", "rows", "columns"),
        notes=notes,
    )
    add_durations(log, [trial.get("seconds") for trial in trials])
    if not are_listed(["enqueued" in trial for trial in trials]):
        trace.is_baseline = np.array([trial.get("enqueued") == "default" for trial in trials])
    objectives = _add_outputs(log, trials, options) or objectives
    return with_objectives(log, objectives, heading["maximise"])


def _add_outputs(log: Log, trials: Sequence[Entry], options: ReadOptions) -> list[str]:
    """Those of a watched function's dictionaries. Where these named no fitness, returns what is to be."""
    names = list(dict.fromkeys(name for trial in trials for name in trial.get("outputs", ())))
    goals, (trace,) = [], log.traces

    def columns(wanted: Sequence[str]) -> Floats:
        return np.array([[trial.get("outputs", {}).get(n) for n in wanted] for trial in trials], np.float64)

    if any("unnamed" in trial for trial in trials) and not np.isfinite(trace.fitness).any():
        asked = [options.fitness] if options.fitness else bare_names(options, names)
        if not asked and "fitness" not in names:
            raise InputError(
                f"{log.source}: the watched function returned {shortlist(names)}. Say which is the fitness, "
                f'as in fitness="{names[0]}" or --fitness, or name several with objectives=.'
            )
        goals = [lookup.find(name, names, log.source, "--fitness") for name in asked or ["fitness"]]
        trace.set_scores(columns(goals))
    if others := [name for name in names if name not in goals]:
        log.result_names, trace.results = tuple(others), columns(others)
    return goals


def _space(path: Path, heading: Entry) -> dict[str, Variable]:
    """What all of a pair's runs state, since one run may never meet a conditional variable."""
    space: dict[str, Variable] = {}
    for other in sorted(path.parent.glob(f"*{SUFFIX}")):
        for line in entries(other, b'{"variable"')[0]:
            if line["pair"] == [heading["algorithm"], heading["problem"]]:
                new = read_variable(line["variable"])
                space[new.name] = _widest(space.get(new.name, new), new, other)
    return space


def _widest(old: Variable, new: Variable, path: Path) -> Variable:
    if bool(old.choices) != bool(new.choices):
        raise InputError(
            f"{path.name}: {new.name} is a choice in one run and a number in another. Move this file to "
            "another folder, and give each study a problem= name of its own."
        )
    return replace(
        old,
        kind=old.kind if old.kind == new.kind else "real",
        low=min((end for end in (old.low, new.low) if end is not None), default=None),
        high=max((end for end in (old.high, new.high) if end is not None), default=None),
        choices=tuple(dict.fromkeys(old.choices + new.choices)),
        log=old.log and new.log,
        step=finer_step(old, new),
    )
