"""Which result says what a trial cost."""

from collections.abc import Sequence
from math import isnan

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read import names
from reportgen.read.durations import DURATION, seconds_in
from reportgen.read.infer import meanings
from reportgen.read.infer.moments import EARLIEST_STAMP
from reportgen.read.infer.reading import Roles
from reportgen.read.infer.shapes import Shape
from reportgen.read.logs import Log
from reportgen.read.parsing.columns import MAX_WORDS, Column
from reportgen.read.parsing.table import Table
from reportgen.read.tools import lookup

_TIMES = names.words("time runtime walltime wallclock cputime traintime duration elapsed seconds secs")
# A settling time or a lap time is what was optimised, not what the trial took.
_BESIDE = names.words(
    "train training fit total wall clock cpu run eval evaluation exec execution compute computation solve "
    "trial mean avg average taken in s ms sec min mins minutes h hours metrics"
)
_RISING = 0.9  # of a running total's steps; trials in parallel end out of order
_FEWEST_STEPS = 4
_SAMPLING = 0.02  # seconds; Optuna's duration includes the sampler's, which is most of a shorter one


def is_duration(name: str) -> bool:
    words = set(meanings.split(name))
    return bool(words & _TIMES) and words <= _TIMES | _BESIDE


def is_measured(table: Table, name: str) -> bool:
    """Of the column that --cost names, which may also be a setting, such as a number of trees."""
    is_setting = Shape.of(table.scalar(name)).is_chosen or meanings.leaning(name, "fitness", ()) < 0
    return name not in table.stated.settings and (is_duration(name) or not is_setting)


def read_durations(table: Table, roles: Roles) -> None:
    """Turns text such as "1.5min" into seconds."""
    for name in (*roles.rest, *roles.results):
        column = table.columns[name]
        if not isinstance(column, Column) or not 0 < len(column.words) < MAX_WORDS:
            continue
        # A bare "time" may be that of the day, and a few lengths that recur were chosen.
        is_named = is_duration(name) and names.key(name) != "time" and name not in table.stated.settings
        is_taken = is_named and (name in roles.results or not Shape.of(column).is_chosen)
        if (is_taken or name == roles.cost) and not any(isnan(seconds_in(word)) for word in column.words):
            table.columns[name] = column.with_words_read(seconds_in)


def copy_setting(log: Log, options: ReadOptions) -> None:
    """A setting that is the cost is kept as a result too."""
    name = lookup.matching(options.cost, log.names) if options.cost else None
    if not name or name in log.result_names:
        return
    if name in log.choices or any(each.name == name and each.choices for each in log.declared or ()):
        raise InputError(f'{log.source}: "{name}", which --cost names, is a choice. Name an amount.')
    log.result_names = (*log.result_names, name)
    for trace in log.traces:
        values = trace.x[:, [log.names.index(name)]]
        trace.results = values if trace.results is None else np.hstack([trace.results, values])


def decide_cost(
    logs: Sequence[Log], titles: Sequence[str], by_trial: bool, options: ReadOptions, where: str
) -> str | None:
    """`titles` name the results, which every trace holds in that order."""
    if options.cost:
        if lookup.matching(options.cost, logs[0].objectives or [logs[0].fitness_name]):
            raise InputError(f'{where}: "{options.cost}" is what was optimised. Give --cost another result.')
        return lookup.find(options.cost, [*titles, *logs[0].names], where, "--cost")
    results = [trace.results for log in logs for trace in log.traces if trace.results is not None]
    # The user's own timer is closer to the work than the tool's is.
    timers = sorted(filter(is_duration, titles), key=lambda name: names.key(name) in (DURATION, "runtime"))
    least = _SAMPLING if logs[0].tool == "Optuna" else 0
    own = (name for name in timers if _is_each_trials([run[:, titles.index(name)] for run in results], least))
    return next(own, None) if by_trial else None


def _is_each_trials(runs: Sequence[Floats], least: float) -> bool:
    """Unlike a date, or the time since the search began."""
    runs = [values[np.isfinite(values)] for values in runs]
    known, steps = np.concatenate(runs), np.concatenate([np.diff(values) for values in runs])
    if not steps.any() or known.min() < 0 or known.max() >= EARLIEST_STAMP or np.median(known) < least:
        return False
    changes = steps[steps != 0]
    return len(changes) < _FEWEST_STEPS or bool((changes > 0).mean() < _RISING)
