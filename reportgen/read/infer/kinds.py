"""Gives the logs of one pair the same variables, and decides the kind and scale of each."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.core.grids import with_step_checked
from reportgen.core.read_options import ReadOptions
from reportgen.core.variables import TRUTH_LABELS, Kind, Variable, short_label
from reportgen.core.words import count
from reportgen.read.limits import MAX_CHOICES, check_variables
from reportgen.read.logs import Log, Trace
from reportgen.read.phrases import natural, number_label, shortlist
from reportgen.read.tools import lookup

_EARLY_ROWS = 10  # Optuna samples this many at random before it starts to learn
_FEW_LEVELS, _MOST_SURVEYED = 12, 100_000
_LARGEST_WHOLE = 2.0**53  # beyond it, no float has a fraction
_LOG_SPREAD = 30  # the least ratio of largest to smallest for which the scale matters
_LOG_EVIDENCE = 4.0  # in nats


def align(logs: Sequence[Log]) -> tuple[str, ...]:
    """Puts every log's columns in one order, and returns it."""
    titles = list(logs[0].names)
    for log in logs[1:]:
        renamed = {name: lookup.matching(name, titles) or name for name in log.names}
        if len(set(renamed.values())) == len(renamed):
            log.names = tuple(renamed.values())
            log.booleans = {renamed[name] for name in log.booleans}
            log.choices = {renamed[name]: labels for name, labels in log.choices.items()}
        shared = set(log.names) & set(titles)
        if set(log.names) != set(titles) and not (log.conditional and logs[0].conditional and shared):
            raise InputError(
                f"{logs[0].source} has the variables {shortlist(logs[0].names)}, but {log.source} has "
                f"{shortlist(log.names)}, so they are not runs of one problem. Read them separately, or give "
                "--files problems."
            )
        titles += [name for name in log.names if name not in shared]
    check_variables(logs[0].source, len(titles))
    for log in logs:
        if list(log.names) != titles:
            places = [titles.index(name) for name in log.names]
            for trace in log.traces:
                x = np.full((len(trace.x), len(titles)), np.nan)
                x[:, places] = trace.x
                trace.x = x
    return tuple(titles)


def decide_variables(
    logs: Sequence[Log], titles: Sequence[str], full: bool, options: ReadOptions, where: str, notes: list[str]
) -> tuple[Variable, ...]:
    """Describes each variable, and recodes choices in place as indices into their sorted labels."""
    traces = [trace for log in logs for trace in log.traces]
    declared = logs[0].declared
    if len({tuple(replace(v, step=None) for v in log.declared or ()) for log in logs}) > 1:
        raise InputError(f"{where}: the runs describe their variables differently. Read them separately.")
    as_choices, as_log, as_linear = (
        {lookup.matching(name, titles) for name in given}
        for given in (options.choices, options.log, options.linear)
    )
    whole, binary, positive, blanks = _survey(traces)
    variables, guessed = [], []
    for index, title in enumerate(titles):
        kind: Kind = "binary" if binary[index] else "integer" if whole[index] else "real"
        variable = declared[index] if declared else Variable(title, kind, *_bounds(logs, title))
        if variable.kind == "choice":
            pass
        elif title in as_choices or any(title in log.choices for log in logs):
            variable = Variable(title, "choice", choices=recode(logs, index, title, where))
        elif title in as_linear:
            variable = replace(variable, log=False)
        elif title in as_log:
            if not positive[index]:
                raise InputError(
                    f"{where}: {title} is not always above 0, so it has no logarithm. Take it out of --log."
                )
            variable = replace(variable, log=True)
        elif full and not declared and positive[index] and _sampled_by_logarithm(traces, index):
            variable = replace(variable, log=True)
            guessed.append(title)
        if variable.kind == "choice":
            if title in as_log:
                raise InputError(
                    f"{where}: {title} is a choice, so it has no logarithm. Take it out of --log."
                )
            if logs[0].tool or not declared:
                variable = _readable(variable, any(title in log.booleans for log in logs))
            notes.append(f"{title} is a choice: {shortlist(variable.choices)}.")
        variables.append(with_step_checked(variable, (trace.x[:, index] for trace in traces)))
    if guessed:
        notes.append(
            f"A logarithmic scale is used for {shortlist(guessed)}, whose values spread over powers of "
            "ten; --linear overrules this."
        )
    if gaps := [
        f"{title} ({count(int(rows), 'row')})" for title, rows in zip(titles, blanks, strict=True) if rows
    ]:
        notes.append(f"Blanks in {shortlist(gaps)} were taken to mean that the variable did not apply.")
        if logs[0].blank_choice and any(b and v.choices for v, b in zip(variables, blanks, strict=True)):
            notes.append(logs[0].blank_choice)
    return tuple(variables)


def _readable(variable: Variable, is_boolean: bool) -> Variable:
    """Unless that would give two choices one label."""
    truths = TRUTH_LABELS if is_boolean and TRUTH_LABELS.keys() >= set(variable.choices) else {}
    labels = tuple(truths.get(label) or short_label(label) for label in variable.choices)
    return replace(variable, choices=labels) if len(set(labels)) == len(labels) else variable


def _bounds(logs: Sequence[Log], title: str) -> tuple[float | None, float | None]:
    """The widest, if every log states them."""
    if not all(title in log.bounds for log in logs):
        return None, None
    return min(log.bounds[title][0] for log in logs), max(log.bounds[title][1] for log in logs)


def _survey(traces: Sequence[Trace]) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For each variable: whether it is always whole, always 0 or 1, always positive; and its blanks."""
    width = traces[0].x.shape[1]
    whole, binary, positive = np.ones((3, width), bool)
    blanks = np.zeros(width, int)
    for trace in traces:
        for start in range(0, len(trace.x), 1 << 14):
            block = trace.x[start : start + (1 << 14)]
            blank = np.isnan(block)
            blanks += blank.sum(axis=0)
            if positive.any():
                positive &= ~(block <= 0).any(axis=0)
            if whole.any():
                whole &= ((block == np.floor(block)) & (np.abs(block) <= _LARGEST_WHOLE) | blank).all(axis=0)
                binary &= ((block == 0) | (block == 1) | blank).all(axis=0)
    return whole, binary, positive, blanks


def recode(logs: Sequence[Log], index: int, title: str, where: str) -> tuple[str, ...]:
    found: list[tuple[Floats, Floats, list[str]]] = []
    for log in logs:
        for trace in log.traces:
            values = trace.x[:, index]
            used = np.unique(values[~np.isnan(values)])
            known = log.choices.get(title)
            shown = used[: MAX_CHOICES + 1]
            found.append(
                (values, used, [known[int(value)] if known else number_label(value) for value in shown])
            )
    labels = sorted({label for _, _, own in found for label in own}, key=natural)
    if len(labels) > MAX_CHOICES:
        raise InputError(
            f"{where}: {title} is a choice with more than {MAX_CHOICES} values, which is the limit. Leave it "
            "out with --ignore."
        )
    for values, used, own in found:
        filled = ~np.isnan(values)
        values[filled] = np.array([labels.index(label) for label in own])[
            np.searchsorted(used, values[filled])
        ]
    return tuple(labels)


def _early_rows(trace: Trace) -> int:
    first = (
        0
        if trace.generation is None
        else int(np.searchsorted(trace.generation, trace.generation[0], "right"))
    )
    return max(first, _EARLY_ROWS)


def _sampled_by_logarithm(traces: Sequence[Trace], index: int) -> bool:
    """Only the first rows count: any variable that converges on 0 ends up spanning powers of ten."""
    levels = np.unique(traces[0].x[:_MOST_SURVEYED, index])
    if 3 <= len(levels) <= min(_FEW_LEVELS, len(traces[0].x) / 2) and levels[-1] >= _LOG_SPREAD * levels[0]:
        # A grid's outer loop shows only one of its values early on.
        steps = np.diff(np.log(levels))
        return bool(steps.max() <= 3 * steps.min())
    early = np.concatenate([trace.x[: _early_rows(trace), index] for trace in traces[:50]])
    early = np.unique(early[~np.isnan(early)])
    if len(early) < 5 or early[-1] < _LOG_SPREAD * early[0]:
        return False
    logarithms = np.log(early)
    log_uniform = -logarithms.sum() - len(early) * np.log(np.ptp(logarithms))
    uniform = -len(early) * np.log(np.ptp(early))
    return bool(log_uniform - uniform > _LOG_EVIDENCE)
